"""Infers a file's configuration, and keeps the choices from one edit to the next.

Kept choices hold while the settings, the file's directives and all other files that were read are the same, the lines
that led to them are still there, and the file has the same needs and errors with them as it had.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.choices import Choices, applied
from kernel_lsp.context.conclusion import concluded
from kernel_lsp.context.needs import errors_of, needs_of
from kernel_lsp.context.outline import definitions_in
from kernel_lsp.context.search import Search
from kernel_lsp.frontends.c.lexer import DIRECTIVE, uncommented

_MOST_KEPT = 8


class _Kept(NamedTuple):
    key: object
    inputs: dict[str, str | None]
    chosen: Choices
    trigger_lines: frozenset[bytes]
    errors: Counter[str]


class _Searches:
    """Those of one document, the latest first."""

    def __init__(self) -> None:
        self.kept: list[_Kept] = []


def inferred(base: Unit) -> Unit:
    """`base` with all that the project provides for it, and with notes on what is still missing."""
    memory = base.state.document(base.path).memory(_Searches)
    for kept in memory.kept:
        if unit := _replayed(base, kept):
            return concluded(unit, kept.chosen)
    start = applied(base, ())
    if not (errors_of(start) or needs_of(start)):
        return start
    search = Search(base, start)
    search.run()
    if base.state.interactive:
        inputs, trigger_lines = dict(base.files.inputs), frozenset(search.trigger_lines)
        kept = _Kept(_search_key(base), inputs, search.chosen, trigger_lines, _messages(search.unit))
        memory.kept = [kept, *memory.kept][:_MOST_KEPT]
    return concluded(search.unit, search.chosen)


def _replayed(base: Unit, kept: _Kept) -> Unit | None:
    text = base.snapshot.data
    if kept.key != _search_key(base) or not all(line in text for line in kept.trigger_lines):
        return None
    unit = applied(base, kept.chosen.values())
    if _messages(unit) != kept.errors or any(base.files.state(path) != old for path, old in kept.inputs.items()):
        return None
    base.files.inputs |= kept.inputs
    return unit


def _search_key(base: Unit) -> object:
    text, context = base.written[base.path], base.context
    directives = [found[0].strip() for found in DIRECTIVE.finditer(uncommented(text))]
    snapshot = replace(base.snapshot, data=b"", overlays={})
    return snapshot, context.includer, context.pasted, context.steps, directives, set(definitions_in(text))


def _messages(unit: Unit) -> Counter[str]:
    dropped = (cause.message for cause in unit.context.skipped if cause.owner)
    return Counter((*(error.message for error in errors_of(unit)), *dropped))
