// The name of this header until January 2026.
#include "JitInterface.h"
