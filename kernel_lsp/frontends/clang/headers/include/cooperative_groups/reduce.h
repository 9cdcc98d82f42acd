#include "../../gpu/groups.h"
