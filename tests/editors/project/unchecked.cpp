#include "tuning.h"
__attribute__((annotate("jit", 1))) int tuned(int count) { return 2 * count; }
