"""Definitions, references and symbols in SPIR-V assembly, worked out from the text when they are asked for."""

from collections.abc import Iterator
from functools import cached_property

from kernel_lsp.frontends.spirv.assembly import read_assembly
from kernel_lsp.frontends.spirv.model import Module, Op
from kernel_lsp.model.features import Symbol, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText


class Navigator:
    def __init__(self, source: SourceText) -> None:
        self.source = source

    @cached_property
    def _module(self) -> Module:
        return read_assembly(self.source)

    def name_at(self, at: Span) -> tuple[str, Span] | None:
        offset = self.source.offset(at.start)
        words = (word for op in self._module.ops if op.start <= offset <= op.end for word in op.words)
        word = next((word for word in words if word.start <= offset <= word.end), None)
        return (str(word.value), self.source.span(word.start, word.end)) if word else None

    def definitions(self, at: Span) -> list[Span]:
        name, _ = self.name_at(at) or ("", at)
        return [self._result(self._module.definitions[name])] if name in self._module.definitions else []

    def references(self, at: Span) -> list[Span]:
        name, _ = self.name_at(at) or ("", at)
        words = (word for op in self._module.ops for word in op.words if word.value == name)
        return [self.source.span(word.start, word.end) for word in words]

    def symbols(self) -> Iterator[Symbol]:
        names = {op.text(0): op.text(1) for op in self._module.ops if op.name == "OpName"}
        function = None
        for op in self._module.ops:
            if op.name == "OpFunction" and op.result:
                function = op
            elif op.name == "OpFunctionEnd" and function:
                extent = self.source.span(function.start, op.end)
                yield Symbol(
                    function.result, SymbolKind.FUNCTION, extent, self._result(function), names.get(function.result, "")
                )
                function = None
            elif op.name == "OpVariable" and op.result and not function:
                extent = self.source.span(op.start, op.end)
                yield Symbol(op.result, SymbolKind.VARIABLE, extent, self._result(op), names.get(op.result, ""))

    def _result(self, op: Op) -> Span:
        return self.source.span(op.start, op.start + len(op.result))
