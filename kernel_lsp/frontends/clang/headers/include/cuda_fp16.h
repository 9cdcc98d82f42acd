// Stands in for CUDA's half-precision types.
#pragma once
#pragma clang system_header

#include "cuda_runtime_api.h"

#define __KLSP_HALF __half
#define __KLSP_PAIR __half2
#define __KLSP_NAMED(before, after) before##half##after
#define __KLSP_RENAMED(before, between, after) before##half##between##half##after
#include "../gpu/halves.h"

typedef struct __half half, nv_half, __nv_half;
typedef struct __half2 half2, nv_half2, __nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
