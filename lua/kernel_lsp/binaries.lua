-- Shows bitcode, SPIR-V and MLIR bytecode as read-only text.
local live = require("kernel_lsp.live")
local windows = require("kernel_lsp.windows")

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
  -- The text must never be written over the file.
  vim.bo[buffer].buftype = "nowrite"
  vim.bo[buffer].swapfile = false
  local name = vim.api.nvim_buf_get_name(buffer)
  live.follow("binary " .. buffer, {
    source = buffer,
    command = "kernel-lsp.binaryText",
    arguments = { vim.uri_from_bufnr(buffer) },
    folder = vim.fs.dirname(name),
    is_flat = true,
    is_shown = function()
      return vim.fn.win_findbuf(buffer)[1] ~= nil
    end,
    show = function(view, _, client)
      if not vim.api.nvim_buf_is_loaded(buffer) then
        return
      elseif view.kind == "message" then
        local comment = vim.endswith(name, ".mlirbc") and "//" or ";"
        return windows.fill(buffer, ("%s This file cannot be shown as text: %s"):format(comment, view.message))
      end
      windows.fill(buffer, view.text, view.language)
      vim.lsp.buf_attach_client(buffer, client.id)
    end,
  })
end

return M
