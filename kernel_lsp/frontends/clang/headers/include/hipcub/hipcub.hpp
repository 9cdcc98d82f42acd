// Stands in for the part of hipCUB that kernels call.
#pragma once
#pragma clang system_header

#include <iterator>
#include <limits>
#include <type_traits>
#include <hip/hip_fp16.h>

#define HIPCUB_WARP_THREADS __KLSP_WARP_SIZE
#define __KLSP_CUB hipcub
#include "../../libraries/cub_basics.h"
#include "../../libraries/cub_blocks.h"
#undef __KLSP_CUB
