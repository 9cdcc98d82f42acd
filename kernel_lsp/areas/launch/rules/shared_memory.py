import re
from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import WITHOUT_OPT_IN, Dispatch, Facts, Vendor
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_KIB = {"sm_70": 96, "sm_75": 64, "sm_80": 163, "sm_87": 163, "sm_86": 99, "sm_89": 99, "sm_120": 99}
_KIB |= {"sm_90": 227, "sm_100": 227, "gfx950": 160, "gfx1250": 320, "gfx1251": 320}
# As LLVM 22 has them.
_WITH_64_KIB = re.compile(r"gfx(?:[78]\d\d|9[04]\w|1[01]\d\d|120\d)")
_LARGEST_KIB = {Vendor.CUDA: 227, Vendor.HIP: 320}


@rule("launch-shared-memory", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A launch asks for more shared memory than a block can have.

    The kernel's own arrays count too. CUDA gives 48 KiB, unless `cudaFuncSetAttribute` raises the kernel's
    `cudaFuncAttributeMaxDynamicSharedMemorySize`. Any such call in the project is taken to do so, and then the limit is
    that of the GPU that the build names. Too little shared memory is a `memory-out-of-bounds`.

    ## Example

    ```cuda
    __global__ void clear(float *v) { v[threadIdx.x] = 0; }
    void run(float *v) { clear<<<1, 32, 64 * 1024>>>(v); }
    ```

    ## Instead

    ```cuda
    __global__ void clear(float *v) { v[threadIdx.x] = 0; }
    void run(float *v) { clear<<<1, 32, 48 * 1024>>>(v); }
    ```
    """
    for launch in facts.dispatches:
        kernel, (limit, reason) = launch.kernel, _limit(launch)
        if launch.vendor is not Vendor.OPENCL and (size := kernel.static_bytes + (launch.dynamic_bytes or 0)) > limit:
            message = f"`{kernel.name}` is launched with {size:,} bytes of shared memory, and {limit:,} is the limit"
            yield Problem(launch.span, f"{message} {reason}", related=kernel.note)


def _limit(launch: Dispatch) -> tuple[int, str]:
    if launch.vendor is Vendor.CUDA and launch.kernel.static_bytes > WITHOUT_OPT_IN:
        return WITHOUT_OPT_IN, "for arrays of a fixed size"
    if launch.vendor is Vendor.CUDA and not launch.may_opt_in:
        return WITHOUT_OPT_IN, "unless the kernel's maximum of dynamic shared memory is raised"
    name = (launch.architecture or "").partition(":")[0]
    if known := 64 if _WITH_64_KIB.fullmatch(name) else _KIB.get(name) or _KIB.get(name.rstrip("af")):
        return known * 1024, f"on {name}"
    return _LARGEST_KIB.get(launch.vendor, 0) * 1024, "on the largest GPUs"
