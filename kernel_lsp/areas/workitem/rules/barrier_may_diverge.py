from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.areas.workitem.facts import Facts
from kernel_lsp.model.finding import Severity


@rule("workitem-barrier-may-diverge", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """Whether all work-items of a group reach a barrier depends on the launch or on the data.

    The condition differs between work-items, and also depends on an argument, a size or memory. The example is right
    only if `n` is a multiple of the group's size, which the kernel cannot show. If the host guarantees it, write
    `// kernel-lsp: ignore[workitem-barrier-may-diverge]` on the barrier's line.

    Conditions on group ids, sizes and arguments alone are the same for the whole group, and so is a value that all
    load from one address. CUDA and HIP allow the early return.

    The rule also reports CUDA and HIP in which whole warps take each arm of a branch, with as many barriers in each.
    Today's GPUs count arrivals, so that runs, but the guides forbid it. Named barriers, which exist for that purpose,
    are not reported.

    ## Example

    ```opencl
    kernel void smooth(global int *data, local int *tile, int n) {
        int id = get_global_id(0);
        if (id >= n)
            return;
        tile[get_local_id(0)] = data[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[id] -= tile[0];
    }
    ```

    ## Instead

    ```opencl
    kernel void smooth(global int *data, local int *tile, int n) {
        int id = get_global_id(0);
        tile[get_local_id(0)] = id < n ? data[id] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < n)
            data[id] -= tile[0];
    }
    ```
    """
    for found in facts.divergences:
        if found.is_balanced:
            message = (
                f"only part of a {found.group} reaches {found.subject}, and the rest waits at another: {found.cause}. "
                "Each arm has as many barriers, so today's GPUs run it, but nothing promises that. "
                "Move the barrier out of the arms"
            )
            yield Problem(found.span, message, related=found.related)
        elif not found.is_certain:
            way_out = "Give all the same number of turns" if found.is_loop else "Let all of them pass it"
            effect = "The others go on to shared memory, and race" if found.races else "The kernel then hangs or races"
            message = (
                f"for some launches, only part of a {found.group} reaches {found.subject}: {found.cause}. "
                f"{effect}. {way_out}, and guard only the work"
            )
            yield Problem(found.span, message, related=found.related)
