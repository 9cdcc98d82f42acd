#include "../gpu/groups.h"
