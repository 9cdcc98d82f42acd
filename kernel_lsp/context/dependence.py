"""Which parts of an OpenCL file depend on a macro, as far as its text tells."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.context.absent import own_code, own_paths
from kernel_lsp.context.conditions import conditionals_of
from kernel_lsp.context.lexing import DIRECTIVE, closing, words_of
from kernel_lsp.context.outline import declarations, defined_by
from kernel_lsp.model.span import Span
from kernel_lsp.unit import Unit

_DEFINE = re.compile(rb"#[ \t]*define(?:\\\r?\n|[^\r\n])*")
# All that PoCL's choice and the barrier rules look at.
_OF_THE_GROUP = re.compile(r"barrier|work_group|sub_group|group_events")


class _Piece(NamedTuple):
    """A macro, or a declaration outside braces."""

    defines: set[str]
    uses: set[str]
    text: bytes = b""
    span: Span | None = None


class Dependence:
    def __init__(self, unit: Unit) -> None:
        self._pieces: list[_Piece] = []
        self._tested: set[str] = set()
        self._pasting: set[str] = set()
        for path in own_paths(unit):
            self._add(unit, path)

    def _add(self, unit: Unit, path: str) -> None:
        code = own_code(unit, path)
        conditionals = conditionals_of(code)
        for name, value, _ in conditionals.definitions:
            self._pieces.append(_Piece({name}, words_of(text := value.encode("latin-1")), text))
            self._pasting |= {name} if "##" in value else set()
        # A condition may choose any macro and any declaration under it, and it may be arithmetic.
        conditions: list[tuple[int, set[str]]] = []
        groups: list[tuple[int, int, set[str]]] = []
        for found in DIRECTIVE.finditer(code):
            if found[1].startswith(b"if"):
                conditions.append((found.start(), words_of(found[2])))
            elif conditions and found[1].startswith(b"elif"):
                conditions[-1][1].update(words_of(found[2]))
            elif conditions and found[1] == b"endif":
                groups.append((conditions[-1][0], found.end(), conditions.pop()[1]))
        for start, end, tested in groups:
            self._tested |= tested
            self._pieces.append(_Piece({each[0] for each in conditionals.definitions if start < each[2] < end}, tested))
        for start, end in declarations(code):
            text = _DEFINE.sub(b"", code[start:end])
            tested = {name for first, last, names in groups if first < end <= last for name in names}
            self._pieces.append(
                _Piece(defined_by(text), words_of(text) | tested, text, unit.files.text(path).span_of_bytes(start, end))
            )

    def _reached(self, names: Iterable[str]) -> set[str]:
        reached = set(names)
        while more := {name for piece in self._pieces if piece.uses & reached for name in piece.defines} - reached:
            reached |= more
        return reached

    def on(self, names: Iterable[str]) -> tuple[Span, ...]:
        """The declarations that use these names, directly or through macros, types, constants and functions."""
        reached = self._reached(names)
        return tuple(piece.span for piece in self._pieces if piece.span and piece.uses & reached)

    def on_the_value(self, numbers: Iterable[str]) -> tuple[Span, ...]:
        """Those whose results may change with the value of these numbers, if they compile with one.

        A number that is only computed with matters to nothing but the work-group's barriers and its size.
        """
        macros = {name for piece in self._pieces if piece.span is None for name in piece.defines}
        reached, pasting = self._reached(numbers), self._reached(self._pasting) & macros
        users = [piece for piece in self._pieces if piece.uses & reached]
        pasted = (word for piece in users for word in _arguments(piece.text, piece.uses & pasting))
        if reached & (self._tested | self._pasting) or not reached.isdisjoint(pasted):
            return self.on(numbers)
        words = {word for piece in self._pieces for word in piece.uses}
        of_the_group = self._reached(filter(_OF_THE_GROUP.search, words))
        return tuple(piece.span for piece in users if piece.span and piece.uses & of_the_group)


def _arguments(text: bytes, macros: set[str]) -> Iterator[str]:
    """The words in the calls of these macros."""
    for name in macros:
        for call in re.finditer(rb"\b%b\s*\(" % name.encode(), text):
            yield from words_of(text[call.end() : closing(text, call.end())])
