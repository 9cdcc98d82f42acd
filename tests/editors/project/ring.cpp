__attribute__((annotate("jit", 2)))
unsigned ring(unsigned at, unsigned size) { return at % size; }
unsigned next(unsigned at) { return ring(at + 1, 10); }
