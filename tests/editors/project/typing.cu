__global__ __attribute__((annotate("jit"
))) void repeat(int taps, float *out) { out[threadIdx.x] = taps; }
