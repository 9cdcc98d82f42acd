kernel void tally(global long *total, uint n, int m) {
  n = min(n, m);
  atom_add(total, 1L);
}
