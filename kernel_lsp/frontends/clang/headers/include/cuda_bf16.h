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
