-- Keeps views true. A view's command is run again when the server calls it stale or a file under its folder changes.
-- That costs a compile, so a view that no window shows waits until one does.
local server = require("kernel_lsp.server")
local watcher = require("kernel_lsp.watcher")

local M = {}

--- A checkout and typing bring their events in bursts.
local QUIET_MILLISECONDS = 300

---@class kernel_lsp.LiveView
---@field source integer The buffer that it was asked for in.
---@field command string
---@field arguments any[]
---@field folder string
---@field is_flat? boolean Whether the folders inside that one do not matter.
---@field follows_edits? boolean Whether each new check of the source outdates it.
---@field is_shown fun(): any
---@field show fun(view: table, is_first: boolean, client: vim.lsp.Client?) Gets each new view; a failure as a message.
---@field after_reply? fun(view: table) Gets each view, new or not.

---@type table<string, kernel_lsp.LiveView>
local followed = {}
local timer = assert(vim.uv.new_timer())

local look

local function look_soon()
  timer:start(QUIET_MILLISECONDS, 0, vim.schedule_wrap(look))
end

local function ask(key, live)
  live.is_outdated, live.is_asking = false, true
  local buffer = vim.api.nvim_buf_is_valid(live.source) and live.source or 0
  server.execute(buffer, live.command, live.arguments, function(failure, view, client)
    live.is_asking = false
    if followed[key] ~= live then
      return
    end
    local last = live.last
    live.last = failure and { kind = "message", message = failure } or view
    if not vim.deep_equal(live.last, last) then
      live.show(live.last, last == nil, client)
    end
    if live.after_reply then
      live.after_reply(live.last)
    end
    look_soon()
  end)
end

function look()
  local folders, due = {}, {}
  for key, live in pairs(followed) do
    if live.last and not live.is_shown() then
      live.is_outdated = true -- Nothing is watched for it meanwhile.
    else
      folders[live.folder] = folders[live.folder] or not live.is_flat
      due[key] = live.is_outdated and not live.is_asking and live or nil
    end
  end
  -- Before asking, so that no change falls between the answer and the watch.
  watcher.watch_only(folders, M.outdate)
  for key, live in pairs(due) do
    ask(key, live)
  end
end

function M.outdate()
  for _, live in pairs(followed) do
    live.is_outdated = true
    look_soon()
  end
end

--- Shows a view, in place of any with the same key.
---@param key string
---@param live kernel_lsp.LiveView
function M.follow(key, live)
  followed[key], live.is_outdated = live, true
  look()
end

--- A server that has ended sends no answer. The next one's is shown even if it is the same, so that it gets the
--- text of a binary.
function M.forget_requests()
  for key, live in pairs(followed) do
    live.is_asking, live.last = false, live.last and {}
    followed[key] = live.last and live or nil
  end
end

local group = vim.api.nvim_create_augroup("kernel_lsp.live", {})

vim.api.nvim_create_autocmd({ "BufWinEnter", "WinClosed" }, { group = group, callback = look_soon })

-- For what is not watched: folders beyond the watcher's limit, and network drives.
vim.api.nvim_create_autocmd({ "FocusGained", "ShellCmdPost" }, { group = group, callback = M.outdate })

vim.api.nvim_create_autocmd("User", {
  group = group,
  pattern = "KernelLspStatus",
  callback = function(event)
    for _, live in pairs(followed) do
      if live.follows_edits and live.source == event.data.buf then
        live.is_outdated = true
        look_soon()
      end
    end
  end,
})

return M
