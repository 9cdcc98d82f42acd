#include "../../../../thrust/algorithms.h"
