#include "../../../thrust/algorithms.h"
