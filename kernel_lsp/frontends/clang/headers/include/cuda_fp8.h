// Stands in for CUDA's 8-bit floating-point types. Conversions are only declared.
#pragma once
#pragma clang system_header

#include "cuda_bf16.h"

#define __CUDA_FP8_TYPES_EXIST__
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __KLSP_NARROW(Name, Storage)                                                                                   \
  struct Name {                                                                                                        \
    Storage __x;                                                                                                       \
    Name() = default;                                                                                                  \
    template <class... T> __host__ __device__ explicit Name(T...);                                                     \
    template <class T> __host__ __device__ explicit operator T() const;                                                \
  };
#define __KLSP_NARROWS(bits, format)                                                                                   \
  __KLSP_NARROW(__nv_fp##bits##_##format, __nv_fp##bits##_storage_t)                                                   \
  __KLSP_NARROW(__nv_fp##bits##x2_##format, __nv_fp##bits##x2_storage_t)                                               \
  __KLSP_NARROW(__nv_fp##bits##x4_##format, __nv_fp##bits##x4_storage_t)
__KLSP_NARROWS(8, e4m3) __KLSP_NARROWS(8, e5m2) __KLSP_NARROWS(8, e8m0)

#define __KLSP_TO_FP8(name, T, Pair)                                                                                   \
  __host__ __device__ __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T, __nv_saturation_t, __nv_fp8_interpretation_t);    \
  __host__ __device__ __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair, __nv_saturation_t, __nv_fp8_interpretation_t);
__KLSP_TO_FP8(float, float, float2) __KLSP_TO_FP8(double, double, double2) __KLSP_TO_FP8(halfraw, __half_raw, __half2_raw)
__KLSP_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw)
__host__ __device__ __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t, __nv_fp8_interpretation_t);
__host__ __device__ __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t, __nv_fp8_interpretation_t);
__host__ __device__ __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t);
#endif
