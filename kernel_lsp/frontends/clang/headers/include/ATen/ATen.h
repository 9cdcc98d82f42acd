#include "../../libraries/torch.h"
