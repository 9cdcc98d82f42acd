#include "gate.h"
kernel void NAME(void) {}
