// Read before every CUDA and HIP file: what the real compilers provide without an `#include`.
#pragma once
#pragma clang system_header

#ifndef __HIP__
#define __CUDACC__ 1
#elif __has_include(<hip/amd_detail/amd_hip_runtime.h>)
#define __KLSP_ROCM
#endif

#include "qualifiers.h"

#if defined(__aarch64__) && (defined(__NVPTX__) || defined(__AMDGCN__)) && __clang_major__ < 19
// glibc's <math.h> names the host's scalable vectors, which libclang lacks on the device side.
typedef struct __klsp_scalable *__SVFloat32_t, *__SVFloat64_t, *__SVBool_t;
#endif

// Device overloads come first, so that the C++ library's `using ::sqrt;` takes them into `std`.
#include "libc.h"
#include "maths.h"
#include "opaque.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __KLSP_ROCM
// ROCm's headers hold the other device functions themselves.
#define __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__ 1
#else

#ifdef __HIP__
#include <hip/hip_runtime.h>
#elif __has_include(<crt/host_defines.h>)
#include "cuda_sdk.h"
#else
#include <cuda_runtime.h>
#endif

#include "atomics.h"
#include "intrinsics.h"
#include "textures.h"
#include "threads.h"
#include "warps.h"
#endif

#ifdef __KLSP_NVCC_RELEASE
#include "nvcc.h"
#endif
