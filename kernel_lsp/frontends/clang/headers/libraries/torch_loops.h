// PyTorch's grid-stride loop. Many extensions define their own, so only the header that has it in PyTorch brings it.
#pragma once
#pragma clang system_header

#include "torch.h"

#define CUDA_KERNEL_LOOP_TYPE(i, count, Index)                                                                         \
  int64_t __##i##_wide = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;                                               \
  for (Index i = __##i##_wide; __##i##_wide < (count); i = __##i##_wide += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, count) CUDA_KERNEL_LOOP_TYPE(i, count, int)

namespace at::cuda::detail {
constexpr int CUDA_NUM_THREADS = 1024;
inline int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) { return (count + threads - 1) / threads; }
} // namespace at::cuda::detail
