from collections.abc import Iterator
from math import prod

from kernel_lsp.areas.launch.facts import Dispatch, Facts, Vendor
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_AXES = "xyz"
_MOST_THREADS = 1024
_CUDA_BLOCK = (1024, 1024, 64)
_CUDA_GRID = ((1 << 31) - 1, 65_535, 65_535)


@rule("launch-size", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A launch has a size that the runtime refuses.

    `<<<…>>>` returns nothing, so the kernel fails to run in silence.

    | | Limits |
    |---|---|
    | CUDA | 1,024 threads in a block, and 64 along z. Fewer than 2³¹ blocks along x, and 65,535 along y and z |
    | HIP | 1,024 threads in a block. Fewer than 2³² threads along each axis of the grid |
    | Both | No size of 0, and no more threads than `__launch_bounds__` |
    | OpenCL | The local size is that of `reqd_work_group_size`. Before OpenCL 2.0, it divides the global size |

    ## Example

    ```cuda
    __global__ void clear(float *v) { v[threadIdx.x] = 0; }
    void run(float *v) { clear<<<dim3(1, 100000), 32>>>(v); }
    ```

    ## Instead

    ```cuda
    __global__ void clear(float *v) { v[threadIdx.x] = 0; }
    void run(float *v) { clear<<<100000, 32>>>(v); }
    ```
    """
    for launch in facts.dispatches:
        faults = _in_opencl(launch) if launch.vendor is Vendor.OPENCL else _on_a_gpu(launch)
        if fault := next(faults, None):
            yield Problem(launch.span, f"`{launch.kernel.name}` is launched with {fault}", related=launch.kernel.note)


def _in_opencl(launch: Dispatch) -> Iterator[str]:
    required, block = launch.kernel.required_size, launch.block
    if required and block == ():
        yield f"no local size, but requires {' by '.join(map(str, required))}"
    for axis, given, wanted in zip(_AXES, (*block, 1, 1) if block else (), required or (), strict=False):
        if given not in (None, wanted):
            yield f"a local size of {given} along {axis}, but requires {wanted}"
    for axis, given, total in zip(_AXES, block or (), launch.grid or (), strict=False):
        if given and total and total % given:
            yield f"a local size of {given} along {axis}, which does not divide the global size of {total:,}"


def _on_a_gpu(launch: Dispatch) -> Iterator[str]:
    block, grid, bound = launch.block or (), launch.grid or (), launch.kernel.most_threads
    threads = prod(each or 1 for each in block)
    if 0 in (*block, *grid):
        yield f"an empty {'block' if 0 in block else 'grid'}"
    if threads > _MOST_THREADS:
        yield f"{threads:,} threads in a block, and the limit is {_MOST_THREADS:,}"
    if bound and threads > bound:
        yield f"{threads:,} threads in a block, and its launch bounds allow {bound}"
    if launch.vendor is Vendor.HIP:
        for axis, blocks, extent in zip(_AXES, grid, (*block, 1, 1, 1), strict=False):
            if (total := (blocks or 1) * (extent or 1)) >= 1 << 32:
                yield f"{total:,} threads along {axis}, and HIP's limit is {(1 << 32) - 1:,}"
        return
    for what, extents, limits in (("threads", block, _CUDA_BLOCK), ("blocks", grid, _CUDA_GRID)):
        for axis, extent, limit in zip(_AXES, extents, limits, strict=False):
            if extent and extent > limit:
                yield f"{extent:,} {what} along {axis}, and CUDA's limit is {limit:,}"
