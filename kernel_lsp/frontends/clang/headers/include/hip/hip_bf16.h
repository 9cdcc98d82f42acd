// Stands in for HIP's bfloat16 types.
#pragma once
#pragma clang system_header

#include "hip_runtime_api.h"

#define __KLSP_IS_BFLOAT
#define __KLSP_HALF __hip_bfloat16
#define __KLSP_PAIR __hip_bfloat162
#define __KLSP_NAMED(before, after) before##bfloat16##after
#define __KLSP_RENAMED(before, between, after) before##bfloat16##between##bfloat16##after
#include "../../gpu/halves.h"
