"""Puts the facts and the table of one module together."""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.decoration import origin, tabulate
from kernel_lsp.areas.decoration.consumers import consumer_of
from kernel_lsp.areas.decoration.direct import direct_call
from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.flow import follow
from kernel_lsp.areas.decoration.from_llvm import LlvmProgram
from kernel_lsp.areas.decoration.program import Program
from kernel_lsp.areas.decoration.sycl import unlowered_properties
from kernel_lsp.areas.decoration.table import DecorationTable
from kernel_lsp.areas.garbage_collection import without_collection
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.frontends.spirv.model import Module
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span

if TYPE_CHECKING:
    from kernel_lsp.areas.decoration.from_spirv import SpirvProgram


@without_collection()
def analyze(unit: Unit) -> Analysis[Facts] | None:
    program = _program(unit)
    if program is None:
        return None
    platform = unit.settings.intel_platform
    facts = Facts(program, platform, follow(program), lambda location: _source_span(unit, location))
    for site in program.builtin_calls():
        consumer = consumer_of(site.instruction)
        if consumer and consumer.shape:
            facts.blocks.append((site, consumer))
        elif call := direct_call(site, platform):
            facts.direct.append(call)
    is_broken = spirv_of(unit).errors if unit.language.is_spirv else unit.loaded.error
    table = DecorationTable(
        unit.path,
        platform,
        Certainty.RECOVERED if is_broken else Certainty.EXACT,
        tabulate.access_rows(facts),
        tabulate.direct_rows(facts),
        tabulate.host_rows(facts),
        tabulate.hover_rows(facts),
        unit.snapshot.data if unit.state.interactive and not program.is_binary else b"",
        unit.language.is_spirv,
    )
    shown = table if table.text or table.accesses or table.inspect() else None
    if unit.language.is_spirv:
        module = spirv_of(unit)
        return Analysis(facts, shown, tuple(module.gaps), tuple(module.errors), _entry_points(module))
    cause = unit.module and unlowered_properties(unit, unit.module)
    return Analysis(facts, shown, (cause,) if cause else ())


@stage
def spirv_of(unit: Unit) -> Module:
    from kernel_lsp.frontends.spirv.assembly import read_assembly
    from kernel_lsp.frontends.spirv.binary import read_binary

    return (read_binary if unit.language.is_binary else read_assembly)(unit.source)


@stage
def spirv_program(unit: Unit) -> "SpirvProgram":
    from kernel_lsp.areas.decoration.from_spirv import SpirvProgram

    return SpirvProgram(spirv_of(unit))


def _program(unit: Unit) -> Program | None:
    if unit.language.is_spirv:
        return spirv_program(unit)
    return LlvmProgram(unit.module) if unit.module else None


def _entry_points(module: Module) -> tuple[Coverage, ...]:
    causes = (*module.errors, *module.gaps)
    state, reason = (State.NOT_CHECKED, causes[0].message) if causes else (State.CHECKED, "")
    entries = (op for op in module.ops if op.name == "OpEntryPoint")
    return tuple(Coverage(op.text(2), module.span(op.start, op.end), state, reason) for op in entries)


def _source_span(unit: Unit, location: Location) -> Span | None:
    """None if the source is not on this machine, or has no such line."""
    for path in origin.candidates(location, unit.path) if "\0" not in location.path else ():
        if path != unit.path and unit.files.text(path).line(location.line).strip():
            return unit.files.text(path).span_of_line(location.line)
    return None
