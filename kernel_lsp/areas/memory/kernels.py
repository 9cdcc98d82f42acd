"""Which kernels of a file can be run. This much is known without NumPy."""

from kernel_lsp.areas.builtin.program import BODY_PREFIX
from kernel_lsp.areas.workitem.program import program_of, reaching_cut_bodies
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.model.span import Span


def kernels_of(unit: Unit) -> dict[Span, list[str]]:
    """The symbols of each kernel's instances, by the place of its name. One that lacks a part is left out."""
    if (program := program_of(unit)) is None:
        return {}
    found: dict[Span, list[str]] = {}
    broken = reaching_cut_bodies(program)
    for name, function in program.module.functions.items():
        is_whole = function.is_definition and not name.startswith(BODY_PREFIX) and name not in broken
        if is_whole and program.is_kernel(function) and program.is_own(function) and program.is_subject(function):
            found.setdefault(program.name_span(function), []).append(name)
    return {span: names for span, names in found.items() if unit.context.is_in_focus(span)}
