from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-late-widening", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """An index is multiplied in 32 bits, and only then stored in 64.

    The variable's type says that large indexes are expected, but the product has wrapped around before it gets there.

    ## Example

    ```cuda
    __global__ void clear(char *data, size_t size) {
        size_t at = blockIdx.x * blockDim.x + threadIdx.x;
        if (at < size)
            data[at] = 0;
    }
    ```

    ## Instead

    ```cuda
    __global__ void clear(char *data, size_t size) {
        size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
        if (at < size)
            data[at] = 0;
    }
    ```
    """
    for span in facts.late_widenings:
        message = (
            "this index is multiplied in 32 bits, so it can overflow before it is stored in 64. Widen a factor first"
        )
        yield Problem(span, message, fault=("late-widening", span))
