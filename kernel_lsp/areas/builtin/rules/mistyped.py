from collections.abc import Iterator

from kernel_lsp.areas.builtin.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("builtin-mistyped", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A built-in is called with types that none of its overloads has.

    The message lists the nearest overloads. In IR, the mangled name must be one that the standard or a library has,
    and the call's type must be the definition's: `llvm-link` accepts another in silence, and the call is undefined.

    ## Example

    ```opencl
    kernel void tally(global const float *weights, global float *total) {
        atomic_add(total, weights[get_global_id(0)]);
    }
    ```

    ```llvm
    target triple = "spir64"

    define spir_func double @root(float %x) {
      %root = call spir_func double @_Z4sqrtf(float %x)
      ret double %root
    }

    declare spir_func double @_Z4sqrtf(float)
    ```

    ## Instead

    ```opencl
    kernel void tally(global const float *weights, global int *thousandths) {
        atomic_add(thousandths, convert_int_rte(1000 * weights[get_global_id(0)]));
    }
    ```
    """
    yield from facts.mistyped
