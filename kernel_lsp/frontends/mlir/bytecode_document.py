"""Makes the model of a bytecode file: its functions, and the operations that bear on debug info."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from kernel_lsp.frontends.mlir.batches import Batches
from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.columns import Flags, Numbers, different
from kernel_lsp.frontends.mlir.model import (
    SOMEWHERE,
    Attribute,
    Document,
    Function,
    Operation,
    is_location,
    reachable,
)
from kernel_lsp.frontends.mlir.operation_attributes import OF_INTEREST, attributes_of, dictionary_of
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.wire import Cursor, Malformed

if TYPE_CHECKING:
    from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode

_MODULES = frozenset({"builtin.module", "gpu.module"})


@dataclass(kw_only=True)
class BytecodeDocument(Document):
    source: "Bytecode"
    from_text: set[Attribute] = field(default_factory=set)
    """The attributes that have an entry of their own, in text."""

    def whole_location(self, subject: Operation | Function) -> Attribute:
        with suppress(Malformed):
            return cast(Attribute, self.source.attributes.get(self.source.operations.starting_at(subject.at)[2]))
        return subject.location


class _StoredFunction(Function):
    """Its name takes some search, and is seldom needed."""

    __slots__ = ("source",)
    source: "Bytecode"

    @property
    def name(self) -> str:
        return self.source.function_name(self.at)


class DocumentReader:
    def __init__(self, bytecode: "Bytecode", with_lines: bool) -> None:
        self._bytecode, self._with_lines = bytecode, with_lines
        self._table, self._operations = bytecode.attributes, bytecode.operations
        self._batches = Batches(self._table)
        self._is_plain = np.zeros(self._table.count, np.bool_)
        self._is_plain[self._table.having("builtin", Code.FILE)] = True

    def read(self) -> BytecodeDocument:
        document = BytecodeDocument(source=self._bytecode, from_text=self._table.from_text)
        used = [each for each in dict.fromkeys(self._batches.decoded(self._table.of_llvm)) if type(each) is Attribute]
        # What stands inside a text entry has no entry of its own.
        inner = reachable([each for each in used if each in document.from_text] if document.from_text else [])
        document.used = [each for each in (dict.fromkeys(used + inner) if inner else used) if each.kind in SCHEMA]
        operations, is_function = self._operations, self._named({"llvm.func"})
        has_attributes = self._named(OF_INTEREST) | (operations.dictionaries >= 0)
        is_wanted = has_attributes | ~self._is_plain[operations.locations] | is_function
        locations = np.empty(len(is_wanted), object)
        locations[is_wanted] = self._locations(np.flatnonzero(is_wanted))
        functions = self._functions(np.flatnonzero(is_function), locations[is_function].tolist())
        document.functions = list(functions.values())
        positions = np.flatnonzero(is_wanted & ~is_function)
        made = map(
            Operation,
            map(self._bytecode.names.__getitem__, operations.names[positions].tolist()),
            operations.starts[positions].tolist(),
            locations[positions].tolist(),
            attributes_of(self._bytecode, self._batches, positions),
        )
        for operation, owner in zip(made, self._enclosing(is_function)[positions].tolist(), strict=True):
            (functions[owner].operations if owner >= 0 else document.others).append(operation)
        return document

    def _named(self, wanted: Collection[str]) -> Flags:
        return np.array([name in wanted for name in self._bytecode.names], np.bool_)[self._operations.names]

    def _enclosing(self, is_candidate: Flags) -> Numbers:
        """For each operation, the position of the nearest candidate around it, or -1."""
        around = self._operations.parents.copy()
        while (is_passed := (around >= 0) & ~is_candidate[around]).any():
            around[is_passed] = around[around[is_passed]]
        return around

    def _functions(self, positions: Numbers, locations: list[Attribute]) -> dict[int, Function]:
        operations = self._operations
        has_body = np.zeros(len(operations.starts) + 1, np.bool_)
        has_body[operations.parents] = True
        modules = self._enclosing(self._named(_MODULES))[positions].tolist()
        functions = list(map(_StoredFunction, operations.starts[positions].tolist(), modules))
        for function, location, is_defined in zip(functions, locations, has_body[positions].tolist(), strict=True):
            function.location, function.has_body, function.source = location, is_defined, self._bytecode
        # A name is read late, when damage can no longer be reported.
        for stored in operations.stored(positions[operations.dictionaries[positions] >= 0]):
            dictionary_of(self._table, stored)
        return dict(zip(positions.tolist(), functions, strict=True))

    def _locations(self, positions: Numbers) -> Any:
        indexes = self._operations.locations[positions]
        wanted, by_index = different(indexes), np.empty(self._table.count, object)
        if not self._with_lines:
            wanted = self._without_lines(wanted, by_index)
        locations = self._batches.decoded(wanted)
        if not self._batches.all_are(is_location, wanted):
            for start, _, location, *_ in self._operations.stored(positions):
                self._table.location(location, Cursor(b"", start, start, "an operation"))
        by_index[wanted] = locations
        return by_index[indexes]

    def _without_lines(self, wanted: Numbers, by_index: Any) -> Numbers:
        """Most locations are a line in a scope, and one then stands for all of that scope. Returns the others."""
        fused = wanted[np.isin(wanted, self._table.having("builtin", Code.FUSED_WITH_METADATA))]
        cursors, last = self._table.cursors(fused), self._table.count - 1
        _, count, child, scope = (cursors.varint() for _ in range(4))
        is_whole = (count == 1) & (cursors.at == cursors.end) & (child <= last) & (scope <= last)
        is_simple = is_whole & self._is_plain[np.minimum(child, last)]
        scopes, children = different(scope[is_simple]), (SOMEWHERE,)
        shared = np.empty(len(scopes), object)
        shared[:] = [
            Attribute("fused", {"children": children, "metadata": each}) for each in self._batches.decoded(scopes)
        ]
        by_index[fused[is_simple]] = shared[np.searchsorted(scopes, scope[is_simple])]
        return np.setdiff1d(wanted, fused[is_simple], assume_unique=True)
