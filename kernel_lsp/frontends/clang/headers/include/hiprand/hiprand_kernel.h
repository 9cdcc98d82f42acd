// Stands in for the device API of hipRAND.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>

#define __RAND(name) hiprand##name
#include "../../libraries/random.h"
