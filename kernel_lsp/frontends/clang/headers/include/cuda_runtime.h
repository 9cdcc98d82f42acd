// Stands in for the CUDA runtime. Device functions come from the prelude.
#pragma once
#pragma clang system_header

#define __CUDA_RUNTIME_H__
#include "cuda_runtime_api.h"
