"""Makes the model of a bytecode file, or of a part of it: functions, and the operations that bear on debug info."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.columns import Flags, Numbers, different
from kernel_lsp.frontends.mlir.model import (
    Attribute,
    Document,
    Function,
    Operation,
    deep_nesting,
    is_location,
    reachable,
)
from kernel_lsp.frontends.mlir.operation_attributes import OF_INTEREST, attributes_of
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.wire import Cursor

FUNCTIONS = frozenset({"llvm.func"})
_MODULES = frozenset({"builtin.module", "gpu.module"})


class Excerpt(NamedTuple):
    """A part of a file. With an operation it must have its function."""

    operations: Flags
    attributes: Numbers
    """Entries of the LLVM dialect, in their order."""


@dataclass
class BytecodeDocument(Document):
    from_text: set[Attribute] = field(default_factory=set)
    """The attributes that have an entry of their own, in text."""


class _StoredFunction(Function):
    """Its name takes some search, and is seldom needed."""

    __slots__ = ("source",)
    source: Bytecode

    @property
    def name(self) -> str:
        self.written_name = self.written_name or self.source.function_name(self.at)
        return self.written_name


def read_document(bytecode: Bytecode, excerpt: Excerpt | None = None) -> BytecodeDocument:
    with deep_nesting():
        return _DocumentReader(bytecode).read(excerpt)


class _DocumentReader:
    def __init__(self, bytecode: Bytecode) -> None:
        self._bytecode, self._table, self._operations = bytecode, bytecode.attributes, bytecode.operations

    def read(self, excerpt: Excerpt | None) -> BytecodeDocument:
        document = BytecodeDocument(from_text=self._table.from_text)
        document.used = self._used(excerpt.attributes if excerpt else self._table.of_llvm)
        if excerpt and not excerpt.operations.any():
            return document
        operations, is_function = self._operations, self._operations.named(FUNCTIONS)
        is_plain = np.zeros(self._table.count, np.bool_)
        is_plain[self._table.having("builtin", Code.FILE)] = True
        has_attributes = operations.named(OF_INTEREST) | (operations.dictionaries >= 0)
        is_wanted = has_attributes | ~is_plain[operations.locations] | is_function
        if excerpt:
            is_wanted &= excerpt.operations
        locations = np.empty(len(is_wanted), object)
        locations[is_wanted] = self._locations(np.flatnonzero(is_wanted))
        positions = np.flatnonzero(is_wanted & is_function)
        functions = self._functions(positions, locations[positions].tolist())
        document.functions = list(functions.values())
        positions = np.flatnonzero(is_wanted & ~is_function)
        made = map(
            Operation,
            map(operations.spellings.__getitem__, operations.names[positions].tolist()),
            operations.starts[positions].tolist(),
            locations[positions].tolist(),
            attributes_of(self._bytecode, positions),
        )
        for operation, owner in zip(made, operations.enclosing(FUNCTIONS)[positions].tolist(), strict=True):
            (functions[owner].operations if owner >= 0 else document.others).append(operation)
        return document

    def _used(self, indexes: Numbers) -> list[Attribute]:
        used = [each for each in dict.fromkeys(self._bytecode.decoded(indexes)) if type(each) is Attribute]
        # What stands inside a text entry has no entry of its own.
        inner = reachable([each for each in used if each in self._table.from_text])
        return [each for each in dict.fromkeys(used + inner) if each.kind in SCHEMA]

    def _functions(self, positions: Numbers, locations: list[Attribute]) -> dict[int, Function]:
        operations = self._operations
        modules, have_bodies = operations.enclosing(_MODULES)[positions], operations.has_body[positions]
        functions = list(map(_StoredFunction, operations.starts[positions].tolist(), modules.tolist()))
        for function, location, has_body in zip(functions, locations, have_bodies.tolist(), strict=True):
            function.location, function.has_body, function.source = location, has_body, self._bytecode
        # A name is read late, when damage can no longer be reported.
        for stored in operations.stored(positions[operations.dictionaries[positions] >= 0]):
            self._bytecode.dictionary_of(stored)
        return dict(zip(positions.tolist(), functions, strict=True))

    def _locations(self, positions: Numbers) -> list[object]:
        indexes = self._operations.locations[positions]
        if not all(map(is_location, self._bytecode.decoded(different(indexes)))):
            for start, _, location, *_ in self._operations.stored(positions):
                self._table.location(location, Cursor(b"", start, start, "an operation"))
        return list(map(self._table.values.__getitem__, indexes.tolist()))
