"""Reads the overviews of kernels from their IR."""

from collections.abc import Iterator
from contextlib import suppress

from kernel_lsp.areas.gain.advice import Advice, Verdict
from kernel_lsp.areas.gain.adviser import advise
from kernel_lsp.areas.jit.analysis import matcher_for, scan_of
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.areas.memory.kernels import kernels_of
from kernel_lsp.areas.overview.table import Overview
from kernel_lsp.areas.workitem.body import Body, body_of
from kernel_lsp.areas.workitem.program import Program, program_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.flatten import TooLarge
from kernel_lsp.flow.layout import Layout
from kernel_lsp.flow.shared_memory import is_shared_variable
from kernel_lsp.frontends.llvm_ir.native import InvalidModule
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause


def overviews(unit: Unit, at: Span | None = None) -> Iterator[Overview]:
    """Of the file's kernels, or of the one whose name is `at`. One that cannot be flattened has none."""
    has_device_code = not unit.language.is_c_family or unit.language.is_gpu
    if not has_device_code or (program := program_of(unit)) is None:
        return
    for span, symbols in kernels_of(unit).items():
        if span.path == unit.path and (at is None or span.touches(at)):
            with suppress(TooLarge, InvalidModule):
                yield _overview(body_of(program, symbols[0]), span, len(symbols))


def _overview(body: Body, span: Span, instances: int) -> Overview:
    program, function = body.program, body.original
    sizes = list(_shared_sizes(program, function.name))
    is_given = any("addrspace(3)" in each.type for each in function.signature.parameters)
    barriers = [body.span(call) for call, found in body.synchronizations.items() if found.waits]
    return Overview(
        program.title(function),
        span,
        instances,
        "Local memory" if program.is_opencl else "Shared memory",
        sum(sizes),
        is_given or 0 in sizes,
        tuple(dict.fromkeys(barriers)),
        _candidates(program, function.name, span),
    )


def _shared_sizes(program: Program, kernel: str) -> Iterator[int]:
    """0 for an array whose size the launch gives."""
    module, layout = program.module, Layout(program.module)
    for name in {name for each in program.calls.reached_from([kernel]) for name in module.functions[each].references}:
        if (
            name not in module.functions
            and (variable := module.variable(name))
            and is_shared_variable(module, variable)
        ):
            yield layout.shape(variable.type).size if variable.initializer else 0


def _candidates(program: Program, kernel: str, span: Span) -> tuple[Advice, ...] | None:
    unit = program.unit
    scan = scan_of(unit) if unit.language.is_c_family else None
    declaration = scan.function_at(span) if scan else None
    if declaration is None or declaration.jit_attributes or declaration.calls:
        return None
    layout = matcher_for(unit, program.module, [declaration]).layout_of(program.module.functions[kernel], declaration)
    outcome = next(advise(unit, program.module, [Target(declaration, layout, (), unit.sides[-1], kernel)]), None)
    if isinstance(outcome, Cause):
        return None
    return tuple(each for each in outcome[1].parameters if each.verdict is Verdict.GAINS) if outcome else ()
