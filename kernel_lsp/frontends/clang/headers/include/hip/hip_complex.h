// Stands in for the complex numbers of HIP.
#pragma once
#pragma clang system_header

#include "hip_runtime_api.h"

#define __GPU(name) hip##name
#define __GPU_MAKE(name) make_hip##name
#include "../../gpu/complex.h"
#undef __GPU
#undef __GPU_MAKE
