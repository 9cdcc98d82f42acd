from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-out-of-bounds", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An index lies outside a local, shared or private array.

    The access lands in a neighbouring array, and no device reports it. Dynamic shared memory ends where its launch
    says. An index that depends on an argument is not judged, unless it is masked.

    It is a warning where a mask or a remainder of the input leaves more values than the array has cells.

    ## Example

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void shift(global float *data) {
        local float tile[64];
        int i = get_local_id(0);
        tile[i] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = tile[i + 1];
    }
    ```

    ## Instead

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void shift(global float *data) {
        local float tile[64];
        int i = get_local_id(0);
        tile[i] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = tile[min(i + 1, 63)];
    }
    ```
    """
    for witness, verb, cell, extent, is_masked in facts.overruns:
        if is_masked:
            message = f"the mask or remainder in this index lets it reach {cell}, but {extent}"
            yield witness.problem(f"{message}. Narrow it, or enlarge the array", is_mild=True, topic="bounds")
        else:
            message = f"{witness.thread} {verb} {cell} here, but {extent}"
            yield witness.problem(f"{message}. Guard the index, or enlarge the array", topic="bounds")
    for span, array, index, length in facts.fixed_overruns:
        yield Problem(span, f"`{array}[{index}]` lies outside `{array}`, which has {length} elements")
