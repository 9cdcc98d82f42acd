#include "width.h"
__attribute__((annotate("jit", 1))) int sized(WIDTH n) { return 2 * n; }
