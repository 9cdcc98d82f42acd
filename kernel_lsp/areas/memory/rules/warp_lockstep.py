from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts, line_of
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-warp-lockstep", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Threads of one warp race, unless the warp runs in lockstep.

    NVIDIA's GPUs have not promised that since Volta, and OpenCL never did. `volatile` does not help. Part the read
    from the write with `__syncwarp` or a sub-group's barrier, or exchange the values with shuffles.

    It is a warning in HIP, since AMD's wavefronts do run in lockstep and only the compiler may reorder the accesses.

    ## Example

    ```cuda
    __global__ void rotate(float *data) {
        __shared__ volatile float ring[32];
        ring[threadIdx.x] = data[threadIdx.x];
        data[threadIdx.x] = ring[(threadIdx.x + 1) % 32];
    }

    void run(float *data) { rotate<<<1, 32>>>(data); }
    ```

    ## Instead

    ```cuda
    __global__ void rotate(float *data) {
        __shared__ float ring[32];
        ring[threadIdx.x] = data[threadIdx.x];
        __syncwarp();
        data[threadIdx.x] = ring[(threadIdx.x + 1) % 32];
    }

    void run(float *data) { rotate<<<1, 32>>>(data); }
    ```
    """
    for race in facts.races:
        if race.is_in_a_warp:
            way_out = "Part them with " + ("a barrier" if facts.is_opencl else "`__syncwarp`")
            if race.fence:
                way_out = f"Add `CLK_LOCAL_MEM_FENCE` to the barrier {race.witness.where(race.fence)}"
            elif race.barrier_after and race.fixes:
                way_out = f"Put a barrier after {line_of(race.barrier_after, race.witness.span)}"
            doubt = "and the compiler keeps their order" if facts.has_lockstep else "which nothing promises"
            message = f"{race.collision}. That works only if a warp runs in lockstep, {doubt}. {way_out}"
            yield race.witness.problem(message, race.other, fixes=race.fixes, is_mild=facts.has_lockstep)
