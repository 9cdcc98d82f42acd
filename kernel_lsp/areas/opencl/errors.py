"""The compiler's errors, in its own words."""

import re

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.builtin.rejected import rejected_calls, where_written
from kernel_lsp.areas.opencl.braces import first_doubtful_line
from kernel_lsp.areas.rule import Problem
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.finding import Edit, Fix, Related
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

_MOST_NOTES = 8
_BRACES = {"expected '}'": "}", "extraneous closing brace ('}')": "{"}
_MISSING_SEMICOLON = re.compile(r"expected ';' (after|at end of) (?!top level)")


def compile_errors(unit: Unit) -> Analysis[tuple[Problem, ...]]:
    errors = unit.as_written().errors if unit.reports_compile_errors else ()
    crashes = [error for error in errors if error.message.startswith("clang crashed")]
    told = {*crashes, *rejected_calls(unit), *unit.context.ignored_errors}
    return Analysis(
        None,
        skipped=tuple(Cause(unit.start, f"nothing was checked: {error.message}") for error in crashes),
        syntax_errors=_without_follow_on_errors(unit, [_cause(unit, error) for error in errors if error not in told]),
    )


def _without_follow_on_errors(unit: Unit, causes: list[Cause]) -> tuple[Cause, ...]:
    """Keeps only the first of the errors that a missing brace causes."""
    own = [each for each in causes if each.span.path == unit.path]
    brace = next((_BRACES[each.message] for each in reversed(own) if each.message in _BRACES), None)
    code = code_of(unit.texts[unit.path]) if brace else b""
    if code.count(b"{") == code.count(b"}"):
        return tuple(causes)
    line = first_doubtful_line(unit.texts[unit.path])
    first, *follow_on = [each for each in own if each.span.line >= line] or own[-1:]
    told = first._replace(message=f"{first.message}: a `{brace}` is missing near here or above") if follow_on else first
    return tuple(told if each is first else each for each in causes if each is first or each not in follow_on)


def _cause(unit: Unit, error: CompileError) -> Cause:
    place = next((place for place in error.places if unit.is_own(place.path)), None)
    span = where_written(unit, error) or (unit.span_at(place) if place else unit.start)
    notes = [Related(unit.span_at(at), text) for at, text in error.notes if unit.is_own(at.path) and at != place]
    fixes: tuple[Fix, ...] = ()
    if place and _MISSING_SEMICOLON.match(error.message):
        fixes = (Fix("Insert `;`", (Edit(Span.at(span.path, span.start), ";"),)),)
    return Cause(
        span, error.message.strip() or "an `#error` line is reached", tuple(dict.fromkeys(notes))[:_MOST_NOTES], fixes
    )
