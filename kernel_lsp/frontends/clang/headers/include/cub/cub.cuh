// Stands in for the part of CUB that kernels call.
#pragma once
#pragma clang system_header

#include <iterator>
#include <limits>
#include <type_traits>
#include <cuda_bf16.h>
#include "../../libraries/cuda_std.h"
#include <functional>

#define CUB_VERSION 200700
#define CUB_PTX_WARP_THREADS 32
#define __KLSP_CUB cub
#include "../../libraries/cub_basics.h"
#include "../../libraries/cub_blocks.h"
#undef __KLSP_CUB
