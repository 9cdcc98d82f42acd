"""Which parts of a kernel file depend on a macro, as far as its text tells."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.needs import own_codes
from kernel_lsp.context.outline import declarations_in
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import WORD, closing, words_of
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import encode

# All that PoCL's choice and the barrier rules look at.
_OF_THE_GROUP = re.compile(r"barrier|work_group|sub_group|group_events|__sync")
_UNSIZED_ARRAY = re.compile(rb"\b(\w+)\s*\[\s*\]\s*=([^;]*)")


class _Piece(NamedTuple):
    """A macro, or a declaration outside braces."""

    defines: frozenset[str]
    uses: set[str]
    text: bytes = b""
    span: Span | None = None


class Dependence:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._pieces: list[_Piece] = []
        self._tested: set[str] = set()
        self._pasting: set[str] = set()
        for path, code in own_codes(unit).items():
            self._add(path, code)

    def _add(self, path: str, code: bytes) -> None:
        conditionals, source = conditionals_of(code), self._unit.files.text(path)
        self._tested |= _words(conditionals.tests)
        for name, value, offset in conditionals.definitions:
            uses = _words((value, *conditionals.tests_at(offset)))
            self._pieces.append(_Piece(frozenset([name]), uses, encode(value)))
            self._pasting |= {name} if "##" in value else set()
        for each in declarations_in(code):
            # A condition may choose any part of a declaration.
            uses = words_of(each.code) | _words(conditionals.tests_within(each.start, each.end))
            self._pieces.append(_Piece(each.names, uses, each.code, source.span_of_bytes(each.start, each.end)))

    @cached_property
    def _users(self) -> dict[str, list[_Piece]]:
        users: dict[str, list[_Piece]] = {}
        for piece in self._pieces:
            for word in piece.uses:
                users.setdefault(word, []).append(piece)
        return users

    def _reached(self, names: Iterable[str], *, by_macros: bool = False) -> set[str]:
        reached = set(waiting := list(names))
        while waiting:
            users = (piece for piece in self._users.get(waiting.pop(), ()) if not (by_macros and piece.span))
            more = {name for piece in users for name in piece.defines} - reached
            reached |= more
            waiting += more
        return reached

    def on(self, names: Iterable[str]) -> tuple[Span, ...]:
        """The declarations that use these names, directly or through macros, types, constants and functions."""
        reached = self._reached(names)
        return tuple(piece.span for piece in self._pieces if piece.span and piece.uses & reached)

    def on_the_value(self, numbers: Iterable[str]) -> tuple[Span, ...]:
        """The declarations whose barriers or group size may change with the value of these macros."""
        macros = {name for piece in self._pieces if piece.span is None for name in piece.defines}
        reached, pasting = self._reached(numbers), self._reached(self._pasting) & macros
        users = [piece for piece in self._pieces if piece.uses & reached]
        pasted = (word for piece in users for word in _arguments(piece.text, piece.uses & pasting))
        if reached & (self._tested | self._pasting) or not reached.isdisjoint(pasted):
            return self.on(numbers)
        of_the_group = self._reached(filter(_OF_THE_GROUP.search, self._users))
        return tuple(piece.span for piece in users if piece.span and piece.uses & of_the_group)

    def lines_with(self, values: Iterable[str], switches: Iterable[str]) -> tuple[Span, ...]:
        """The lines that spell one of `values`, and those that one of `switches` selects, also through macros."""
        spelt = set(map(encode, self._reached(values, by_macros=True)))
        selecting, spans = self._reached(switches, by_macros=True), list[Span]()
        for path, code in own_codes(self._unit).items():
            source, conditionals = self._unit.files.text(path), conditionals_of(code)
            # A macro in an array's initializer may stand for any number of items.
            arrays = {found[1] for found in _UNSIZED_ARRAY.finditer(code) if spelt.intersection(WORD.findall(found[2]))}
            uses = (found.start() for found in WORD.finditer(code) if found[0] in spelt or found[0] in arrays)
            lines = {source.position_of_byte(at).line for at in uses}
            spans += (source.span_of_line(line) for line in lines if not self._is_a_call(source.line(line)))
            for start, end, _ in conditionals.regions:
                if selecting & _words(conditionals.tests_at(start)):
                    spans.append(source.span_of_bytes(start, end))
        return tuple(spans)

    def _is_a_call(self, line: str) -> bool:
        """Whether the line calls one of the file's functions, which may do anything with its arguments."""
        return line.partition("(")[0].rpartition("=")[2].strip() in self._functions

    @cached_property
    def _functions(self) -> set[str]:
        return {name for piece in self._pieces if piece.span and piece.text.endswith(b"}") for name in piece.defines}


def _words(texts: Iterable[str]) -> set[str]:
    return words_of(encode(" ".join(texts)))


def _arguments(text: bytes, macros: set[str]) -> Iterator[str]:
    """The words in the calls of these macros."""
    for name in macros:
        for call in re.finditer(rb"\b%b\s*\(" % name.encode(), text):
            yield from words_of(text[call.end() : closing(text, call.end())])
