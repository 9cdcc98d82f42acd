// What clangd needs of a CUDA SDK, which the machine may lack.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#include <__clang_cuda_builtin_vars.h>
