from collections.abc import Iterator

from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("memory-narrow-ballot", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A ballot of 64 lanes is kept in 32 bits.

    AMD's data-centre GPUs have 64 lanes in a wavefront, so code that was ported from CUDA loses half of the votes.
    The target is `--offload-arch`, and `gfx90a` by default.

    ## Example

    ```hip
    __global__ void count(const int *flags, int *total) {
        unsigned votes = __ballot(flags[threadIdx.x]);
        if (threadIdx.x == 0)
            *total = __popc(votes);
    }
    ```

    ## Instead

    ```hip
    __global__ void count(const int *flags, int *total) {
        unsigned long long votes = __ballot(flags[threadIdx.x]);
        if (threadIdx.x == 0)
            *total = __popcll(votes);
    }
    ```
    """
    for span in facts.narrow_ballots:
        yield Problem(
            span,
            "this mask of 64 lanes is cut to 32 bits, so lanes 32 to 63 are lost. "
            "Keep it in an `unsigned long long`, and use `__popcll` and `__ffsll`",
        )
