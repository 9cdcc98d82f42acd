-- The :KernelLsp command, and the text for a status line.
local server = require("kernel_lsp.server")
local status = require("kernel_lsp.status")
local views = require("kernel_lsp.views")

local M = {}

local WORDS = { idle = "checked", ["not-checked"] = "not fully checked" }

--- Empty for a buffer that the server is not attached to.
---@param buffer? integer
---@return string
function M.status(buffer)
  local now = status.of(buffer or 0)
  return now and "kernel-lsp: " .. (WORDS[now.state] or now.state) or ""
end

local function rule_at_cursor(buffer)
  for _, diagnostic in ipairs(vim.diagnostic.get(buffer, { lnum = vim.fn.line(".") - 1 })) do
    if diagnostic.source == "kernel-lsp" then
      return diagnostic.code
    end
  end
end

--- Runs the lens of the function at the cursor, since Neovim shows no lenses until they are switched on.
local function preview(buffer)
  local cursor = vim.fn.line(".") - 1
  local function distance(lens)
    local below = lens.range.start.line - cursor
    -- An annotation often stands on the line above the function's name.
    return below <= 0 and -below or below == 1 and 0.5 or 1e9 + below
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  server.request(buffer, "textDocument/codeLens", params, function(failure, lenses)
    lenses = vim.tbl_filter(function(lens)
      return lens.command.command == "kernel-lsp.preview"
    end, lenses or {})
    table.sort(lenses, function(one, other)
      return distance(one) < distance(other)
    end)
    if not lenses[1] then
      return server.notify(failure or "a preview needs an annotated function, in a file that compiles")
    end
    views.run(buffer, lenses[1].command.command, lenses[1].command.arguments)
  end)
end

---@type table<string, fun(buffer: integer, argument: string?)>
local subcommands = {
  manifest = function(buffer)
    views.run(buffer, "kernel-lsp.manifest", { vim.uri_from_bufnr(buffer) })
  end,
  ir = function(buffer)
    views.run(buffer, "kernel-lsp.functionIr", { vim.uri_from_bufnr(buffer), vim.fn.line(".") - 1 })
  end,
  kernels = function(buffer)
    views.run(buffer, "kernel-lsp.kernels", {})
  end,
  preview = preview,
  explain = function(buffer, rule)
    views.run(buffer, "kernel-lsp.explain", { rule or rule_at_cursor(buffer) })
  end,
  status = function(buffer)
    local now = status.of(buffer)
    local words = now and (now.message ~= "" and now.message or WORDS[now.state] or now.state)
    server.notify(words or "not attached to this buffer. See :checkhealth kernel_lsp", vim.log.levels.INFO)
  end,
  restart = server.restart,
  log = function()
    vim.cmd("tabedit + " .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
  end,
}

---@param start string
---@return string[]
function M.complete(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param name? string
---@param argument? string
function M.command(name, argument)
  local subcommand = subcommands[name or "status"]
  if not subcommand then
    return server.notify(("there is no command `%s`. Use %s"):format(name, table.concat(M.complete(""), ", ")))
  end
  subcommand(vim.api.nvim_get_current_buf(), argument)
end

return M
