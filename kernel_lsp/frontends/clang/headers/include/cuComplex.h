// Stands in for the complex numbers of CUDA.
#pragma once
#pragma clang system_header

#include "cuda_runtime_api.h"

#define __GPU(name) cu##name
#define __GPU_MAKE(name) make_cu##name
#include "../gpu/complex.h"
#undef __GPU
#undef __GPU_MAKE
