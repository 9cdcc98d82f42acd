-- The plugin itself: restarts, file types, health and help.
local user = require("user")

local step, steps = user.steps()

function step.restarts()
  local function replaced(action)
    local old = user.await("a server", user.client).id
    action()
    user.await("a new server", function()
      return user.client() and user.client().id ~= old
    end)
  end
  vim.cmd.edit("big-endian.spv")
  replaced(function()
    local servers = vim.api.nvim_get_proc_children(vim.uv.os_getpid())
    user.same(#servers, 1)
    vim.uv.kill(servers[1], "sigkill")
  end)
  user.status_is("checked")

  -- The next server meets a client that takes code actions only as commands.
  vim.cmd.edit("range.cpp")
  vim.lsp.config("kernel_lsp", {
    before_init = function(params)
      params.capabilities.textDocument.codeAction.codeActionLiteralSupport = nil
    end,
  })
  replaced(function()
    vim.cmd.KernelLsp("restart")
  end)
  user.finds("jit-index-out-of-range")
  user.go_to("7")
  user.act("Remove")
  user.is_told("the edit was applied")
  user.finds()
end

function step.file_types_and_colours()
  for name, expected in pairs({
    ["a.cl"] = { "opencl", "float4", "Type" },
    ["a.hip"] = { "cuda", "void", "Type" },
    ["a.ll"] = { "llvm", "ret", "Statement" },
    ["a.spvasm"] = { "spirv", "OpTypeInt", "Type" },
    ["a.mlir"] = { "mlir", "llvm.return", "Statement" },
  }) do
    vim.cmd.edit("colours/" .. name)
    user.go_to(expected[2])
    local group = vim.fn.synIDattr(vim.fn.synIDtrans(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1)), "name")
    user.same({ vim.bo.filetype, expected[2], group }, expected)
    user.status_is("excluded")
  end
  for name, expected in pairs({ ["a.cl"] = { "(defun f ())", "lisp" }, ["a.ll"] = { "%{", "lex" } }) do
    vim.fn.writefile({ "", expected[1] }, name)
    vim.cmd.edit(name)
    user.same(vim.bo.filetype, expected[2])
  end
end

function step.health_and_help()
  vim.cmd.checkhealth("kernel_lsp")
  user.shows("kernel-lsp runs")
  user.shows("Running for")
  assert(not user.has(user.text_of(0), "ERROR"), user.text_of(0))

  vim.fn.mkdir("help/doc", "p")
  vim.uv.fs_copyfile(vim.api.nvim_get_runtime_file("doc/kernel-lsp.txt", false)[1], "help/doc/kernel-lsp.txt")
  vim.cmd.helptags("help/doc")
  vim.opt.runtimepath:prepend("help")
  vim.cmd.help(":KernelLsp")
  for _, name in ipairs(vim.fn.getcompletion("KernelLsp ", "cmdline")) do
    user.holds(user.text_of(0), ":KernelLsp " .. name)
  end
end

return steps
