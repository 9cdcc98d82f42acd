"""Which parts of an OpenCL file depend on a macro, as far as its text tells."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.absent import own_code, own_paths
from kernel_lsp.context.conditions import conditionals_of
from kernel_lsp.context.outline import declarations, defined_by
from kernel_lsp.frontends.c.lexer import DIRECTIVE, closing, words_of
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import encode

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
        # A condition may choose any macro and any declaration under it, and it may be arithmetic.
        starts, stacks = [0], [tuple[frozenset[str], ...]()]
        for found in DIRECTIVE.finditer(code):
            word, stack, tested = found[1], stacks[-1], frozenset(words_of(found[2]))
            if word.startswith((b"if", b"elif")):
                self._tested |= tested
                kept = stack if word.startswith(b"if") else stack[:-1]
                stack = (*kept, tested.union(*stack[-1:]))
            starts.append(found.end())
            stacks.append(stack[:-1] if word == b"endif" else stack)

        def tested_at(offset: int) -> frozenset[str]:
            return frozenset().union(*stacks[bisect_right(starts, offset) - 1][-1:])

        for name, value, offset in conditionals_of(code).definitions:
            text = encode(value)
            self._pieces.append(_Piece({name}, words_of(text) | tested_at(offset), text))
            self._pasting |= {name} if "##" in value else set()
        for start, end in declarations(code):
            text, span = _DEFINE.sub(b"", code[start:end]), unit.files.text(path).span_of_bytes(start, end)
            self._pieces.append(_Piece(defined_by(text), words_of(text) | tested_at(end - 1), text, span))

    @cached_property
    def _users(self) -> dict[str, list[_Piece]]:
        users: dict[str, list[_Piece]] = {}
        for piece in self._pieces:
            for word in piece.uses:
                users.setdefault(word, []).append(piece)
        return users

    def _reached(self, names: Iterable[str]) -> set[str]:
        reached = set(waiting := list(names))
        while waiting:
            more = {name for piece in self._users.get(waiting.pop(), ()) for name in piece.defines} - reached
            reached |= more
            waiting += more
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
        of_the_group = self._reached(filter(_OF_THE_GROUP.search, self._users))
        return tuple(piece.span for piece in users if piece.span and piece.uses & of_the_group)


def _arguments(text: bytes, macros: set[str]) -> Iterator[str]:
    """The words in the calls of these macros."""
    for name in macros:
        for call in re.finditer(rb"\b%b\s*\(" % name.encode(), text):
            yield from words_of(text[call.end() : closing(text, call.end())])
