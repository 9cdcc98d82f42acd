from collections.abc import Iterator

from kernel_lsp.areas.builtin.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("builtin-unresolved", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A function is called that nothing supplies.

    It is a misspelt built-in, one of a later version of OpenCL C, or a function that is declared and that no kernel
    file of the project, or string of its host, defines. With `builtins.libraries` set, it may also be a built-in that
    those libraries lack, or one that needs something that they lack; the error then stands on the module's own call.

    What drivers supply is never unresolved: work-item queries, barriers, `printf`, intrinsics and vendors' functions.
    In IR, a declaration whose name is no built-in's may be linked later, and is left alone.

    ## Example

    ```opencl
    kernel void lengths(global const float4 *points, global float *out) {
        out[get_global_id(0)] = fast_lenght(points[get_global_id(0)]);
    }
    ```

    ## Instead

    ```opencl
    kernel void lengths(global const float4 *points, global float *out) {
        out[get_global_id(0)] = fast_length(points[get_global_id(0)]);
    }
    ```
    """
    yield from facts.unresolved
