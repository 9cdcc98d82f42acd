// Stands in for the device API of cuRAND.
#pragma once
#pragma clang system_header

#include <cuda_runtime_api.h>

#define __RAND(name) curand##name
#include "../libraries/random.h"
