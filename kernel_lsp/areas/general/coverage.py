"""Accounts for the kernels that the text declares and that no area saw."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from kernel_lsp.compilation.kernels import DeclaredKernel, declared_kernels
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.unchecked import Cause


def unseen_kernels(unit: Unit, seen: Sequence[Coverage], skipped: Sequence[Cause]) -> Iterator[Coverage]:
    """One with no reason is not compiled in this configuration, and may be in another."""
    if not (unit.language.is_gpu or unit.language.is_opencl):
        return
    lines = sorted(each.span.line for each in seen if each.span.path == unit.path)
    for kernel in declared_kernels(unit):
        first, last = (unit.source.position_of_byte(at).line for at in (kernel.start, kernel.end))
        if bisect_left(lines, first) < bisect_left(lines, last + 1) or _is_never_compiled(unit, kernel):
            continue
        reason = _reason(unit, kernel, skipped)
        yield Coverage(
            kernel.name, kernel.span, State.CHECKED if kernel.is_empty and not reason else State.NOT_CHECKED, reason
        )


def _is_never_compiled(unit: Unit, kernel: DeclaredKernel) -> bool:
    """As under `#if 0`, which is a way to write a comment."""
    conditions = conditionals_of(unit.written[unit.path]).at(kernel.name_start)
    return bool(conditions) and Macros((), ()).switches(conditions) is None


def _reason(unit: Unit, kernel: DeclaredKernel, skipped: Sequence[Cause]) -> str:
    if unit.unreadable:
        return unit.unreadable.message
    compiled = unit.ir(unit.sides[-1])
    cuts = (cut for cut in compiled.cuts if cut.range.path == unit.path)
    causes = [cut.cause for cut in cuts if cut.range.start < kernel.end and kernel.start < cut.range.end]
    causes += (cause for cause in skipped if cause.owner and cause.owner.touches(kernel.span))
    if causes or compiled.module:
        return causes[0].message if causes else ""
    return f"the file does not compile: {compiled.errors[0].message}"
