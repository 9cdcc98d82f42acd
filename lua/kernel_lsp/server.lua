-- Finds the server's program, and starts it again when it has died.
local M = {}

M.NAME = "kernel_lsp"

local MOST_REVIVALS = 3
local REVIVAL_WINDOW_SECONDS = 180
local POLL_MILLISECONDS = 20
local PYTHON_LIBRARIES = { "pyopencl", "cupy", "pycuda", "load_inline" }

local checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
M.own_script = vim.fs.joinpath(checkout, "scripts", "run")

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("kernel-lsp: " .. message, level or vim.log.levels.WARN)
end

--- The one on PATH, or else this plugin's own copy. Never one inside the project: opening a file must not run its code.
---@return string
function M.find()
  return (vim.fn.executable("kernel-lsp") == 1 or vim.fn.has("win32") == 1) and "kernel-lsp" or M.own_script
end

--- Most Python has no kernels, and starts no server.
---@param buffer integer
---@param on_dir fun(root: string?)
function M.find_root(buffer, on_dir)
  if vim.bo[buffer].filetype == "python" then
    local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
    local function is_named(library)
      return text:find(library, 1, true)
    end
    if not vim.iter(PYTHON_LIBRARIES):any(is_named) then
      return
    end
  end
  on_dir(vim.fs.root(buffer, vim.lsp.config[M.NAME].root_markers))
end

---@param buffer integer
function M.attach(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.fn.exists("#nvim.lsp.enable") == 1 then
    vim.api.nvim_exec_autocmds("FileType", { group = "nvim.lsp.enable", buffer = buffer, modeline = false })
  end
end

---@param command string[]|function
function M.must_install(command)
  local installed = vim.uv.fs_stat(vim.fs.joinpath(checkout, ".venv", ".installed-run"))
  return type(command) == "table" and command[1] == M.own_script and not installed
end

function M.announce_install(_, config)
  if M.must_install(config.cmd) then
    M.notify("installing the server into " .. checkout .. "/.venv. This happens once.", vim.log.levels.INFO)
  end
end

local function when(condition, action)
  if condition() then
    return action()
  end
  vim.defer_fn(function()
    when(condition, action)
  end, POLL_MILLISECONDS)
end

--- Has `vim.lsp.enable` look at each buffer again, once these clients are gone.
---@param ids integer[]
local function attach_again(ids)
  when(function()
    return not vim.iter(ids):any(vim.lsp.get_client_by_id)
  end, function()
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      M.attach(buffer)
    end
    require("kernel_lsp.live").outdate()
  end)
end

local deaths = {}

--- Status 1 and signal 15 are how a server ends that Neovim has told to stop at once.
function M.revive(code, signal, id)
  if signal == 15 or (signal == 0 and code <= 1) then
    return
  end
  vim.schedule(function()
    if vim.v.exiting ~= vim.NIL then
      return
    end
    deaths = vim.tbl_filter(function(time)
      return os.time() - time < REVIVAL_WINDOW_SECONDS
    end, deaths)
    table.insert(deaths, os.time())
    if signal == 0 or #deaths > MOST_REVIVALS then
      return M.notify("the server cannot run. See :KernelLsp log and :checkhealth kernel_lsp", vim.log.levels.ERROR)
    end
    attach_again({ id })
  end)
end

function M.restart()
  deaths = {}
  attach_again(vim.tbl_map(function(client)
    client:stop()
    return client.id
  end, vim.lsp.get_clients({ name = M.NAME })))
end

--- The buffer's project, or else the working directory.
---@param buffer integer
---@return string
function M.root_of(buffer)
  -- By its name, since Neovim finds no root for the buffer of a binary file.
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.uv.fs_stat(name) and vim.fs.root(name, vim.lsp.config[M.NAME].root_markers) or vim.fn.getcwd()
end

--- Asks the buffer's client. A buffer that has none, such as a binary file's, gets its project's.
---@param buffer integer
---@param on_reply fun(failure: string?, result: any, client: vim.lsp.Client?)
function M.request(buffer, method, params, on_reply)
  local client = vim.lsp.get_clients({ name = M.NAME, bufnr = buffer })[1]
  if not client then
    local config = vim.deepcopy(vim.lsp.config[M.NAME])
    config.root_dir = M.root_of(buffer)
    client = vim.lsp.get_client_by_id(vim.lsp.start(config, { bufnr = buffer, attach = false }) or -1)
  end
  when(function()
    return not client or client.initialized or client:is_stopped()
  end, function()
    if not client or client:is_stopped() then
      return on_reply("the server is not running. See :checkhealth kernel_lsp")
    end
    client:request(method, params, function(failure, result)
      on_reply(failure and failure.message, result, client)
    end, vim.api.nvim_buf_is_valid(buffer) and buffer or nil)
  end)
end

---@param buffer integer
---@param on_reply fun(failure: string?, view: table?, client: vim.lsp.Client?)
function M.execute(buffer, command, arguments, on_reply)
  M.request(buffer, "workspace/executeCommand", { command = command, arguments = arguments }, on_reply)
end

return M
