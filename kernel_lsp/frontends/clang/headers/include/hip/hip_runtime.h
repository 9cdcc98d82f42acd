// Stands in for the HIP runtime. Device functions come from the prelude.
#pragma once
#pragma clang system_header

#include "hip_runtime_api.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, ...) __KLSP_LAUNCH((kernel), __VA_ARGS__)
#define __KLSP_LAUNCH(kernel, grid, block, shared, stream, ...)                                                        \
  do {                                                                                                                 \
    kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__);                                                      \
  } while (0)

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
