from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("launch-local-memory", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """An OpenCL kernel needs more local memory than the device is said to have.

    Its `local` variables count, and the sizes that a host gives to its `local` pointers. The limit is the setting
    `launch.local-memory`. OpenCL promises only 32 KiB, and a GPU seldom has more than 64.

    ## Example

    ```opencl
    kernel void cached(global float *v) {
        local float cache[256][256];
        if (get_local_id(0) == 0)
            cache[0][0] = v[0];
    }
    ```

    ## Instead

    ```opencl
    kernel void cached(global float *v) {
        local float cache[32][256];
        if (get_local_id(0) == 0)
            cache[0][0] = v[0];
    }
    ```
    """
    for kernel, span, size, limit in facts.local_memory:
        message = f"`{kernel.name}` needs {size:,} bytes of local memory, and `launch.local-memory` is {limit:,}"
        yield Problem(span, message, related=kernel.note if span != kernel.span else ())
