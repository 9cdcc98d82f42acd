#include "../../thrust/algorithms.h"
