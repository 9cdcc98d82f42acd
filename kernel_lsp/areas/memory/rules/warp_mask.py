from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("memory-warp-mask", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """The lanes that come to a shuffle, a vote or `__syncwarp` are not those that it needs.

    Each caller must be in its own mask. Each lane in the mask must come too, or exit: one that waits at
    `__syncthreads` meanwhile never does, and the kernel may hang. A shuffle gives garbage from a lane that takes no
    part, or that a ragged last warp lacks; that is a warning if the value is used, since shipped code relies on what
    GPUs give.

    ## Example

    ```cuda
    __global__ void vote(int *flags) {
        int mine = flags[threadIdx.x];
        if (threadIdx.x < 16)
            mine = __all_sync(0xffffffff, mine);
        __syncthreads();
        flags[threadIdx.x] = mine;
    }

    void run(int *flags) { vote<<<1, 64>>>(flags); }
    ```

    ## Instead

    ```cuda
    __global__ void vote(int *flags) {
        int mine = flags[threadIdx.x];
        if (threadIdx.x < 16)
            mine = __all_sync(0xffff, mine);
        __syncthreads();
        flags[threadIdx.x] = mine;
    }

    void run(int *flags) { vote<<<1, 64>>>(flags); }
    ```
    """
    for witness, function, mask, absent, later, is_missing in facts.masks:
        if later is None:
            message = f"{witness.thread} calls `{function}` with the mask {mask:#x}, which lacks its own lane"
            yield witness.problem(f"{message}. The result is undefined. Name each lane that calls it", topic="mask")
        elif mask is None:
            why = "its warp lacks" if is_missing else "takes no part"
            way_out = "Launch whole warps, or drop that value" if is_missing else "Let it take part, or drop that value"
            message = (
                f"`{function}` gives {witness.thread} the value of {absent}, which {why}, and that garbage is used"
            )
            use = Related(later, "the value is used here")
            yield witness.problem(f"{message} {witness.where(later)}. {way_out}", use, is_mild=True, topic="mask")
        else:
            message = (
                f"the mask {mask:#x} of `{function}` names {absent}, which does not come here but waits at the barrier "
                f"{witness.where(later)}. The kernel may hang. Name only the lanes that come, or let all of them come"
            )
            yield witness.problem(message, Related(later, f"{absent} waits here"), topic="mask")
