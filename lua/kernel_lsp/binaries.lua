-- Shows bitcode, SPIR-V and MLIR bytecode as read-only text.
local M = {}

-- `.bc` is also the calculator's language, so a file's first bytes decide.
local MAGIC_NUMBERS = { "BC\192\222", "\222\192\23\11", "\3\2\35\7", "\7\35\2\3", "ML\239R" }

local function is_ours(path)
  local file = io.open(path, "rb")
  if not file then
    return false
  end
  local start = file:read(4)
  file:close()
  return vim.list_contains(MAGIC_NUMBERS, start)
end

---@param buffer integer
function M.show(buffer)
  if vim.bo[buffer].binary or not is_ours(vim.api.nvim_buf_get_name(buffer)) then
    return
  end
  local views = require("kernel_lsp.views")
  -- The text must never be written over the file.
  vim.bo[buffer].buftype = "nowrite"
  vim.bo[buffer].swapfile = false
  views.run(buffer, "kernel-lsp.binaryText", { vim.uri_from_bufnr(buffer) }, function(view)
    if vim.api.nvim_buf_is_loaded(buffer) then
      views.fill(buffer, view.text, view.language)
      require("kernel_lsp.server").with_client(buffer, function(client)
        vim.lsp.buf_attach_client(buffer, client.id)
      end)
    end
  end)
end

return M
