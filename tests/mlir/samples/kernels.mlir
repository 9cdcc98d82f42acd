module attributes {gpu.container_module} {
  gpu.module @first {
    gpu.func @outlined(%n: i32) workgroup(%tile: memref<4xf32, 3>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      gpu.return
    }
    gpu.func @helper() { gpu.return }
    llvm.func @nvidia() attributes {nvvm.kernel} { llvm.return }
    llvm.func @amd() attributes {rocdl.kernel} { llvm.return }
    llvm.func @lowered() attributes {gpu.kernel} { llvm.return }
  }
  gpu.module @second {
    gpu.func @outlined() kernel { gpu.return }
  }
  llvm.func spir_kernelcc @spir() { llvm.return }
  llvm.func ptx_kernelcc @ptx() { llvm.return }
  llvm.func amdgpu_kernelcc @amdgpu() { llvm.return }
  llvm.func spir_kernelcc @declared()
  llvm.func spir_funccc @kernel() {
    llvm.call spir_kernelcc @spir() : () -> ()
    llvm.return
  }
}
