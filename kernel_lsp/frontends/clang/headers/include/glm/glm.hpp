#include "../../libraries/glm.h"
