#include "../../device_part.h"
#include <ATen/cuda/Atomic.cuh>
