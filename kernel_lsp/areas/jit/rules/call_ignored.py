from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.targets import Form
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Severity


@rule("jit-call-ignored", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A `jit_arg`, `jit_array` or `jit_object` call stands in a `__device__` function.

    On the device only kernels reach the manifest, so the call builds and specializes nothing.

    ## Example

    ```cuda
    #include <proteus/JitInterface.h>

    __device__ int tiles(int size) {
      proteus::jit_arg(size);
      return size / 16;
    }
    __global__ void count(int *out, int size) { *out = tiles(size); }
    ```

    ## Instead

    ```cuda
    #include <proteus/JitInterface.h>

    __device__ int tiles(int size) { return size / 16; }
    __global__ void count(int *out, int size) {
      proteus::jit_arg(size);
      *out = tiles(size);
    }
    ```
    """
    for target, request in facts.requests(Form.CALL):
        is_on_host_too = any(other.side is Side.HOST for other in facts.instances_of(target))
        if target.side is Side.DEVICE and not (target.is_kernel or is_on_host_too):
            message = (
                f"{target.declaration.title} is no kernel, so this call specializes nothing. Move it to the kernel"
            )
            yield Problem(request.span, message)
