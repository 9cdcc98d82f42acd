if vim.g.loaded_kernel_lsp or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_kernel_lsp = true

vim.api.nvim_create_user_command("KernelLsp", function(call)
  require("kernel_lsp").command(unpack(call.fargs))
end, {
  nargs = "*",
  desc = "Ask kernel-lsp about this buffer",
  complete = function(start)
    return require("kernel_lsp").complete(start)
  end,
})

local group = vim.api.nvim_create_augroup("kernel_lsp", {})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "kernel_lsp" then
      require("kernel_lsp.views").adopt_commands(client)
    end
  end,
})

vim.api.nvim_create_autocmd("BufReadPost", {
  group = group,
  pattern = { "*.bc", "*.spv", "*.mlirbc" },
  callback = function(event)
    require("kernel_lsp.binaries").show(event.buf)
  end,
})

-- A Python file may have gained its first kernel.
vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  pattern = "*.py",
  callback = function(event)
    if not vim.lsp.get_clients({ name = "kernel_lsp", bufnr = event.buf })[1] then
      require("kernel_lsp.server").attach(event.buf)
    end
  end,
})
