local server = require("kernel_lsp.server")

---@type vim.lsp.Config
return {
  cmd = { server.find(), "server" },
  filetypes = { "c", "cpp", "cuda", "hip", "opencl", "llvm", "spirv", "mlir", "python" },
  root_dir = server.find_root,
  root_markers = { "kernel-lsp.toml", ".git", "compile_commands.json", "compile_flags.txt" },
  capabilities = { experimental = { ["kernel-lsp"] = { status = true, binaryTexts = true } } },
  handlers = { ["kernel-lsp/status"] = require("kernel_lsp.status").receive },
  before_init = server.announce_install,
  on_exit = server.revive,
}
