-- The buffers and windows that show the server's texts.
local M = {}

M.BESIDE = { vertical = true, split = "belowright" }

--- Makes a buffer show a text, read-only.
---@param language? string
function M.fill(buffer, text, language)
  local options = vim.bo[buffer]
  options.modifiable, options.readonly = true, false
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub("\r?\n$", ""), "\r?\n"))
  options.modifiable, options.modified = false, false
  options.modeline = false -- The text comes from the repository.
  if language and options.filetype ~= language then
    options.filetype = language
  end
end

--- A buffer that lasts for as long as a window shows it. `q` runs the command `closing`.
function M.scratch(title, text, language, closing)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ("kernel-lsp://%d/%s"):format(buffer, (title:gsub("[%c/]", " "))))
  vim.bo[buffer].bufhidden = "wipe"
  M.fill(buffer, text, language)
  vim.keymap.set("n", "q", "<Cmd>" .. closing .. "<CR>", { buffer = buffer, nowait = true })
  return buffer
end

--- Hides Markdown's marks in the current window, as Neovim does in a hover.
local function render_markdown()
  local options = vim.wo[0][0]
  options.conceallevel, options.concealcursor = 2, "n"
  options.wrap, options.linebreak, options.breakindent = true, true, true
  options.number, options.relativenumber, options.spell, options.foldenable = false, false, false, false
  vim.treesitter.start(0, "markdown")
end

--- Puts each paragraph on one line, so that it wraps at the window's edge and nowhere else.
local function unwrapped(markdown)
  local lines, is_code, is_open = {}, false, false
  for line in vim.gsplit(markdown, "\n") do
    local is_fence = vim.startswith(vim.trim(line), "```")
    is_code = is_code ~= is_fence
    local is_prose = not (is_code or is_fence) and line:find("^%s*[^%s#|]")
    if is_prose and is_open and not (line:find("^%s*[-*] ") or line:find("^%s*%d+%. ")) then
      lines[#lines] = lines[#lines] .. " " .. vim.trim(line)
    else
      table.insert(lines, line)
    end
    is_open = is_prose
  end
  return table.concat(lines, "\n")
end

function M.text(view)
  local text = view.language == "markdown" and unwrapped(view.text) or view.text
  vim.cmd.sbuffer({ M.scratch(view.title, text, view.language, "close"), mods = M.BESIDE })
  if view.language == "markdown" then
    render_markdown()
  end
end

local function diff(view)
  for _, side in ipairs({ "before", "after" }) do
    local buffer = M.scratch(("%s (%s)"):format(view.title, side), view[side], view.language, "tabclose")
    vim.cmd.sbuffer({ buffer, mods = side == "after" and M.BESIDE or { tab = vim.fn.tabpagenr() } })
    vim.cmd.diffthis()
  end
end

local SUMMARY_KEYS = "d: the diff   r: preview again   q: close"

--- Opens a diff's summary below the source, across the whole width.
---@param source integer The buffer that it tells of.
---@param again fun()
function M.summary(view, source, again)
  local buffer = M.scratch(view.title, view.summary, "markdown", "close")
  vim.cmd.sbuffer({ buffer, mods = { split = "botright" } })
  render_markdown()
  local window = vim.api.nvim_get_current_win()
  vim.wo[window][0].winbar = SUMMARY_KEYS
  local height = vim.api.nvim_win_text_height(window, {}).all + 1
  vim.api.nvim_win_set_height(window, math.min(height, math.floor(vim.o.lines * 3 / 4)))
  vim.keymap.set("n", "d", function()
    diff(view)
  end, { buffer = buffer, nowait = true })
  vim.keymap.set("n", "r", function()
    vim.cmd.close()
    again()
  end, { buffer = buffer, nowait = true })
  vim.api.nvim_create_autocmd("User", {
    pattern = "KernelLspStatus",
    callback = function(event)
      if vim.fn.winbufnr(window) ~= buffer then
        return true
      elseif event.data.buf == source and vim.b[source].kernel_lsp_status.state == "compiling" then
        vim.wo[window][0].winbar = "%#WarningMsg#This may be outdated.%*   " .. SUMMARY_KEYS
        return true
      end
    end,
  })
end

return M
