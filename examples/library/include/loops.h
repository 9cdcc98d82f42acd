// A portability layer in the manner of RAJA: the annotated kernel is here, and its users write only lambdas.
#pragma once
#include <proteus/JitInterface.h>

#define LOOPS_CONSTANT(value) proteus::jit_variable(value)
#define LOOPS_BODY __device__

namespace loops {

template <class Body>
__global__ __attribute__((annotate("jit", /*count=*/2))) void kernel(Body body, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    body(i);
}

template <class Body> void forall(int count, Body body) {
  kernel<<<(count + 255) / 256, 256>>>(proteus::register_lambda(body), count);
}

} // namespace loops
