// Two mistakes that Proteus's pass answers with an abort that names no line, or not at all.
#include <cstddef>

__attribute__((annotate("jit", 1, 5)))
void axpy(std::size_t n, double a, const double *x, double *y) {
  for (std::size_t i = 0; i < n; ++i)
    y[i] += a * x[i];
}

struct Grid {
  double *cells;

  // `this` is the first argument, so 2 is `rows`.
  __attribute__((annotate("jit", 2)))
  double sum(int rows, int cols) const;
};

double Grid::sum(int rows, int cols) const {
  double total = 0;
  for (int i = 0; i < rows * cols; ++i)
    total += cells[i];
  return total;
}
