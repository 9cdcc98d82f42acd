-- The gestures of Neovim's user, and ways to wait for what they bring.
local M = {}

local PATIENCE_MILLISECONDS = 90000

M.notices = {}
vim.notify = function(message)
  table.insert(M.notices, message)
end

function M.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

function M.await(what, condition)
  local result
  vim.wait(PATIENCE_MILLISECONDS, function()
    result = condition()
    return result and true or false
  end, 20)
  if not result then
    local findings = vim.tbl_map(function(each)
      return ("%d %s: %s"):format(each.lnum + 1, each.code, each.message)
    end, M.findings())
    local seen = { notices = M.notices, findings = findings, error = vim.v.errmsg }
    error(("never saw %s\n%s\n%s\n%s"):format(what, vim.fn.bufname(), M.text_of(0), vim.inspect(seen)), 2)
  end
  return result
end

function M.same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function M.has(text, words)
  return text:find(words, 1, true) ~= nil
end

function M.holds(text, ...)
  for _, words in ipairs({ ... }) do
    assert(M.has(text, words), ("%q is not in %q"):format(words, text))
  end
end

function M.shows(words)
  M.await(words, function()
    return M.has(M.text_of(0), words)
  end)
end

function M.no_longer_shows(words)
  M.await(words .. " go", function()
    return not M.has(M.text_of(0), words)
  end)
end

function M.is_named(words)
  M.await("a buffer named " .. words, function()
    return vim.endswith(vim.fn.bufname(), words)
  end)
end

function M.is_told(words)
  M.await("the notice " .. words, function()
    return M.has(table.concat(M.notices, "\n") .. vim.fn.execute("messages"), words) -- 0.11 echoes a server's.
  end)
end

--- Returns the reason that `:KernelLsp status` gives.
function M.status_is(words)
  M.await("the status " .. words, function()
    return require("kernel_lsp").status() == "kernel-lsp: " .. words
  end)
  vim.cmd.KernelLsp("status")
  return table.remove(M.notices)
end

function M.findings(buffer)
  local found = vim.diagnostic.get(buffer or 0)
  table.sort(found, function(one, other)
    return one.lnum < other.lnum or one.lnum == other.lnum and one.col < other.col
  end)
  return found
end

--- Waits until the buffer has just these, from its top down.
function M.finds(...)
  local codes = { ... }
  return unpack(M.await("the findings " .. vim.inspect(codes), function()
    local found = M.findings()
    return vim.deep_equal(vim.tbl_map(function(each)
      return each.code
    end, found), codes) and found
  end))
end

function M.client()
  return vim.lsp.get_clients({ name = "kernel_lsp", bufnr = 0 })[1]
end

function M.go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
end

function M.hover(pattern)
  M.go_to(pattern)
  vim.lsp.buf.hover()
  local window = M.await("a hover on " .. pattern, function()
    local float = vim.b.lsp_floating_preview
    return float and vim.api.nvim_win_is_valid(float) and float
  end)
  local text = M.text_of(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return text
end

function M.act(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return M.has(action.title, title)
    end,
  })
end

--- Switches the buffer's lenses on, and waits for this one.
function M.lens(title)
  local is_recent = vim.lsp.codelens.enable ~= nil
  if is_recent then
    vim.lsp.codelens.enable(true, { bufnr = 0 })
  else
    vim.lsp.codelens.refresh({ bufnr = 0 })
  end
  M.await("the lens " .. title, function()
    return vim.iter(vim.lsp.codelens.get(is_recent and { bufnr = 0 } or 0)):any(function(each)
      return M.has((each.lens or each).command.title, title)
    end)
  end)
end

--- Types, asks for completion with no pause, and takes the first item. Returns the line.
function M.complete(typed)
  _G.await_menu = function()
    M.await("a menu", function()
      return vim.fn.pumvisible() == 1
    end)
  end
  vim.o.completeopt = "menuone,noinsert"
  vim.api.nvim_feedkeys(vim.keycode("A" .. typed .. "<C-x><C-o><Cmd>lua await_menu()<CR><C-y><Esc>"), "tx", false)
  return vim.fn.getline(".")
end

--- As another program would: Neovim is not told.
function M.write(name, text)
  local file = assert(io.open(name, "wb"))
  file:write(text)
  file:close()
end

function M.read(name)
  return vim.fn.readblob(name)
end

--- Ends with status 1 at the first thing that does not happen. KERNEL_LSP_STEPS may name some of the steps.
---@param steps [string, function][]
function M.run(steps)
  vim.schedule(function()
    local ok, failure = xpcall(function()
      for _, step in ipairs(steps) do
        if M.has(vim.env.KERNEL_LSP_STEPS or step[1], step[1]) then
          local start = vim.uv.hrtime()
          step[2]()
          M.same(vim.v.errmsg, "")
          vim.cmd("silent %bwipeout!")
          M.notices = {}
          io.write(("\n%s: %.1f s\n"):format(step[1], (vim.uv.hrtime() - start) / 1e9))
        end
      end
    end, debug.traceback)
    io.write("\n", ok and "the session is complete" or failure, "\n")
    vim.cmd(ok and "qall!" or "cquit 1")
  end)
end

--- A table to which steps are added as functions, and the list of them in that order.
function M.steps()
  local list = {}
  return setmetatable({}, {
    __newindex = function(_, name, step)
      table.insert(list, { name, step })
    end,
  }), list
end

return M
