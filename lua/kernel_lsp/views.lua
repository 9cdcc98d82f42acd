-- Runs a command of the server, asks its questions, and shows the view that it returns.
local server = require("kernel_lsp.server")
local windows = require("kernel_lsp.windows")

local M = {}

--- What was last typed at each question, good or bad.
local last_answers = {}

local follow

---@param complaint? string What was wrong with the last answer.
local function ask(question, buffer, command, arguments, complaint)
  local key = vim.json.encode({ command, arguments, question.value })
  local function answer(text)
    if not text then
      return
    end
    last_answers[key] = text
    local answered = vim.list_extend(vim.deepcopy(arguments), { text })
    server.execute(buffer, command, answered, function(failure, view)
      if failure and not question.choices then
        return ask(question, buffer, command, arguments, failure)
      end
      follow(failure, view, buffer, command, answered)
    end)
  end
  if question.choices then
    return vim.ui.select(question.choices, { prompt = question.prompt }, answer)
  end
  -- In the prompt, which would draw over a message.
  local prompt = (complaint and complaint:gsub("%.?$", ". ", 1) or "") .. question.prompt .. ": "
  vim.ui.input({ prompt = prompt, default = last_answers[key] or question.value }, answer)
end

function follow(failure, view, buffer, command, arguments)
  if failure then
    server.notify(failure)
  elseif view.kind == "question" then
    ask(view, buffer, command, arguments)
  elseif view.kind == "message" then
    server.notify(view.message, vim.log.levels.INFO)
  elseif view.kind == "text" then
    windows.text(view)
  elseif view.kind == "diff" and view.summary then
    windows.summary(view, buffer, function()
      M.run(buffer, command, vim.list_slice(arguments, 1, #arguments - 1))
    end)
  else
    server.notify("the server and this plugin are of different versions. Update both.")
  end
end

--- These two views follow their project, so they have modules of their own.
local LIVE = { ["kernel-lsp.manifest"] = "kernel_lsp.manifest", ["kernel-lsp.kernels"] = "kernel_lsp.kernels" }

---@param buffer integer
---@param command string
---@param arguments any[]
function M.run(buffer, command, arguments)
  if LIVE[command] then
    return require(LIVE[command]).open(buffer, command, arguments)
  end
  server.execute(buffer, command, arguments, function(failure, view)
    follow(failure, view, buffer, command, arguments)
  end)
end

--- Neovim would drop the result of a code lens's command.
---@param client vim.lsp.Client
function M.adopt_commands(client)
  for _, name in ipairs(vim.tbl_get(client.server_capabilities, "executeCommandProvider", "commands") or {}) do
    client.commands[name] = function(command, context)
      M.run(context.bufnr or vim.api.nvim_get_current_buf(), name, command.arguments or {})
    end
  end
end

return M
