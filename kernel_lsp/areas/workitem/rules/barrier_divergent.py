from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.areas.workitem.facts import Facts
from kernel_lsp.model.finding import Severity


@rule("workitem-barrier-divergent", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Only some work-items of a group reach a barrier, by their ids alone.

    All work-items of a group must reach the same barrier in the same turn of each loop; one in each arm of an `if`
    is wrong too. Otherwise the kernel hangs or reads stale data, depending on the device. The same holds for
    `work_group_*` functions, asynchronous copies and `wait_group_events`, and within a sub-group for
    `sub_group_barrier` and its collectives. Fences are free of it.

    In CUDA and HIP a thread may exit before a barrier, but not skip it and go on to another, or to shared memory. That
    holds for every spelling: `__syncthreads`, a cooperative group's `sync`, inline PTX, and a barrier in a library's
    function. No thread may exit before a grid's `sync`, nor before any barrier if the target is SPIR-V.

    A required size or launch bounds that make the condition the same for all clear it. The related locations lead from
    the id to the condition.

    ## Example

    ```opencl
    kernel void share(global int *data, local int *first) {
        if (get_local_id(0) == 0) {
            *first = data[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        data[get_global_id(0)] = *first;
    }
    ```

    ## Instead

    ```opencl
    kernel void share(global int *data, local int *first) {
        if (get_local_id(0) == 0)
            *first = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = *first;
    }
    ```

    If the size of the group makes the condition the same for all, say so:

    ```opencl
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void stage(global int *data, local int *tile) {
        for (int i = get_local_id(0); i < 256; i += 64) {
            tile[i] = data[i];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    ```
    """
    for found in facts.divergences:
        if found.is_certain:
            way_out = "Give all the same number of turns" if found.is_loop else "Move it to where all of them pass"
            effect = "The others go on to shared memory, and race" if found.races else "The kernel hangs or races"
            message = (
                f"only some {found.member}s of a {found.group} reach {found.subject}: {found.cause}. "
                f"{effect}. {way_out}"
            )
            yield Problem(found.span, message, related=found.related)
