from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.program import is_lambda_call, is_wrapper_call
from kernel_lsp.areas.jit.sites import JIT
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Severity
from kernel_lsp.project.proteus import LambdaApi


@rule("jit-not-a-kernel", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """In device code, something other than a kernel or a lambda is annotated.

    The pass aborts on any tool's `annotate` on an emitted `__device__` or `__host__ __device__` function, and on a
    device variable. Since the lambda redesign (`c4627911`), only on an annotation with `jit` in its name.

    ## Example

    ```cuda
    __attribute__((annotate("jit", 1)))
    __device__ int tiles(int size) { return size / 16; }

    __global__ void count(int *out, int size) { *out = tiles(size); }
    ```

    ## Instead

    ```cuda
    __device__ int tiles(int size) { return size / 16; }

    __attribute__((annotate("jit", 2)))
    __global__ void count(int *out, int size) { *out = tiles(size); }
    ```
    """
    for row in facts.annotated:
        if row.side is not Side.DEVICE or row.is_kernel or is_lambda_call(row.symbol):
            continue
        if facts.api is LambdaApi.WRAPPED and (JIT not in row.annotation or is_wrapper_call(row.symbol)):
            continue
        what = "a device variable" if row.is_variable else "compiled for the device, and is no kernel"
        advice = "Annotate the kernel that uses it" if row.annotation == JIT else "That holds for any tool's `annotate`"
        yield Problem(row.span, f"`{row.name}` is {what}: Proteus's pass aborts. {advice}")
