"""Definitions, references and symbols in textual IR, worked out from the text when they are asked for."""

import re
from collections.abc import Iterator
from functools import cached_property

from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.features import Symbol, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

_NAMED = re.compile(
    rf'!"[^"]*"|([%@!$]{NAME}|#\d+)|(?<![^\s{{])({NAME}):|"[^"]*"|;[^\r\n]*|/\*.*?\*/|[-\w$.]+',
    re.ASCII | re.DOTALL,
)
_BEFORE_EQUALS = re.compile(r"\s*=")
_SYMBOL_KINDS = {"@": SymbolKind.VARIABLE, "%": SymbolKind.STRUCT, "!": SymbolKind.PROPERTY}


class Navigator:
    def __init__(self, source: SourceText) -> None:
        self.source = source

    @cached_property
    def _module(self) -> Module:
        return Module(self.source)

    def name_at(self, at: Span) -> tuple[str, Span] | None:
        offset = self.source.offset(at.start)
        start = self.source.offset(at.start._replace(column=1))
        line = self._names(start, start + len(self.source.line(at.line)))
        touched = [(name, first, end) for name, first, end in line if first <= offset <= end]
        return (touched[-1][0], self.source.span(*touched[-1][1:])) if touched else None

    def definitions(self, at: Span) -> list[Span]:
        name, span = self.name_at(at) or ("", at)
        found = self._local(name, span) or self._global(name)
        return [self.source.span(*found)] if found else []

    def references(self, at: Span) -> list[Span]:
        name, span = self.name_at(at) or ("", at)
        function = self._function_around(span)
        if function and self._local(name, span):
            return [self.source.span(*place) for place in self._mentions(name, function.start, function.end)]
        if not self._global(name):
            return []
        return [self.source.span(*place) for place in self._mentions(name, 0, len(self.source.text))]

    def symbols(self) -> Iterator[Symbol]:
        """Debug info is left out: it has thousands of nodes, and nobody looks one up in a list."""
        module = self._module
        for function in module.functions.values():
            readable = demangle(function.name)
            extent, selection = self._trimmed(function.start, function.end), module.span(*function.name_range)
            yield Symbol(
                f"@{function.name}", SymbolKind.FUNCTION, extent, selection, readable * (readable != function.name)
            )
        for key, (start, end) in module.ranges.items():
            is_debug_info = key[0] == "!" and "!DI" in module.text[start : start + 40]
            if key[0] in _SYMBOL_KINDS and not is_debug_info and (place := self._global(key)):
                yield Symbol(key, _SYMBOL_KINDS[key[0]], self._trimmed(start, end), module.span(*place))

    def _trimmed(self, start: int, end: int) -> Span:
        return self._module.span(start, start + len(self.source.text[start:end].rstrip()))

    def _names(self, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """A label counts as `%label`. So does a field of a debug node, which nothing then defines."""
        for found in _NAMED.finditer(self.source.text, start, end):
            if found[1]:
                yield unquoted(found[1]), *found.span(1)
            elif found[2]:
                yield "%" + unquoted(found[2]), *found.span(2)

    def _mentions(self, name: str, start: int, end: int) -> list[tuple[int, int]]:
        return [(first, last) for found, first, last in self._names(start, end) if found == name]

    def _function_around(self, span: Span) -> Function | None:
        return self._module.function_at(self.source.offset(span.start))

    def _local(self, name: str, span: Span) -> tuple[int, int] | None:
        function = self._function_around(span) if name[:1] == "%" else None
        if function is None:
            return None
        for parameter in function.signature.parameters:
            if parameter.text == name:
                return parameter.start, parameter.end
        text = self.source.text
        mentions = self._mentions(name, function.start, function.end)
        return next((at for at in mentions if text[at[0]] != "%" or _BEFORE_EQUALS.match(text, at[1])), None)

    def _global(self, name: str) -> tuple[int, int] | None:
        if name[:1] == "@" and (function := self._module.functions.get(name[1:])):
            return function.name_range
        place = self._module.ranges.get(f"attributes {name}" if name[:1] == "#" else name)
        return next((found[1:] for found in self._names(*place)), None) if place else None
