target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @clear() !kernel_arg_addr_space !0 {
  ret void
}
!opencl.ocl.version = !{!1}
!0 = !{}
!1 = !{i32 2, i32 0}
