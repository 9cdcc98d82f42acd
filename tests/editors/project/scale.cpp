/* naïve 漢字 😀 */ __attribute__((annotate("JIT", 1))) int scale(int count) { return 2 * count; }
