"""What a compiled file shows by itself: its kernels' local memory, and its CUDA and HIP launches."""

import re
from collections.abc import Iterator

from kernel_lsp.areas import memory
from kernel_lsp.areas.area import FunctionFacts
from kernel_lsp.areas.launch.compiled_launches import kernel_key, launches_in
from kernel_lsp.areas.launch.facts import WITHOUT_OPT_IN, Dispatch, Facts, Kernel, LocalMemory, Vendor
from kernel_lsp.areas.launch.signatures import compiled_kernels
from kernel_lsp.areas.launch.written_launches import WrittenLaunch, means, written_launches
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.model.launch import Launch
from kernel_lsp.model.text import encode
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import SPIRV

_OPT_INS = ("MaxDynamicSharedMemorySize", "MAX_DYNAMIC_SHARED_SIZE_BYTES")


def facts_of_kernels(unit: Unit) -> Iterator[FunctionFacts[Facts]]:
    return _local_memory(unit) if unit.language.is_opencl else _launches(unit)


def _local_memory(unit: Unit) -> Iterator[FunctionFacts[Facts]]:
    limit = unit.settings.launch_local_memory
    # One host file may pass a size in several values, each for another program.
    is_certain = not any(re.fullmatch(r"-D\w+=\(?[1-9]\d+.*", flag) for flag in unit.context.flags)
    for kernel in compiled_kernels(unit) if is_certain else ():
        size = kernel.static_bytes + _from_hosts(unit, kernel, limit)
        if size > limit and unit.is_subject(kernel.span.path):
            yield FunctionFacts(kernel.span, Facts(local_memory=[LocalMemory(kernel, kernel.span, size, limit)]))


def _from_hosts(unit: Unit, kernel: Kernel, limit: int) -> int:
    """The most that a launch adds to the kernel's own arrays. What is too much by itself is told in the host."""
    if not (kernel.static_bytes and any(each.kind is Kind.LOCAL for each in kernel.parameters or ())):
        return 0
    from kernel_lsp.areas.launch.known_sizes import launches_of

    sizes = (sum(each.local_bytes.values()) for each in launches_of(unit, kernel.symbol, kernel.span))
    return max((each for each in sizes if each <= limit), default=0)


def _launches(unit: Unit) -> Iterator[FunctionFacts[Facts]]:
    # Launches cost a compile of the host's side, so in an editor they wait with the memory check, which needs them too.
    if unit.snapshot.postpones_runs and memory.AREA.kernels_to_run(unit):
        return
    if (architecture := unit.snapshot.command.gpu_arch) == SPIRV:
        return
    vendor = Vendor.HIP if unit.language is Language.HIP else Vendor.CUDA
    for kernel, launch in _with_kernels(unit):
        may_opt_in = kernel.static_bytes + (launch.shared_bytes or 0) > WITHOUT_OPT_IN and _has_an_opt_in(unit)
        sizes = launch.block, launch.grid, launch.shared_bytes
        dispatch = Dispatch(kernel, launch.span, vendor, *sizes, may_opt_in, architecture)
        yield FunctionFacts(kernel.span if kernel.span.path == unit.path else launch.span, Facts(dispatches=[dispatch]))


def _with_kernels(unit: Unit) -> Iterator[tuple[Kernel, Launch | WrittenLaunch]]:
    """A kernel that is only declared here, or is not told apart from others, has the limits of all kernels."""
    for launch in launches_in(unit):
        kernels = (each for each in compiled_kernels(unit) if kernel_key(each.symbol) == launch.kernel)
        yield next(kernels, Kernel(launch.kernel.partition("(")[0].removeprefix("void "), launch.span, None)), launch
    for written in written_launches(unit):
        kernels = (each for each in compiled_kernels(unit) if means(unit, written, each.symbol))
        yield next(kernels, Kernel(written.name, written.span, None)), written


@stage
def _has_an_opt_in(unit: Unit) -> bool:
    """It may stand in any file, and a helper may be handed the kernel, so any one counts."""
    near = neighbours_of(unit)
    texts = [*unit.written.values(), *(near.data(path) for word in _OPT_INS for path in near.all_mentioning(word))]
    return any(encode(word) in code_of(text) for text in texts for word in _OPT_INS)
