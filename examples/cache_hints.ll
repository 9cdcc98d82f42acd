; Both loads ask for L1 streaming and L3 uncached. Only the first gets it.
target triple = "spir64-unknown-unknown"

define spir_kernel void @add_column(ptr addrspace(1) %x, ptr addrspace(1) %matrix, ptr addrspace(1) %out, i64 %i) {
  %px = getelementptr float, ptr addrspace(1) %x, i64 %i, !spirv.Decorations !0
  %a = load float, ptr addrspace(1) %px, align 4
  %row = getelementptr float, ptr addrspace(1) %matrix, i64 %i, !spirv.Decorations !0
  %cell = getelementptr float, ptr addrspace(1) %row, i64 3
  %b = load float, ptr addrspace(1) %cell, align 4
  %sum = fadd float %a, %b
  store float %sum, ptr addrspace(1) %out, align 4
  ret void
}

!0 = !{!1, !2}
!1 = !{i32 6442, i32 0, i32 2}
!2 = !{i32 6442, i32 1, i32 0}
