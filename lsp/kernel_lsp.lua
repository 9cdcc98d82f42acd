local live = require("kernel_lsp.live")
local server = require("kernel_lsp.server")

---@type vim.lsp.Config
local config = {
  cmd = { server.find(), "server" },
  filetypes = { "c", "cpp", "cuda", "hip", "opencl", "llvm", "spirv", "mlir", "python" },
  root_dir = server.find_root,
  root_markers = { "kernel-lsp.toml", ".git", "compile_commands.json", "compile_flags.txt" },
  capabilities = { experimental = { ["kernel-lsp"] = { status = true, stale = true, binaryTexts = true, summaries = true } } },
  handlers = { ["kernel-lsp/status"] = require("kernel_lsp.status").receive, ["kernel-lsp/stale"] = live.outdate },
  before_init = server.announce_install,
  on_exit = { server.revive, vim.schedule_wrap(live.forget_requests) },
}

-- Neovim 0.11 cannot be told that its lenses are stale, and a kernel's changes once the memory check has run.
if vim.fn.has("nvim-0.12") == 0 then
  config.capabilities.workspace = { codeLens = { refreshSupport = true } }
  config.handlers["workspace/codeLens/refresh"] = function(_, _, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    for buffer in pairs(client and client.attached_buffers or {}) do
      if vim.lsp.codelens.get(buffer)[1] then
        vim.lsp.codelens.refresh({ bufnr = buffer })
      end
    end
    return vim.NIL
  end
end

return config
