"""Answers an editor's questions about an OpenCL file."""

from kernel_lsp.areas.opencl.names import definitions, hover, references
from kernel_lsp.areas.opencl.outline import symbols
from kernel_lsp.areas.opencl.signatures import signatures
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.lookup import skipped_lines
from kernel_lsp.model.features import Answer, Query, QueryKind


def answer(unit: Unit, query: Query) -> Answer:
    at = query.span.start
    match query.kind:
        case QueryKind.SIGNATURES:
            return Answer(signatures=tuple(signatures(unit, at)))
        case QueryKind.HOVER:
            return Answer(hovers=tuple(filter(None, [hover(unit, at)])))
        case QueryKind.DEFINITIONS:
            return Answer(definitions=definitions(unit, at))
        case QueryKind.REFERENCES:
            return Answer(definitions=definitions(unit, at), references=references(unit, at))
        case QueryKind.SYMBOLS:
            return Answer(symbols=tuple(symbols(unit)))
        case QueryKind.INACTIVE if unit.ast:
            return Answer(inactive=tuple(map(unit.source.span_of_line, skipped_lines(unit.ast, unit.source))))
    return Answer()
