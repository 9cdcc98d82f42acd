__attribute__((annotate("jit", 1, 7))) int twice(int n) { return 2 * n; }
