#include "../../../libraries/torch_warps.h"
