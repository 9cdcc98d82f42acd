-- Notices changes on disk while a view needs that. Neovim does not watch files for a server on Linux, since watching
-- a large tree for a whole session is slow.
local M = {}

--- For each tree, nearest to its top first.
local MOST_FOLDERS = 500
local BINARIES = { bc = true, spv = true, mlirbc = true }

---@type table<string, uv.uv_fs_event_t>
local handles = {}

--- Logs and object files change all through a build. A name with no suffix may be a folder's.
local function matters(name)
  local suffix = name:match(".%.([^.]+)$")
  if not suffix or BINARIES[suffix] or name == "compile_flags.txt" then
    return true
  end
  local filetype = vim.filetype.match({ filename = name })
  return vim.list_contains({ "toml", "json", unpack(vim.lsp.config.kernel_lsp.filetypes) }, filetype)
end

local function folders_under(top)
  local found, at = { top }, 1
  while found[at] and #found < MOST_FOLDERS do
    for name, kind in vim.fs.dir(found[at]) do
      local is_hidden = vim.startswith(name, ".") and name ~= ".kernel-lsp"
      if kind == "directory" and not is_hidden and name ~= "node_modules" and #found < MOST_FOLDERS then
        table.insert(found, vim.fs.joinpath(found[at], name))
      end
    end
    at = at + 1
  end
  return found
end

--- Watches these folders, and stops watching all others.
---@param tops table<string, boolean> For each, whether to watch the folders inside it too.
---@param on_change fun()
function M.watch_only(tops, on_change)
  local old = handles
  handles = {}
  local on_event = vim.schedule_wrap(function(_, name)
    if not name or matters(name) then
      on_change()
    end
  end)
  for top, is_deep in pairs(tops) do
    for _, folder in ipairs(is_deep and folders_under(top) or { top }) do
      -- By its inode too: a folder may have been removed and made again.
      local key = ("%s %s"):format((vim.uv.fs_stat(folder) or {}).ino, folder)
      handles[key], old[key] = handles[key] or old[key], nil
      if not handles[key] then
        handles[key] = assert(vim.uv.new_fs_event())
        handles[key]:start(folder, {}, on_event)
      end
    end
  end
  for _, handle in pairs(old) do
    handle:close()
  end
end

return M
