from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-async-copy", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Work-items pass different arguments to an asynchronous copy.

    The group makes one copy together, so all must pass the same. Otherwise the result is undefined, and most drivers
    use the arguments of one work-item.

    ## Example

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void stage(global float *data, local float *tile) {
        event_t done = async_work_group_copy(tile, data + get_global_id(0), 64, 0);
        wait_group_events(1, &done);
        data[get_global_id(0)] = tile[63 - get_local_id(0)];
    }
    ```

    ## Instead

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void stage(global float *data, local float *tile) {
        event_t done = async_work_group_copy(tile, data + get_group_id(0) * 64, 64, 0);
        wait_group_events(1, &done);
        data[get_global_id(0)] = tile[63 - get_local_id(0)];
    }
    ```
    """
    for witness, function, argument, other in facts.copies:
        yield witness.problem(
            f"{witness.thread} gives `{function}` another {argument} than {other} does. "
            "The group makes one copy, so all must pass the same"
        )
