from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("memory-unwritten", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A value from local or shared memory is used, though nothing wrote it.

    Such memory starts with whatever an earlier group left there. A value counts as used once it reaches global memory,
    a condition or an address. One that is read and then dropped is no fault.

    ## Example

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void delta(global float *data) {
        local float tile[65];
        int i = get_local_id(0);
        tile[i + 1] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = tile[i + 1] - tile[i];
    }
    ```

    ## Instead

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void delta(global float *data) {
        local float tile[65];
        int i = get_local_id(0);
        tile[i + 1] = data[i];
        if (i == 0)
            tile[0] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = tile[i + 1] - tile[i];
    }
    ```
    """
    for witness, cell, use in facts.garbage:
        message = f"{witness.thread} reads {cell} here, which nothing has written, and the value is used"
        yield witness.problem(
            f"{message} {witness.where(use)}. Set it first", Related(use, "the value is used here"), topic="unwritten"
        )
