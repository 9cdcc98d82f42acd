"""The names that a text defines outside braces, as far as its tokens tell."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.declarations import index_of
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.model.text import decode

OPERATOR = "operator"
"""The name of every overloaded operator."""
_OUTSIDE_FUNCTIONS = frozenset(
    b"constant __constant __constant__ __device__ const constexpr static using global __global".split()
)


class Declared(NamedTuple):
    """One top-level declaration."""

    names: frozenset[str]
    start: int
    end: int
    code: bytes
    """Without comments, literals and directives."""

    @property
    def is_a_definition(self) -> bool:
        return b"{" in self.code or b"=" in self.code or self.is_a_type

    @property
    def is_a_statement(self) -> bool:
        """Whether it is valid only in a function's body."""
        head, is_set, _ = self.code.partition(b"{")[0].partition(b"=")
        words = WORD.findall(head)
        is_a_variable = is_set and b"(" not in head and _OUTSIDE_FUNCTIONS.isdisjoint(words)
        return bool(is_a_variable or {*words[:1]} & {b"if", b"for", b"while", b"return"})

    @property
    def is_a_type(self) -> bool:
        return self.code.startswith((b"typedef", b"struct", b"enum", b"union")) and self.code.endswith(b";")


@lru_cache(maxsize=256)
def declarations_in(data: bytes) -> tuple[Declared, ...]:
    return tuple(_declarations(data))


def _declarations(data: bytes) -> Iterator[Declared]:
    index = index_of(data)
    for offset, declaration in zip(index.starts, index.declarations, strict=False):
        for part, head in zip(declaration.parts, declaration.heads, strict=True):
            code = declaration.code[part.start : part.end].lstrip()
            names = [OPERATOR] if b"operator" in code.partition(b"(")[0] else map(decode, head.names)
            yield Declared(frozenset(names), offset + part.end - len(code), offset + part.end, code.rstrip())


@lru_cache(maxsize=512)
def definitions_in(data: bytes) -> Mapping[str, list[int]]:
    """The offsets of its macros, types, enumerators, constants and the functions that it gives a body."""
    offsets: dict[str, list[int]] = {}
    for name, _, offset in conditionals_of(data).definitions:
        offsets.setdefault(name, []).append(offset)
    for each in declarations_in(data):
        for name in each.names if each.is_a_definition else ():
            offsets.setdefault(name, []).append(each.start)
    return offsets
