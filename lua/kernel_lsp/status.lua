-- Where each buffer stands, as the server tells it.
local M = {}

function M.receive(_, status, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  local name = vim.uri_to_fname(status.uri)
  for buffer in pairs(client and client.attached_buffers or {}) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      vim.b[buffer].kernel_lsp_status = { state = status.state, message = status.message }
      vim.api.nvim_exec_autocmds("User", { pattern = "KernelLspStatus", data = { buf = buffer }, modeline = false })
      vim.cmd.redrawstatus({ bang = true })
    end
  end
end

---@param buffer integer
---@return { state: string, message: string }?
function M.of(buffer)
  if vim.lsp.get_clients({ name = "kernel_lsp", bufnr = buffer })[1] then
    return vim.b[buffer].kernel_lsp_status or { state = "compiling", message = "" }
  end
end

return M
