// Stands in for CUDA's bfloat16 types.
#pragma once
#pragma clang system_header

#include "cuda_fp16.h"

#define __KLSP_IS_BFLOAT
#define __KLSP_HALF __nv_bfloat16
#define __KLSP_PAIR __nv_bfloat162
#define __KLSP_NAMED(before, after) before##bfloat16##after
#define __KLSP_RENAMED(before, between, after) before##bfloat16##between##bfloat16##after
#include "../gpu/halves.h"

typedef struct __nv_bfloat16 nv_bfloat16;
typedef struct __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
