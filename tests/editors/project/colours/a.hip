__global__ void fill(int *out) { out[hipThreadIdx_x] = 0; }
