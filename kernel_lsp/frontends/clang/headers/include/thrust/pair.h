#include "../../libraries/thrust/algorithms.h"
