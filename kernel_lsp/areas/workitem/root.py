"""The check of one root: a kernel, or a function that no code of the user's calls.

It reads only what the root reaches, changes nothing, and returns plain data. So a result can be kept for as long as
those functions stay the same, and one huge kernel costs the others nothing.
"""

from typing import NamedTuple

from kernel_lsp.areas.builtin.program import is_opencl_kernel
from kernel_lsp.areas.workitem.barriers import judge_barriers
from kernel_lsp.areas.workitem.body import Body, body_of
from kernel_lsp.areas.workitem.facts import Divergence, Kernel, Region
from kernel_lsp.areas.workitem.handler import Traits, choose
from kernel_lsp.areas.workitem.loop_exits import loop_exits
from kernel_lsp.areas.workitem.program import Program
from kernel_lsp.areas.workitem.regions import barriers_of, regions_of, saved_by
from kernel_lsp.flow.flatten import LARGEST_SIZE, TooLarge
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.frontends.llvm_ir.native import InvalidModule
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.unchecked import Cause

_MOST_LAUNCHES = 4


class RootResult(NamedTuple):
    divergences: tuple[Divergence, ...] = ()
    skipped: tuple[Cause, ...] = ()
    kernel: Kernel | None = None
    """How PoCL runs it, if it is an OpenCL kernel. Its certainty is for the caller to lower."""


def check_root(program: Program, name: str) -> RootResult:
    """`name` is the symbol of any defined function. One that reaches no barrier costs next to nothing."""
    function = program.module.functions[name]
    if not program.synchronizing_from(name):
        return RootResult(kernel=_kernel(program, function, None))
    try:
        body = body_of(program, name)
    except TooLarge:
        reason = f"with its calls inlined, it is larger than the limit of {LARGEST_SIZE // 1_000_000} MB of IR"
        return RootResult(skipped=(program.not_checked(function, reason),))
    except InvalidModule as error:
        return RootResult(skipped=(program.not_checked(function, f"LLVM rejects it: {error}"),))
    kernel = _kernel(program, function, body)
    found = list(judge_barriers(body))
    divergences = tuple(each for each in found if isinstance(each, Divergence))
    if divergences and program.is_kernel(function):
        divergences = _as_launched(program, function, divergences)
    return RootResult(divergences, tuple(each for each in found if isinstance(each, Cause)), kernel)


def _launches(program: Program, function: Function) -> list[tuple[tuple[int, ...], dict[str, int]]]:
    """Each launch's size and constant arguments. Few kernels need them, hence the late import."""
    from kernel_lsp.areas.launch.known_sizes import constants_of, only_launches

    launches = only_launches(program.unit, function.name, program.name_span(function))
    found = ((each.block, constants_of(function, each)) for each in launches if each.block)
    return list({repr(each): each for each in found}.values())


def _as_launched(program: Program, function: Function, divergences: tuple[Divergence, ...]) -> tuple[Divergence, ...]:
    """The divergences that remain with the sizes and arguments of the kernel's known launches."""
    launches = _launches(program, function)
    if len(launches) > _MOST_LAUNCHES:
        launches = [(size, {}) for size in {size for size, _ in launches}]
    if not 0 < len(launches) <= _MOST_LAUNCHES:
        return divergences
    left = {each.span for launch in launches for each in judge_barriers(Body(program, function.name, *launch))}
    return tuple(each for each in divergences if each.span in left)


def _launched_size(program: Program, function: Function) -> tuple[int, ...] | None:
    sizes = {size for size, _ in _launches(program, function)}
    return sizes.pop() if len(sizes) == 1 else None


def _kernel(program: Program, function: Function, body: Body | None) -> Kernel | None:
    if not (program.is_opencl and is_opencl_kernel(program.module, function)):
        return None
    barriers = barriers_of(body) if body else {}
    required = program.sizes(function, "reqd_work_group_size")
    choice = choose(
        program.unit.settings,
        Traits(
            required,
            bool(barriers),
            lambda: loop_exits(body) if body else (),
            lambda: _launched_size(program, function),
        ),
    )
    regions = regions_of(body, barriers) if body else (Region(None, (None,)),)
    saved = saved_by(body, barriers) if body and barriers else ()
    return Kernel(program.title(function), program.name_span(function), choice, regions, saved, Certainty.EXACT)
