-- What a user does in Neovim. Ends with status 1 at the first thing that does not happen.
local PATIENCE_MILLISECONDS = 60000

local notices = {}
vim.notify = function(message)
  table.insert(notices, message)
end

local function await(what, condition)
  local result
  vim.wait(PATIENCE_MILLISECONDS, function()
    result = condition()
    return result and true or false
  end, 20)
  return result or error("never saw " .. what .. "; notices: " .. vim.inspect(notices), 2)
end

local function same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function shows(words)
  await(words, function()
    return text_of(0):find(words, 1, true)
  end)
end

local function status_is(words)
  await("the status " .. words, function()
    return require("kernel_lsp").status() == "kernel-lsp: " .. words
  end)
end

local function client()
  return vim.lsp.get_clients({ name = "kernel_lsp", bufnr = 0 })[1]
end

local function python()
  vim.cmd.edit("plain.py")
  vim.wait(200)
  same(vim.lsp.get_clients({ _uninitialized = true }), {})
  vim.cmd.edit("host.py")
  local finding = await("a diagnostic in a string", function()
    return vim.diagnostic.get(0)[1]
  end)
  same({ finding.code, vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.col + 7) }, {
    "workitem-barrier-divergent",
    "barrier",
  })
  vim.fn.search("delta")
  vim.lsp.buf.hover()
  local window = await("a hover in a string", function()
    return vim.b.lsp_floating_preview
  end)
  assert(text_of(vim.api.nvim_win_get_buf(window)):find("Kernel `delta`", 1, true))
  vim.api.nvim_win_close(window, true)
  vim.cmd("bwipeout host.py plain.py")
end

local function squiggle_hover_fix_and_save()
  vim.cmd.edit("scale.cpp")
  local finding = await("a diagnostic", function()
    return vim.diagnostic.get(0)[1]
  end)
  same({ finding.code, text_of(0):sub(finding.col + 1, finding.end_col) }, { "jit-misspelt", '"JIT"' })

  vim.api.nvim_win_set_cursor(0, { 1, finding.col })
  vim.cmd.KernelLsp("explain")
  shows("# jit-misspelt")
  vim.cmd.normal("q")
  vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })
  shows('/* naïve 漢字 😀 */ __attribute__((annotate("jit", 1)))')
  await("the diagnostic go", function()
    return #vim.diagnostic.get(0) == 0
  end)
  status_is("checked")

  vim.fn.search([[, \zs1]])
  vim.lsp.buf.hover()
  local window = await("a hover", function()
    return vim.b.lsp_floating_preview
  end)
  assert(text_of(vim.api.nvim_win_get_buf(window)):find("count"))
  vim.api.nvim_win_close(window, true)

  vim.cmd.write()
  await("the manifest", function()
    return vim.uv.fs_stat(".kernel-lsp/manifests/scale.cpp.json")
  end)
  vim.cmd.KernelLsp("manifest")
  shows('"symbol": "_Z5scalei"')
  same(vim.fn.expand("%:t"), "scale.cpp.json")
  vim.cmd.close()
end

local function ir_and_kernels()
  vim.cmd.KernelLsp("ir")
  shows("@_Z5scalei(")
  same({ vim.bo.filetype, vim.bo.modifiable }, { "llvm", false })
  vim.cmd.normal("q")

  vim.cmd.KernelLsp("kernels")
  shows("lensed: ")
  shows("built")
  vim.cmd.cclose()
end

