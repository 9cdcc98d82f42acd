// After `cmake -B build`, hover over the lambda or its capture.
#include <loops.h>

void scale(float *values, int count, int stride) {
  loops::forall(count, [values, stride = LOOPS_CONSTANT(stride)] LOOPS_BODY(int i) { values[i * stride] *= 2; });
}
