// A fault for each server: the race is ours to find, and the division clangd's.
__global__ void shift(float *out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = tile[(threadIdx.x + 33) % 64];
}

int warps(int threads) {
  int blocks = threads / 64;
  return blocks / 0;
}
