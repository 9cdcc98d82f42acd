#include "../../../libraries/torch.h"
