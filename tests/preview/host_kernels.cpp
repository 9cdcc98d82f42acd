// Each kernel reads `in`, writes `out`, and then takes the values to specialize.
#include <proteus/JitInterface.h>
#define JIT(...) extern "C" __attribute__((annotate("jit", __VA_ARGS__)))

JIT(3, 4) void axpy(const double *in, double *out, int n, double a) {
  for (int i = 0; i < n; ++i)
    out[i] += a * in[i];
}

JIT(3, 4, 5) void matmul(const double *in, double *out, int rows, int inner, int cols) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < cols; ++j)
      for (int k = 0; k < inner; ++k)
        out[i * cols + j] += in[i * inner + k] * in[100 + k * cols + j];
}

JIT(3, 4) void ring(const double *in, double *out, int radius, int width) {
  for (int x = 0; x < width; ++x)
    for (int k = -radius; k <= radius; ++k)
      out[x] += in[(x + k + width) % width] / (2 * radius + 1);
}

JIT(3, 4) void modes(const double *in, double *out, int mode, bool negate) {
  for (int i = 0; i < 50; ++i) {
    switch (mode) {
    case 0: out[i] = in[i]; break;
    case -1: out[i] = in[i] * in[i]; break;
    default: out[i] = in[i] + mode;
    }
    if (negate)
      out[i] = -out[i];
  }
}

JIT(3, 4) void hash(const double *in, double *out, unsigned long seed, unsigned buckets) {
  for (int i = 0; i < 200; ++i)
    out[(seed * i >> 7) % buckets % 256] += in[i];
}

JIT(3, 4) void shifted(const double *in, double *out, signed char shift, float scale) {
  for (int i = 20; i < 40; ++i)
    out[i] = in[i + shift] * scale;
}

static double power(double x, int n) { return n ? x * power(x, n - 1) : 1; }
JIT(3) void recursive(const double *in, double *out, int n) {
  for (int i = 0; i < 30; ++i)
    out[i] = power(in[i], n);
}

JIT(3, 4) void strided(const double *in, double *out, long stride, long n) {
  for (; n > 0; n -= stride)
    out[n] = in[n * 2] - n;
}

JIT(3) void extended(const double *in, double *out, long double factor) {
  for (int i = 0; i < 8; ++i)
    out[i] = in[i] * factor;
}

double gain = 3;
static const double table[] = {1, 4, 9, 16};
JIT(3) void lookup(const double *in, double *out, int which) {
  for (int i = 0; i < 16; ++i)
    out[i] = in[i] * table[(which + i) & 3] * gain;
}

extern "C" void filter(const double *in, double *out, const double *weights, int taps) {
  proteus::jit_array(weights, taps);
  proteus::jit_arg(taps);
  for (int i = 0; i < 40; ++i)
    for (int k = 0; k < taps; ++k)
      out[i] += weights[k] * in[i + k];
}

struct Window { int first, last; };
extern "C" void windowed(const double *in, double *out, const Window *window) {
  proteus::jit_object(window);
  for (int i = window->first; i < window->last; ++i)
    out[i] = in[i];
}
