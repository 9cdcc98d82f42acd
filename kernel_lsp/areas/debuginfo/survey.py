"""Reads an MLIR file of either form for the rules."""

from kernel_lsp.areas.area import Survey
from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.frontends.mlir.model import deep_nesting
from kernel_lsp.frontends.mlir.wire import MAGIC, Malformed, TooLarge
from kernel_lsp.model.shortfalls import Obstacle
from kernel_lsp.model.span import Span
from kernel_lsp.unit import Unit


def is_bytecode(unit: Unit) -> bool:
    return unit.language.is_binary or unit.snapshot.data.startswith(MAGIC)


def survey(unit: Unit) -> Survey[Facts] | None:
    """Text does not need NumPy, nor bytecode the reader of text."""
    try:
        with deep_nesting():
            if not is_bytecode(unit):
                from kernel_lsp.areas.debuginfo.text_survey import survey_text

                return survey_text(unit)
            from kernel_lsp.areas.debuginfo.bytecode_survey import survey_bytecode

            return survey_bytecode(unit)
    except TooLarge as limit:
        unit.skip(unit.start, f"nothing was checked: {limit}")
    except Malformed as error:
        unit.shortfalls.syntax_errors.append(Obstacle(Span.at_offset(unit.path, error.start), error.message))
    return None
