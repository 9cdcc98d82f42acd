"""The files that the speed benchmarks check, and the edits to them."""

MARK = "/*edit*/"
"""In an expression of the first body."""
TOP = "/*declarations*/\n"
"""Before the first function, so that all of them move."""

OPENCL = f"""\
{TOP}kernel void tree_sum(global const float *in, global float *out, local float *tile, int n) {{
  int item = get_local_id(0);
  size_t at = get_global_id(0);
  tile[item] = at < n ? in[at] : 0 {MARK};
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {{
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_size)
      tile[item] += tile[item + half_size];
  }}
  if (item == 0)
    out[get_group_id(0)] = sqrt(tile[0]);
}}
"""

_HEADERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "cmath", "cstdio", "string", "vector"))
_FUNCTION = """\
{annotation}
double smooth_{n}(int width, double weight, const std::vector<double> &in, double *out) {{
  double total = 0{mark};
  for (std::size_t i = 0; i < in.size(); ++i) {{
    double sum = 0;
    for (int k = -width; k <= width; ++k)
      sum += weight * in[std::min(in.size() - 1, i + k)];
    out[i] = std::sqrt(sum + {n});
    total += out[i];
  }}
  if (total < 0)
    std::printf("negative: %g\\n", total);
  return total;
}}

"""
_KERNEL = """\
{annotation}
__global__ void stencil_{n}(int radius, int count, const float *in, float *out) {{
  __shared__ float tile[256];
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = x < count ? in[x] : 0{mark};
  __syncthreads();
  float sum = 0;
  for (int k = -radius; k <= radius; ++k) {{
    int at = (threadIdx.x + k) & 255;
    sum += tile[at] * {n};
  }}
  if (x < count)
    out[x] = sqrtf(sum);
}}

void launch_{n}(int count, const float *in, float *out) {{
  int blocks = (count + 255) / 256;
  stencil_{n}<<<blocks, 256>>>(2, count, in, out);
}}

"""


def _repeated(part, lines, first=0):
    """Every fifth function is annotated, and the edits are in the first."""
    annotation = '__attribute__((annotate("jit", 1)))'
    numbers = range(lines // part.count("\n"))
    return "".join(
        part.format(n=first + n, annotation="" if n % 5 else annotation, mark="" if n else MARK) for n in numbers
    )


def cpp(lines=300, first=0):
    return _HEADERS + TOP + _repeated(_FUNCTION, lines, first)


def cuda(lines=2000):
    return "#include <cuda_runtime.h>\n" + TOP + _repeated(_KERNEL, lines)


def same_line(_suffix, text, count):
    return text.replace(MARK, f"+ {count}")


def new_line(_suffix, text, count):
    return text.replace(MARK, "".join(f"\n    + {n}" for n in range(count)))


def new_function(suffix, text, count):
    kind = "__device__ int" if suffix == ".cu" else "int"
    return text.replace(TOP, TOP + "".join(f"{kind} added_{n}(int x) {{ return x + {n}; }}\n" for n in range(count)))


def new_variable(suffix, text, count):
    kind = {".cu": "__device__ int", ".cl": "constant int"}.get(suffix, "int")
    return text.replace(TOP, TOP + "".join(f"{kind} added_{n} = {n};\n" for n in range(count)))


EDITS = {
    "body, same line": same_line,
    "body, new line": new_line,
    "new function": new_function,
    "new variable": new_variable,
}
"""Each gives the text after `count` edits of its kind."""
