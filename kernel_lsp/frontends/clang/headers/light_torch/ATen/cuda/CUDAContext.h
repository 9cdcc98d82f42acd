#include "../../device_part.h"
