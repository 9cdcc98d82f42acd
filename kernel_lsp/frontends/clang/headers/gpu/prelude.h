#pragma once
#pragma clang system_header
#include <stddef.h>
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...)
struct dim3 { unsigned x, y, z; constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {} };
extern const __device__ dim3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" __device__ int printf(const char *, ...);
#ifdef __HIP__
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, void *);
#else
#define __CUDACC__ 1
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, void *);
#endif
