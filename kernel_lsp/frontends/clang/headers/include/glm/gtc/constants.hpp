#include "../../../libraries/glm.h"
