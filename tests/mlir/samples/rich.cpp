// `rich-22.mlirbc` is this with debug info, inlined and split into scalars, as LLVM 22 imports it into MLIR.
typedef float Four __attribute__((vector_size(16))); typedef long Size;
struct Pair { int low, high; };
typedef Pair Range;
enum Colour { Red, Green };
namespace grid { struct Node { Node *next; Size cells[3]; Colour colour; int sum() const; }; int total = 1; }
using grid::total;
int grid::Node::*member;
Range widest;
int outside(int);
static inline int twice(int x) { { int y = outside(x); return y + x; } }
static inline int spread(Range range) { return twice(range.high) - range.low; }
int grid::Node::sum() const { return next ? twice(cells[0]) : colour; }
__attribute__((noinline)) int walk(grid::Node *node, int start, int step) {
  struct Seen { Seen *before; int count; } seen = {0, start};
  using grid::Node;
#pragma unroll 4
  for (Node *at = node; at; at = at->next) {
    if (outside(step)) goto done;
    seen.count += spread({start, step});
  }
done:
  return seen.count;
}
Four scale(Four four, int count, grid::Node *node) {
#pragma clang loop vectorize_width(4)
  while (walk(node, count, 2)) four *= four;
  return four;
}
