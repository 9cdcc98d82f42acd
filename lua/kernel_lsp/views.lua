-- Runs a command of the server, and shows the view that it returns.
local server = require("kernel_lsp.server")

local M = {}

--- Makes a buffer show a text, read-only.
function M.fill(buffer, text, language)
  local options = vim.bo[buffer]
  options.modifiable, options.readonly = true, false
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub("\r?\n$", ""), "\r?\n"))
  options.modifiable, options.modified = false, false
  options.modeline = false -- The text comes from the repository.
  options.filetype = language
end

local function open_beside(title, text, language, split, closing)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ("kernel-lsp://%d/%s"):format(buffer, (title:gsub("[%c/]", " "))))
  vim.bo[buffer].bufhidden = "wipe"
  vim.cmd.sbuffer({ buffer, mods = split })
  M.fill(buffer, text, language)
  vim.keymap.set("n", "q", "<Cmd>" .. closing .. "<CR>", { buffer = buffer })
end

local BESIDE = { vertical = true, split = "belowright" }

local show = {}

--- The last good answer to each question.
local last_answers = {}

function show.message(view)
  server.notify(view.message, vim.log.levels.INFO)
end

function show.file(view)
  local buffer = vim.uri_to_bufnr(view.uri)
  vim.cmd.sbuffer({ buffer, mods = BESIDE })
  vim.cmd.checktime(tostring(buffer))
end

function show.text(view)
  open_beside(view.title, view.text, view.language, BESIDE, "close")
end

function show.diff(view)
  open_beside(view.title .. " (before)", view.before, view.language, { tab = vim.fn.tabpagenr() }, "tabclose")
  vim.cmd.diffthis()
  open_beside(view.title .. " (after)", view.after, view.language, BESIDE, "tabclose")
  vim.cmd.diffthis()
end

function show.kernels(view)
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
  if #items == 0 then
    return server.notify("no kernel or specialization was found", vim.log.levels.INFO)
  end
  vim.fn.setqflist({}, " ", { title = "Kernels", items = items })
  vim.cmd("botright copen")
end

function show.question(view, answer)
  if view.choices then
    vim.ui.select(view.choices, { prompt = view.prompt }, answer)
  else
    vim.ui.input({ prompt = view.prompt .. " ", default = view.value }, answer)
  end
end

---@param buffer integer
---@param command string
---@param arguments any[]
---@param on_view? fun(view: table) Takes the place of showing it.
---@param on_outcome? fun(failed: boolean)
function M.run(buffer, command, arguments, on_view, on_outcome)
  local function ask(question, typed)
    local key = vim.json.encode({ command, arguments, question.value })
    local value = typed or last_answers[key] or question.value
    show.question(vim.tbl_extend("force", question, { value = value }), function(text)
      if not text then
        return
      end
      M.run(buffer, command, vim.list_extend(vim.deepcopy(arguments), { text }), on_view, function(failed)
        if not failed then
          last_answers[key] = text
        elseif not question.choices then
          ask(question, text)
        end
      end)
    end)
  end
  server.with_client(buffer, function(client)
    client:request("workspace/executeCommand", { command = command, arguments = arguments }, function(failure, view)
      local handler = not failure and (on_view or view.kind == "question" and ask or show[view.kind])
      if handler then
        handler(view)
      else
        server.notify(failure and failure.message or "the server is newer than this plugin. Update the plugin.")
      end
      if on_outcome then
        on_outcome(not handler)
      end
    end, buffer)
  end)
end

--- Neovim would drop the result of a code lens's command.
---@param client vim.lsp.Client
function M.adopt_commands(client)
  for _, name in ipairs(vim.tbl_get(client.server_capabilities, "executeCommandProvider", "commands") or {}) do
    client.commands[name] = function(command, context)
      M.run(context.bufnr or 0, name, command.arguments or {})
    end
  end
end

return M
