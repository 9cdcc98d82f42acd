#include "../../../../libraries/torch_atomics.h"
