// `__global__` and its kin. In plain C and C++ they expand to nothing.
#pragma once

#include <stddef.h>

#if defined(__CUDA__) || defined(__HIP__)
#define __KLSP_GPU_ONLY(...) __attribute__((__VA_ARGS__))
#else
#define __KLSP_GPU_ONLY(...)
#endif

#ifndef __host__
#define __host__ __KLSP_GPU_ONLY(host)
#endif
#ifndef __device__
#define __device__ __KLSP_GPU_ONLY(device)
#endif
#ifndef __global__
#define __global__ __KLSP_GPU_ONLY(global)
#endif
#define __shared__ __KLSP_GPU_ONLY(shared)
#define __constant__ __KLSP_GPU_ONLY(constant)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

#ifdef __HIP__
#define __managed__ __attribute__((managed))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
// clang has `managed` for HIP only.
#define __managed__ __KLSP_GPU_ONLY(device)
#define __launch_bounds__(...) __KLSP_GPU_ONLY(launch_bounds(__VA_ARGS__))
#define __grid_constant__ __KLSP_GPU_ONLY(grid_constant)
#define __cluster_dims__(...)
#define __maxnreg__(registers)
#endif

#define __KLSP_DEVICE static inline __attribute__((device, always_inline, nodebug))
#define __KLSP_BOTH static inline __KLSP_GPU_ONLY(host, device) __attribute__((always_inline, nodebug))

#ifdef __cplusplus
#define __KLSP_C extern "C"
#define __KLSP_DEFAULT(value) = value

namespace __klsp {
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> {
  typedef T type;
};

// Not clang's `__is_arithmetic`, a name that libstdc++ takes over.
template <class T, class = void> struct is_number {
  static const bool value = false;
};
template <class T> struct is_number<T, typename enable_if<!__is_class(T) && __is_convertible_to(T, double)>::type> {
  static const bool value = true;
};
} // namespace __klsp
#else
#define __KLSP_C
#define __KLSP_DEFAULT(value)
#endif
