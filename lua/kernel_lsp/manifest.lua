-- A window on a buffer's manifest: the file while that is current, and otherwise a text whose name says what it is.
local live = require("kernel_lsp.live")
local server = require("kernel_lsp.server")
local windows = require("kernel_lsp.windows")

local M = {}

local function buffer_of(view)
  if view.kind == "message" then
    return windows.scratch("No manifest", view.message, "text", "close")
  elseif view.kind == "text" then
    return windows.scratch(view.title, view.text, view.language, "close")
  end
  return vim.uri_to_bufnr(view.uri)
end

function M.open(source, command, arguments)
  local shown
  local function window()
    return shown and vim.fn.win_findbuf(shown)[1]
  end
  live.follow("manifest " .. source, {
    source = source,
    command = command,
    arguments = arguments,
    folder = server.root_of(source),
    is_shown = window,
    follows_edits = true,
    show = function(view, is_first)
      if is_first and view.kind == "message" then
        return server.notify(view.message, vim.log.levels.INFO)
      elseif is_first then
        shown = buffer_of(view)
        vim.cmd.sbuffer({ shown, mods = windows.BESIDE })
      elseif window() and not vim.bo[shown].modified then
        local place = window()
        shown = buffer_of(view)
        vim.api.nvim_win_set_buf(place, shown)
      end
    end,
    -- The file can be written anew while the view that names it stays the same.
    after_reply = function(view)
      if view.kind == "file" and window() then
        vim.cmd.checktime(tostring(shown))
      end
    end,
  })
end

return M
