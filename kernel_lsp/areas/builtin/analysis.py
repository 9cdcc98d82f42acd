"""Puts the facts of one file together."""

from collections.abc import Iterator

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.builtin.facts import Facts, Origin, Supply
from kernel_lsp.areas.builtin.libraries import Libraries
from kernel_lsp.areas.builtin.program import is_opencl
from kernel_lsp.areas.builtin.rejected import rejected_calls
from kernel_lsp.areas.builtin.resolver import Resolver
from kernel_lsp.areas.builtin.table import BuiltinTable
from kernel_lsp.areas.builtin.uses import uses_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.llvm_ir.lexer import unquoted
from kernel_lsp.frontends.llvm_ir.library import MARK
from kernel_lsp.frontends.llvm_ir.model import Value
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span

_IGC_MARK = "igc_bif"


def analyze(unit: Unit) -> Analysis[Facts] | None:
    module = unit.device_module()
    facts, table = None, None
    if module and (unit.settings.builtins_libraries or is_opencl(unit, module) or f"!{MARK}" in module.text):
        resolver = Resolver(unit, module, Libraries(unit, module))
        facts, table = resolver.facts, _table(unit, module, resolver)
    return Analysis(with_rejected_calls(unit, facts), table)


def with_rejected_calls(unit: Unit, facts: Facts | None) -> Facts:
    facts = facts or Facts()
    for problem, is_mistyped in rejected_calls(unit).values():
        (facts.mistyped if is_mistyped else facts.unresolved).append(problem)
    return facts


def _table(unit: Unit, module: Module, resolver: Resolver) -> BuiltinTable:
    supplies = resolver.supplies
    if unit.language.is_llvm:
        supplies = [each._replace(spans=(*each.spans, _name_span(module, each.symbol))) for each in supplies]
        supplies += _defined(unit, module)
    elif unit.language.is_source:
        supplies = [each._replace(spans=(span,)) for each in supplies for span in each.spans]
    certainty = Certainty.EXACT if unit.language.is_llvm else unit.ir().certainty
    return BuiltinTable(tuple(supplies), certainty)


def _defined(unit: Unit, module: Module) -> Iterator[Supply]:
    """The mark decides what is a built-in, as in IGC: names play no part."""
    has_marks = f"!{MARK}" in module.text or f"!{_IGC_MARK}" in module.text
    marks: dict[str, dict[str, Value]] = {
        name: function.signature.metadata if has_marks else {}
        for name, function in module.functions.items()
        if function.is_definition
    }
    marks |= {
        name: each.metadata for name in module.variable_names if (each := module.variable(name)) and each.initializer
    }
    linked = {name for name, metadata in marks.items() if MARK in metadata or _IGC_MARK in metadata}
    uses = uses_of(unit, module, linked)
    for name, metadata in marks.items():
        spans = (_name_span(module, name), *(use.span for use in uses.get(name, ())))
        if name not in linked:
            yield Supply(name, Origin.MODULE, spans)
            continue
        node = module.node(metadata.get(MARK))
        library = unquoted(node.elements[0].text)[1:] if node and node.elements else ""
        yield Supply(
            name, Origin.LINKED, spans, library, tuple(each for each in module.references(name) if each in linked)
        )


def _name_span(module: Module, symbol: str) -> Span:
    if function := module.functions.get(symbol):
        return module.span(*function.name_range)
    variable = module.variable(symbol)
    start = variable.start if variable else 0
    return module.span(start, start + len(module.text[start : module.text.find("=", start)].rstrip()))
