#include "../../../../libraries/torch_loops.h"