local function a_header_that_appears_on_disk()
  vim.cmd.edit("unchecked.cpp")
  status_is("not fully checked")
  vim.cmd.KernelLsp("status")
  assert(notices[#notices]:find("tuning.h", 1, true))
  vim.fn.writefile({}, "tuning.h")
  status_is("checked")
end

local function run_lens(line, title)
  vim.ui.select = function(lenses, options, answer)
    answer(vim.iter(lenses):find(function(lens)
      return options.format_item(lens):find(title, 1, true)
    end))
  end
  local is_recent = vim.lsp.codelens.enable ~= nil;
  (is_recent and vim.lsp.codelens.enable or vim.lsp.codelens.refresh)()
  await("a lens", function()
    return vim.lsp.codelens.get(is_recent and { bufnr = 0 } or 0)[1]
  end)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.codelens.run()
end

local function a_lens_that_asks_and_shows_a_diff()
  vim.cmd.edit("lens.cpp")
  status_is("checked")
  vim.ui.input = function(_, answer)
    answer("total")
  end
  run_lens(1, "Try a name")
  shows("2 * total")
  local sides = vim.tbl_map(function(window)
    return vim.wo[window].diff and text_of(vim.api.nvim_win_get_buf(window)):match("2 %* (%a+)")
  end, vim.api.nvim_tabpage_list_wins(0))
  same(sides, { "count", "total" })
  vim.cmd.normal("q")
  same(vim.fn.tabpagenr("$"), 1)
end

local function a_preview()
  vim.cmd.edit("ring.cpp")
  status_is("checked")
  local answers = { ["size=10"] = "size", size = "size=64" }
  vim.ui.input = function(question, answer)
    answer(answers[question.default])
  end
  run_lens(2, "Preview")
  shows("line 2: division reduced")
  local sides = vim.tbl_map(function(window)
    return vim.wo[window].diff and text_of(vim.api.nvim_win_get_buf(window)):match("%%rem = (%a+)")
  end, vim.api.nvim_tabpage_list_wins(0))
  same(sides, { "urem", "and" })
  vim.cmd.normal("q")
  local offered
  vim.ui.input = function(question)
    offered = question.default
  end
  run_lens(2, "Preview")
  await("the last values", function()
    return offered == "size=64"
  end)
  vim.cmd.edit("lens.cpp")
end

local function a_lambda_that_a_library_launches()
  vim.cmd.edit("library/library.cpp")
  status_is("checked")
  same(vim.diagnostic.get(0), {})
  vim.fn.search("stride = ")
  vim.lsp.buf.hover()
  local window = await("a hover", function()
    return vim.b.lsp_floating_preview
  end)
  assert(text_of(vim.api.nvim_win_get_buf(window)):find("loops::kernel", 1, true))
  vim.api.nvim_win_close(window, true)

  vim.cmd.edit("unplugged/unplugged.cpp")
  local note = await("a note", function()
    return vim.diagnostic.get(0)[1]
  end)
  same({ note.code, note.lnum }, { "jit-no-plugin", 4 })
  vim.cmd.bdelete()
  vim.cmd.edit("lens.cpp")
end

local function restarts()
  local function replaced(action)
    local old = client().id
    action()
    await("a new server", function()
      return client() and client().id ~= old
    end)
  end
  replaced(function()
    vim.cmd.KernelLsp("restart")
  end)
  replaced(function()
    local servers = vim.api.nvim_get_proc_children(vim.uv.os_getpid())
    same(#servers, 1)
    vim.uv.kill(servers[1], "sigkill")
  end)
  vim.cmd([[substitute/, 1/, 5/]])
  await("a diagnostic from the new server", function()
    return vim.diagnostic.get(0)[1]
  end)
  vim.cmd.undo()
end

local function bitcode()
  vim.cmd.edit("module.bc")
  shows("@_Z5builti(")
  same({ vim.bo.filetype, (pcall(vim.cmd, "write!")) }, { "llvm", false })
  status_is("checked")
  vim.cmd.edit("big-endian.spv")
  local finding = await("a diagnostic in a binary", function()
    return vim.diagnostic.get(0)[1]
  end)
  same({ finding.code, vim.fn.getline(finding.lnum + 1):match("Op%a+") }, { "decoration-unsupported", "OpStore" })
end

local function file_types_and_colours()
  for name, expected in pairs({
    ["a.cl"] = { "opencl", "float4", "Type" },
    ["a.hip"] = { "cuda", "void", "Type" },
    ["a.ll"] = { "llvm", "ret", "Statement" },
    ["a.spvasm"] = { "spirv", "OpTypeInt", "Type" },
    ["a.mlir"] = { "mlir", "llvm.return", "Statement" },
  }) do
    vim.cmd.edit("colours/" .. name)
    vim.fn.search(expected[2])
    local group = vim.fn.synIDattr(vim.fn.synIDtrans(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1)), "name")
    same({ vim.bo.filetype, expected[2], group }, expected)
    status_is("excluded")
  end
  for name, expected in pairs({ ["a.cl"] = { "(defun f ())", "lisp" }, ["a.ll"] = { "%{", "lex" } }) do
    vim.fn.writefile({ "", expected[1] }, name)
    vim.cmd.edit(name)
    same(vim.bo.filetype, expected[2])
  end
end

local function health_and_help()
  vim.cmd.checkhealth("kernel_lsp")
  shows("kernel-lsp runs")
  shows("Running for")
  assert(not text_of(0):find("ERROR"), text_of(0))

  vim.fn.mkdir("help/doc", "p")
  vim.uv.fs_copyfile(vim.api.nvim_get_runtime_file("doc/kernel-lsp.txt", false)[1], "help/doc/kernel-lsp.txt")
  vim.cmd.helptags("help/doc")
  vim.opt.runtimepath:prepend("help")
  vim.cmd.help(":KernelLsp")
  for _, name in ipairs(vim.fn.getcompletion("KernelLsp ", "cmdline")) do
    shows(":KernelLsp " .. name)
  end
end

vim.schedule(function()
  local ok, failure = xpcall(function()
    python()
    squiggle_hover_fix_and_save()
    ir_and_kernels()
    a_header_that_appears_on_disk()
    a_lens_that_asks_and_shows_a_diff()
    a_preview()
    a_lambda_that_a_library_launches()
    restarts()
    bitcode()
    file_types_and_colours()
    health_and_help()
    same(vim.v.errmsg, "")
  end, debug.traceback)
  io.write("\n", ok and "the session is complete" or failure, "\n")
  vim.cmd(ok and "qall!" or "cquit 1")
end)
