__attribute__((annotate("jit", FIRST, 2))) int scale(int count, float by) { return by * count; }
