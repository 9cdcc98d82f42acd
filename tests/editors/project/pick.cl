constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
kernel void pick(global float *out, read_only image2d_t image) {
  int at = get_global_id(0);
#if 0
  return;
#endif
  for (int i = 0; i < 4; i++) {
    out[4 * at + i] = read_imagef(image, nearest, (int2)(at, i)).x;
    out[4 * at + i] *= 2;
  }
}
