// Correct: hover over the annotation, or save the file and read its manifest.
__global__ __attribute__((annotate("jit", /*radius=*/1, /*width=*/2)))
void blur(int radius, int width, const float *in, float *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = -radius; k <= radius; ++k)
    sum += in[(x + k + width) % width];
  out[x] = sum / (2 * radius + 1);
}

void launch(int width, const float *in, float *out) {
  blur<<<width / 64, 64>>>(2, width, in, out);
}
