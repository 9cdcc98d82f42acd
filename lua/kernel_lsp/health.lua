-- :checkhealth kernel_lsp
local M = {}

local PATIENCE_MILLISECONDS = 30000
local HOW_TO_INSTALL = {
  "Run `pipx install .` in a clone of kernel-lsp, with Python 3.11 or later.",
  'Or name the program: vim.lsp.config("kernel_lsp", { cmd = { "/path/to/kernel-lsp", "server" } })',
}

local function check_program(server, command)
  if type(command) ~= "table" then
    return vim.health.info("`cmd` is a function, so its program is not checked")
  elseif vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` is not a program"):format(command[1]), HOW_TO_INSTALL)
  elseif server.must_install(command) then
    local advice = ("Open a kernel, or run `%s doctor` to see it happen."):format(server.own_script)
    return vim.health.warn("The plugin has yet to install its own copy of the server", advice)
  end
  local doctor = vim.iter(command):map(function(word)
    return word == "server" and "doctor" or word ~= "--stdio" and word or nil
  end)
  local result = vim.system(doctor:totable(), { text = true }):wait(PATIENCE_MILLISECONDS)
  local said = vim.trim(result.stdout .. result.stderr)
  if result.code == 0 then
    vim.health.ok(("%s runs\n%s"):format(vim.fn.exepath(command[1]), said))
  else
    vim.health.error(("`kernel-lsp doctor` ended with status %d\n%s"):format(result.code, said))
  end
end

local function check_clients(server)
  if vim.lsp.is_enabled and not vim.lsp.is_enabled(server.NAME) then
    vim.health.warn("The server is not enabled", 'Add vim.lsp.enable("kernel_lsp") to init.lua.')
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = server.NAME })) do
    vim.health.ok("Running for " .. (client.root_dir or "single files"))
    for buffer in pairs(client.attached_buffers) do
      local status = require("kernel_lsp.status").of(buffer)
      if status and status.state == "not-checked" then
        vim.health.warn(("%s: %s"):format(vim.fn.bufname(buffer), status.message))
      end
    end
  end
end

function M.check()
  vim.health.start("kernel-lsp")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("kernel-lsp needs Neovim 0.11 or later")
  end
  local server = require("kernel_lsp.server")
  check_program(server, vim.lsp.config[server.NAME].cmd)
  check_clients(server)
end

return M
