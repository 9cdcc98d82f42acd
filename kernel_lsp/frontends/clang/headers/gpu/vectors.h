// `float4` and its kin, and `dim3`. Names, sizes and alignments are the real ones, since they reach symbols and the ABI.
#pragma once

#include "qualifiers.h"

#if defined(__KLSP_HIP_API) && defined(__cplusplus)
#include "hip_vectors.h"
#define __KLSP_VECTOR(name, T, n, alignment, ...) typedef HIP_vector_type<T, n> name##n;
#else
#define __KLSP_VECTOR(name, T, n, alignment, ...)                                                                      \
  typedef struct __attribute__((aligned(alignment))) name##n {                                                         \
    T __VA_ARGS__;                                                                                                     \
  } name##n;
#endif

#define __KLSP_MAKE(type, parameters, ...)                                                                             \
  __KLSP_BOTH type make_##type parameters {                                                                            \
    type made = {__VA_ARGS__};                                                                                         \
    return made;                                                                                                       \
  }
#define __KLSP_VECTORS(name, T)                                                                                        \
  __KLSP_VECTOR(name, T, 1, sizeof(T), x) __KLSP_VECTOR(name, T, 2, 2 * sizeof(T), x, y)                               \
  __KLSP_VECTOR(name, T, 3, sizeof(T), x, y, z) __KLSP_VECTOR(name, T, 4, sizeof(T) > 4 ? 16 : 4 * sizeof(T), x, y, z, w) \
  __KLSP_MAKE(name##1, (T x), x) __KLSP_MAKE(name##2, (T x, T y), x, y)                                                \
  __KLSP_MAKE(name##3, (T x, T y, T z), x, y, z) __KLSP_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#ifdef __KLSP_HIP_API
__KLSP_VECTORS(char, char)
#else
__KLSP_VECTORS(char, signed char)
#endif
__KLSP_VECTORS(uchar, unsigned char) __KLSP_VECTORS(short, short) __KLSP_VECTORS(ushort, unsigned short)
__KLSP_VECTORS(int, int) __KLSP_VECTORS(uint, unsigned) __KLSP_VECTORS(long, long) __KLSP_VECTORS(ulong, unsigned long)
__KLSP_VECTORS(longlong, long long) __KLSP_VECTORS(ulonglong, unsigned long long)
__KLSP_VECTORS(float, float) __KLSP_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
#ifndef __KLSP_HIP_API
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
#endif
} dim3;
