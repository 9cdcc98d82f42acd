-- The plugin's views. Each must follow a change that is made outside the editor.
local user = require("user")

local step, steps = user.steps()

local RENAMED_MANIFEST = ".kernel-lsp/manifests/resized.cpp.json"
local SETTINGS = user.read("kernel-lsp.toml")

function step.the_status()
  vim.cmd.edit("unchecked.cpp")
  user.holds(user.status_is("not fully checked"), "tuning.h")
  user.write("tuning.h", "")
  user.status_is("checked")
  local settings = vim.fn.bufadd("kernel-lsp.toml")
  for _ = 1, 2 do
    user.write("kernel-lsp.toml", SETTINGS .. "select = = 1\n")
    user.holds(user.status_is("not fully checked"), "kernel-lsp.toml")
    user.await("a finding in the settings", function()
      return vim.tbl_get(user.findings(settings), 1, "lnum") == 3
    end)
    user.write("kernel-lsp.toml", SETTINGS)
    user.status_is("checked")
    user.await("that finding go", function()
      return not user.findings(settings)[1]
    end)
  end
end

function step.the_kernels()
  -- New settings have all files compiled again, so the other steps' files are left out.
  local function exclude(more)
    local others = '"/*.cpp", "*.py", "*.ll", "*.bc", "*.mlirbc", "advice.cl", "typing.cu", "unplugged/", '
    user.write("kernel-lsp.toml", (SETTINGS:gsub('"colours/"', others .. more .. "%0")))
  end
  exclude("")
  vim.cmd.edit("pick.cl")
  local source = vim.api.nvim_get_current_buf()
  vim.cmd.KernelLsp("kernels")
  local rows = { "| shift", "| smooth", "library/library.cpp|", "| early", "pick.cl|2 col" }
  for _, row in ipairs(rows) do
    user.shows(row)
  end
  exclude('"library/", ')
  user.no_longer_shows("library")
  user.write("gated/gate.h", "#define NAME late\n")
  user.shows("| late")
  assert(os.rename("gated", "moved"))
  user.shows("moved/gated.cl")
  assert(os.rename("moved/gated.cl", "moved/renamed.cl"))
  user.shows("moved/renamed.cl")
  user.no_longer_shows("gated")
  vim.api.nvim_buf_set_lines(source, 0, 0, false, { "kernel void unsaved(void) {}" })
  user.shows("| unsaved")
  user.shows("pick.cl|3 col")

  -- A list that is closed catches up when it is opened again.
  vim.cmd.cclose()
  vim.fn.delete("moved", "rf")
  vim.cmd.copen()
  user.no_longer_shows("moved")
  user.same(vim.fn.getqflist({ nr = "$" }).nr, 1)
  vim.cmd.cclose()
  user.write("kernel-lsp.toml", SETTINGS)
end

function step.the_manifest()
  vim.cmd.edit("sized.cpp")
  local source = vim.api.nvim_get_current_buf()
  local function save()
    vim.api.nvim_buf_call(source, vim.cmd.write)
  end
  user.status_is("checked")
  vim.cmd.KernelLsp("manifest")
  user.is_named("sized.cpp.json (not written yet)")
  save()
  user.is_named(".kernel-lsp/manifests/sized.cpp.json")
  user.shows("_Z5sizedi")
  user.write("width.h", "#define WIDTH long\n")
  user.is_named("(newer than the one on disk)")
  user.shows("_Z5sizedl")
  user.write("width.h", "#define WIDTH 1\n")
  user.is_named("(may be outdated: the source was not fully checked)")
  user.write("width.h", "#define WIDTH char\n")
  save()
  user.is_named(".kernel-lsp/manifests/sized.cpp.json")
  user.shows("_Z5sizedc")
  user.same(vim.fn.winnr("$"), 2)

  vim.cmd("silent %bwipeout")
  assert(os.rename("sized.cpp", "resized.cpp"))
  user.await("the manifest follow its source", function()
    return vim.deep_equal(vim.fn.glob(".kernel-lsp/manifests/*sized*", true, true), { RENAMED_MANIFEST })
  end)
end

function step.binaries()
  local function is_on(finding, pattern)
    user.holds(vim.fn.getline(finding.lnum + 1), pattern)
  end
  vim.cmd.edit("module.bc")
  user.shows("@_Z5builti(")
  user.same({ vim.bo.filetype, (pcall(vim.cmd, "write!")) }, { "llvm", false })
  user.status_is("checked")
  vim.uv.fs_copyfile("lost-in-cast.bc", "module.bc")
  is_on(user.finds("decoration-hint-lost"), "store ")

  vim.cmd.edit("clone-22.mlirbc")
  is_on(user.finds("debuginfo-shared-subprogram"), '"copy_clone"')
  user.holds(user.hover("#di_subprogram"), "The definition of a function")

  vim.cmd.edit("big-endian.spv")
  is_on(user.finds("decoration-unsupported"), "OpStore")
  user.holds(user.hover([[OpStore \zs]]), "L1")
  vim.fn.cursor(1, 1)
  vim.diagnostic.setloclist()
  vim.cmd.lfirst()
  user.holds(vim.fn.getline("."), "OpStore")
  user.write("kernel-lsp.toml", SETTINGS .. 'ignore = ["decoration-unsupported"]\n')
  user.finds()
  user.write("kernel-lsp.toml", SETTINGS)
  user.finds("decoration-unsupported")
end

function step.the_preview()
  local asked = {}
  local function types(...)
    local answers = { ... }
    asked = {}
    vim.ui.input = function(question, answer)
      table.insert(asked, question)
      answer(table.remove(answers, 1))
    end
  end
  local function is_offered(count, value)
    user.await("a prompt", function()
      return asked[count]
    end)
    user.same(asked[count].default, value)
  end
  vim.cmd.edit("ring.cpp")
  user.status_is("checked")
  types("size")
  vim.cmd.KernelLsp("preview")
  is_offered(1, "size=10")
  is_offered(2, "size")
  user.holds(asked[2].prompt, "`size` is not PARAM=VALUE")

  types("size=64")
  user.lens("Preview")
  vim.ui.select = function(lenses, options, answer)
    answer(vim.iter(lenses):find(function(lens)
      return user.has(options.format_item(lens), "Preview")
    end))
  end
  vim.fn.cursor(2, 1)
  vim.lsp.codelens.run()
  is_offered(1, "size")
  user.shows("line 2: division reduced")
  user.same({ vim.o.lines, vim.o.columns }, { 24, 80 })
  local in_sight = table.concat(vim.fn.getline("w0", "w$"), "\n")
  user.holds(in_sight, "divisions", "| after ", "division reduced", "`size = 64`")

  vim.cmd.normal("d")
  local sides = vim.tbl_map(function(window)
    return vim.wo[window].diff and user.text_of(vim.api.nvim_win_get_buf(window)):match("%%rem = (%a+)")
  end, vim.api.nvim_tabpage_list_wins(0))
  user.same(sides, { "urem", "and" })
  vim.cmd.normal("q")
  user.same(vim.fn.tabpagenr("$"), 1)

  assert(not user.has(vim.wo.winbar, "outdated"))
  user.write("ring.cpp", "// Changed by another program.\n" .. user.read("ring.cpp"))
  vim.cmd.checktime()
  user.await("a warning", function()
    return user.has(vim.wo.winbar, "outdated")
  end)
  types("size=64")
  vim.cmd.normal("r")
  is_offered(1, "size=64")
  user.shows("line 3: division reduced")
end

return steps
