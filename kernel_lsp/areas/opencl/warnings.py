"""The compiler's warnings, less those that our own set-up causes."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.finding import Related

_NAME = re.compile(r"\[-W([\w+#=-]+)\]\Z")
# A driver's compiler has other extensions, attributes, predefined macros and files beside this one, and another target.
_UP_TO_THE_DRIVER = frozenset(
    [
        "pragmas",
        "ignored-pragmas",
        "unknown-pragmas",
        "unknown-attributes",
        "ignored-attributes",
        "macro-redefined",
        "psabi",
        "unused-function",
        "unused-const-variable",
        "pedantic-core-features",
        "builtin-macro-redefined",
        "invalid-utf8",
        "invalid-source-encoding",
        "unicode-whitespace",
    ]
)
_IS_LOCAL = re.compile(r"\b(?:__)?local\b")


def compiler_warnings(unit: Unit) -> Iterator[Problem]:
    outcome, context = unit.as_written(), unit.context
    if not unit.reports_compile_errors or outcome.errors or context.guess or context.stand_ins or context.skipped:
        return
    seen = set()
    for warning in outcome.warnings:
        name = _NAME.search(warning.message)
        if _is_the_users(unit, warning, name[1] if name else ""):
            span = unit.span_at(warning.places[0])
            # `(1, 2, 3, 4)` is one mistake.
            if (span.line, warning.message) not in seen:
                seen.add((span.line, warning.message))
                notes = (Related(unit.span_at(at), text) for at, text in warning.notes if at.path == unit.path)
                yield Problem(span, warning.message, related=tuple(notes))


def _is_the_users(unit: Unit, warning: CompileError, name: str) -> bool:
    """A header's warnings are reported on the header. Those on directives are dropped, as a preamble loses them."""
    if name in _UP_TO_THE_DRIVER or not warning.places or warning.places[0].path != unit.path:
        return False
    lines = [unit.source.line(place.line) for place in warning.places if place.path == unit.path]
    if lines[0].lstrip().startswith("#") or not all(unit.is_own(place.path) for place in warning.places):
        return False
    # One work-item may set a local variable for all.
    return not ("uninitialized" in name and any(map(_IS_LOCAL.search, lines[1:])))
