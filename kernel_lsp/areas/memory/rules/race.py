from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts, Race, line_of
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("memory-race", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Two threads of a group touch one cell with no barrier between, and one of them writes.

    Which comes first depends on the device and on its load, so the kernel may pass every test. The finding names the
    two threads. It covers local and shared memory, and global memory where threads plainly collide, as in a bare `+=`
    on one cell. In OpenCL a barrier orders local memory only with `CLK_LOCAL_MEM_FENCE`. Atomic updates do not race
    with each other, nor do stores of one value.

    It is a warning if it rests on a size, an argument or data that the check chose. The fix is offered where all
    threads pass the new barrier and no race is left.

    ## Example

    ```cuda
    __global__ void reverse(float *data) {
        __shared__ float tile[64];
        tile[threadIdx.x] = data[threadIdx.x];
        data[threadIdx.x] = tile[63 - threadIdx.x];
    }

    void run(float *data) { reverse<<<1, 64>>>(data); }
    ```

    ## Instead

    ```cuda
    __global__ void reverse(float *data) {
        __shared__ float tile[64];
        tile[threadIdx.x] = data[threadIdx.x];
        __syncthreads();
        data[threadIdx.x] = tile[63 - threadIdx.x];
    }

    void run(float *data) { reverse<<<1, 64>>>(data); }
    ```
    """
    for race in facts.races:
        witness = race.witness
        if race.cells > 1:
            yield witness.problem(
                f"more {witness.member}s update {race.cell} here than the {race.cells} cells that the index can reach, "
                "so some collide. Use an atomic function"
            )
        elif not race.is_in_a_warp:
            fence = (Related(race.fence, "this barrier does not order local memory"),) if race.fence else ()
            yield witness.problem(
                f"{race.collision}. {_way_out(race)}", race.other, *fence, fixes=race.fixes, topic=race.barrier_after
            )


def _way_out(race: Race) -> str:
    witness = race.witness
    if race.is_one_step:
        return f"Use an atomic function, or let one {witness.member} write each cell"
    if race.fence:
        return f"The barrier {witness.where(race.fence)} does not order local memory: add `CLK_LOCAL_MEM_FENCE`"
    barrier = f"a barrier that all {witness.member}s reach between them"
    if race.barrier_after:
        barrier = f"a barrier after {line_of(race.barrier_after, witness.span)}"
    return f"Give each its own cell, or put {barrier}" if race.verb == race.other_verb else f"Put {barrier}"
