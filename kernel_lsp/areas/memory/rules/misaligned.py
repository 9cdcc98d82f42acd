from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-misaligned", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """An array is accessed through a cast to a type that needs more alignment than the array has.

    The kernel works for as long as the array happens to lie well. Once it does not, a GPU stops with a misaligned
    address. It is only advice for a shared array that the sizes of the other shared arrays keep aligned today.

    ## Example

    ```cuda
    __global__ void pick(const int4 *in, short *out, int which) {
        short parts[8];
        *(int4 *)parts = in[threadIdx.x];
        out[threadIdx.x] = parts[which & 7];
    }
    ```

    ## Instead

    ```cuda
    __global__ void pick(const int4 *in, short *out, int which) {
        alignas(16) short parts[8];
        *(int4 *)parts = in[threadIdx.x];
        out[threadIdx.x] = parts[which & 7];
    }
    ```
    """
    for span, array, needed, declared, is_likely_aligned in facts.wide_accesses:
        attribute = f"__attribute__((aligned({needed})))" if facts.is_opencl else f"alignas({needed})"
        message = (
            f"this access needs an alignment of {needed} bytes, and `{array}` is only sure to have {declared}. "
            f"Declare it with `{attribute}`"
        )
        yield Problem(span, message, severity=Severity.INFO if is_likely_aligned else None, fault=("misaligned", span))
