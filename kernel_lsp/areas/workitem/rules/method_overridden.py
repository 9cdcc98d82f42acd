from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.areas.workitem.facts import Facts
from kernel_lsp.areas.workitem.handler import Request
from kernel_lsp.model.finding import Severity


@rule("workitem-method-overridden", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """PoCL will run a kernel with another handler than the one that `pocl.method` asks for.

    PoCL 7.1 overrides `POCL_WORK_GROUP_METHOD` in silence. LOOPS gives way to CBS if an outermost loop holds a barrier
    and has more than one way out, and CBS gives way to LOOPS if the kernel has no barrier.

    ## Example

    ```toml
    pocl.method = "loops"
    ```

    ```opencl
    kernel void relax(global int *data, constant int *stop, int rounds) {
        for (int round = 0; round < rounds; round++) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (stop[round])
                break;
            data[get_global_id(0)] += round;
        }
    }
    ```

    ## Instead

    ```toml
    pocl.method = "loops"
    ```

    ```opencl
    kernel void relax(global int *data, constant int *stop, int rounds) {
        for (int round = 0; round < rounds; round++) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (stop[round])
                rounds = 0;
            else
                data[get_global_id(0)] += round;
        }
    }
    ```
    """
    for kernel in facts.kernels:
        choice = kernel.choice
        if choice.request is Request.OVERRIDDEN:
            message = (
                f"PoCL {choice.version} runs `{kernel.name}` with {choice.handler}, although the method is "
                f"`{choice.method}`: {choice.reason}. {choice.change.removesuffix('.')}"
            )
            yield Problem(kernel.span, message, related=choice.forced_by)
