-- The project's kernels and specializations, as a quickfix list.
local live = require("kernel_lsp.live")
local server = require("kernel_lsp.server")

local M = {}

local function items_of(view)
  if view.kind == "message" then
    return { { text = view.message } }
  end
  local items = {}
  for _, file in ipairs(view.files) do
    local name = vim.uri_to_fname(file.uri)
    for _, entry in ipairs(file.entries) do
      local text = entry.detail == "" and entry.name or entry.name .. ": " .. entry.detail
      local line, column = entry.position.line + 1, entry.position.character + 1
      table.insert(items, { filename = name, lnum = line, col = column, text = text })
    end
    if file.note ~= "" then
      table.insert(items, { filename = name, lnum = 1, type = "N", text = file.note })
    end
  end
  if view.omitted > 0 then
    table.insert(items, { text = view.omitted .. " more files were not searched. Narrow the search with `exclude`." })
  end
  return items[1] and items or { { text = "No kernel or specialization was found." } }
end

function M.open(buffer, command, arguments)
  local id
  live.follow("kernels", {
    source = buffer,
    command = command,
    arguments = arguments,
    folder = server.root_of(buffer),
    is_shown = function()
      local current = vim.fn.getqflist({ id = 0, winid = 0 })
      return current.id == id and current.winid ~= 0
    end,
    show = function(view, is_first)
      if not is_first then
        return vim.fn.setqflist({}, "u", { id = id, items = items_of(view) })
      end
      vim.fn.setqflist({}, " ", { title = "Kernels", items = items_of(view) })
      id = vim.fn.getqflist({ id = 0 }).id
      vim.cmd("botright copen")
    end,
  })
end

return M
