"""Reads an MLIR file of either form for the rules."""

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.mlir.model import deep_nesting
from kernel_lsp.frontends.mlir.wire import MAGIC, Malformed, TooLarge
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause


def is_bytecode(unit: Unit) -> bool:
    return unit.language.is_binary or unit.snapshot.data.startswith(MAGIC)


def analyze(unit: Unit) -> Analysis[Facts] | None:
    """Text does not need NumPy, nor bytecode the reader of text."""
    try:
        with deep_nesting():
            if not is_bytecode(unit):
                from kernel_lsp.areas.debuginfo.text_analysis import analyze_text

                return analyze_text(unit)
            from kernel_lsp.areas.debuginfo.bytecode_analysis import analyze_bytecode

            return analyze_bytecode(unit)
    except TooLarge as limit:
        return Analysis(None, skipped=(Cause(unit.start, f"nothing was checked: {limit}"),))
    except Malformed as error:
        return Analysis(None, syntax_errors=(Cause(Span.at_offset(unit.path, error.start), error.message),))
