__global__ void smooth(int taps, float *out, const float *in) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < taps; i++) sum += tile[(threadIdx.x + i) % 64];
  out[threadIdx.x] = sum;
}
void go(float *a, float *b) { smooth<<<1, 64>>>(3, a, b); }
