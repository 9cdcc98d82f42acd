#include <cstdio>
#include <proteus/JitInterface.h>

__attribute__((annotate("jit", 1, 2))) double step(int time, double rate) { return time * rate; }

template <class T> __attribute__((annotate("jit", 1))) T tiles(T width, T size) { return size / width; }

inline double decay(double rate) {
  auto body = [rate = proteus::jit_variable(rate)](int n) __attribute__((annotate("jit"))) { return n * rate; };
  return proteus::register_lambda(body)(2);
}

int main() {
  for (int time = 0; time < 20; ++time)
    std::printf("%g %ld %g\n", step(time, 0.1), tiles<long>(time % 2 ? 8 : 16, 64), decay(0.5));
}
