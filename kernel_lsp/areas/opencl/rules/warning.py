from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("opencl-warning", Severity.WARNING)
def check(warnings: tuple[Problem, ...]) -> Iterator[Problem]:
    """The compiler warns about this OpenCL code.

    These are clang's default warnings, and those that `-W` flags ask for, such as `-Wall`. Each message ends with
    clang's name for it, and `-Wno-NAME` switches that one off. A file with an error or a guessed macro gets none.
    Warnings about pragmas and attributes that clang does not know are left out, since a driver may know them.

    ## Example

    ```opencl
    kernel void fill(global float4 *out) {
        *out = (1, 2, 3, 4);
    }
    ```

    ## Instead

    ```opencl
    kernel void fill(global float4 *out) {
        *out = (float4)(1, 2, 3, 4);
    }
    ```
    """
    yield from warnings
