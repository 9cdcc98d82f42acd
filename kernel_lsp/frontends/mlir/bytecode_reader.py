"""Reads a `.mlirbc` file, in whichever layout fits it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from kernel_lsp.frontends.mlir import properties
from kernel_lsp.frontends.mlir.batches import Batches
from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.columns import Flags, Numbers, different
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.layouts import CODE_OF_KIND, LAYOUTS, VARYING_KINDS, Layout
from kernel_lsp.frontends.mlir.model import (
    Attribute,
    Document,
    Function,
    Operation,
    Value,
    deep_nesting,
    is_location,
    reachable,
)
from kernel_lsp.frontends.mlir.operations import Operations, Stored
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.wire import Cursor, Malformed

# Their first properties have been the same in every release, so no release need be known to check a file.
_LEADING_PROPERTIES = {
    "llvm.br": "loop_annotation?",
    "llvm.cond_br": "branch_weights? loop_annotation?",
    "llvm.intr.dbg.declare": "locationExpr? varInfo!",
    "llvm.intr.dbg.value": "locationExpr? varInfo!",
    "llvm.intr.dbg.label": "label!",
    "llvm.mlir.global": "addr_space? alignment? comdat? constant? dbg_exprs?",
}
_LEADING = {
    name: [(word[:-1], word.endswith("!")) for word in words.split()] for name, words in _LEADING_PROPERTIES.items()
}
_CALLS = frozenset({"llvm.call", "llvm.invoke"})
_MODULES = frozenset({"builtin.module", "gpu.module"})


@dataclass
class BytecodeDocument(Document):
    from_text: set[Attribute] = field(default_factory=set)
    """The attributes that have an entry of their own, in text."""


class Bytecode:
    """Raises `Malformed` or `TooLarge`."""

    def __init__(self, container: Container, layout: Layout | None = None) -> None:
        self.container = container
        self.names = [container.full_name(name) for name in container.operation_names]
        with deep_nesting():
            self.operations = Operations(container)
            self.attributes = self._in_first_fitting(
                [layout] if layout and layout.encoding else self._possible_layouts()
            )

    def _in_first_fitting(self, layouts: list[Layout]) -> Attributes:
        failures = []
        for layout in layouts:
            table = Attributes(self.container, layout)
            try:
                self._read_varying(table)
            except Malformed as error:
                failures.append((table.count - table.values.count(None), error))
            else:
                return table
        failure = max(failures, key=lambda each: each[0])[1]
        if len(failures) > 1:
            failure.message += ". No known layout fits: the file is damaged, or from a newer release"
        raise failure

    def _possible_layouts(self) -> list[Layout]:
        """One for each encoding, the likeliest first. Releases and their trunk share a producer string."""
        native = [layout for layout in LAYOUTS.values() if layout.encoding]
        if self.container.producer.startswith("MLIR22.1."):
            return native[:1]
        native.sort(key=lambda layout: not layout.producer.startswith(f"MLIR{self.container.release}."))
        return [
            layout for at, layout in enumerate(native) if all(layout.encoding != each.encoding for each in native[:at])
        ]

    def _read_varying(self, table: Attributes) -> None:
        Batches(table).decoded(table.having("llvm", *map(CODE_OF_KIND.__getitem__, VARYING_KINDS)))

    @property
    def layout_name(self) -> str:
        """The first that fits; `text` if the file has no native attribute to tell by."""
        return self.attributes.layout.name if self._has_native_entries() else "text"

    def _has_native_entries(self) -> bool:
        return any(map(self.attributes.is_native, self.attributes.of_llvm.tolist()))

    def fits(self, layout: Layout) -> bool:
        table = self.attributes
        if not self._has_native_entries():
            return True
        if not layout.encoding or layout.encoding == table.layout.encoding:
            return bool(layout.encoding)
        try:
            self._read_varying(Attributes(self.container, layout))
        except Malformed:
            return False
        return True

    def document(self) -> BytecodeDocument:
        with deep_nesting():
            document, batches = BytecodeDocument(from_text=self.attributes.from_text), Batches(self.attributes)
            values = batches.decoded(self.attributes.of_llvm)
            used = [value for value in dict.fromkeys(values) if type(value) is Attribute]
            document.used = [each for each in (reachable(used) if document.from_text else used) if each.kind in SCHEMA]
            self._add_operations(document, batches)
        return document

    def _named(self, wanted: Collection[str]) -> Flags:
        return np.array([name in wanted for name in self.names], np.bool_)[self.operations.names]

    def _enclosing(self, is_candidate: Flags) -> Numbers:
        """For each operation, the position of the nearest candidate around it, or -1."""
        around = self.operations.parents.copy()
        while (is_passed := (around >= 0) & ~is_candidate[around]).any():
            around[is_passed] = around[around[is_passed]]
        return around

    def _add_operations(self, document: Document, batches: Batches) -> None:
        operations, is_function = self.operations, self._named({"llvm.func"})
        functions = self._functions(np.flatnonzero(is_function), batches)
        document.functions = list(functions.values())
        is_plain = np.zeros(self.attributes.count, np.bool_)
        is_plain[self.attributes.having("builtin", Code.FILE)] = True
        has_attributes = self._named({*_LEADING, *_CALLS}) | (operations.dictionaries >= 0)
        positions = np.flatnonzero((has_attributes | ~is_plain[operations.locations]) & ~is_function)
        attributes = map(self._attributes_of, operations.stored(positions[has_attributes[positions]]))
        made = map(
            Operation,
            map(self.names.__getitem__, operations.names[positions].tolist()),
            operations.starts[positions].tolist(),
            self._locations(positions, batches),
            [next(attributes) if has_any else {} for has_any in has_attributes[positions].tolist()],
        )
        for operation, owner in zip(made, self._enclosing(is_function)[positions].tolist(), strict=True):
            (functions[owner].operations if owner >= 0 else document.others).append(operation)

    def _functions(self, positions: Numbers, batches: Batches) -> dict[int, Function]:
        operations = self.operations
        has_body = np.zeros(len(operations.starts) + 1, np.bool_)
        has_body[operations.parents] = True
        functions: dict[int, Function] = {}
        for position, at, module, location, is_defined in zip(
            positions.tolist(),
            operations.starts[positions].tolist(),
            self._enclosing(self._named(_MODULES))[positions].tolist(),
            self._locations(positions, batches),
            has_body[positions].tolist(),
            strict=True,
        ):
            function = functions[position] = _StoredFunction(at, module)
            function.location, function.has_body, function.source = location, is_defined, self
        for stored in operations.stored(positions[operations.dictionaries[positions] >= 0]):
            self._dictionary(stored)  # A name is read late, when damage can no longer be reported.
        return functions

    def _locations(self, positions: Numbers, batches: Batches) -> list[Any]:
        indexes = self.operations.locations[positions]
        locations = batches.decoded(indexes)
        if not batches.all_are(is_location, different(indexes)):
            for start, _, location, *_ in self.operations.stored(positions):
                self.attributes.location(location, Cursor(self.container.data, start, start, "an operation"))
        return locations

    def _dictionary(self, stored: Stored) -> dict[str, Any]:
        if stored[3] < 0:
            return {}
        dictionary = self.attributes.get(stored[3])
        if not isinstance(dictionary, Attribute) or dictionary.kind != "dictionary":
            raise Malformed("an operation has attributes that are no dictionary", stored[0])
        return dict(dictionary.fields)

    def _attributes_of(self, stored: Stored) -> dict[str, Any]:
        name, table, found = self.names[stored[1]], self.attributes, self._dictionary(stored)
        if stored[4] >= 0 and self.container.operation_names[stored[1]].is_registered:
            cursor = self.container.properties(stored[4])
            for key, is_required in _LEADING.get(name, ()):
                value = table.read(cursor) if is_required else table.read_optional(cursor)
                if value is not None:
                    found["dbg_expr" if key == "dbg_exprs" and _is_one_expression(value) else key] = value
            if name in _CALLS:
                found["callee"] = self._first_symbol(cursor)
        if isinstance(callee := found.get("callee"), Attribute):
            found["callee"] = callee.get("name")
        return found

    def _first_symbol(self, cursor: Cursor) -> Attribute | None:
        """All that stands before a call's `callee` is optional, and no symbol."""
        while cursor.at < cursor.end and ((stored := cursor.varint()) & 1 or not stored):
            value = self.attributes.get(stored >> 1) if stored and stored >> 1 < self.attributes.count else None
            if isinstance(value, Attribute) and value.kind == "symbol":
                return value
        return None

    def function_name(self, at: int) -> str:
        """Empty if no known release has these properties."""
        stored = self.operations.starting_at(at)
        if isinstance(name := self._dictionary(stored).get("sym_name"), str):
            return name
        names: list[tuple[bool, bool, str]] = []
        for described, fits in self._function_properties.items() if stored[4] >= 0 else ():
            try:
                index = properties.read(self.container.properties(stored[4]), described, 6)["sym_name"]
                name = self.attributes.get(index) if type(index) is int and index < self.attributes.count else None
            except Malformed:
                continue
            if isinstance(name, str):
                # Read as another release's, an absent property passes for attribute 0.
                names.append((fits, index != 0, name))
        return max(names, key=lambda each: each[:2])[2] if names else ""

    @cached_property
    def _function_properties(self) -> dict[tuple[properties.Property, ...], bool]:
        """Each form of `llvm.func`, and whether a release that has it fits this file's attributes."""
        forms: dict[tuple[properties.Property, ...], bool] = {}
        with deep_nesting():
            for release, table in properties.tables().items():
                forms[table["llvm.func"]] = forms.get(table["llvm.func"]) or self.fits(LAYOUTS[release])
        return forms


def _is_one_expression(value: Value) -> bool:
    """Up to LLVM 19, a global has one `dbg_expr` in the place of the array."""
    return type(value) is Attribute and value.kind == "di_global_variable_expression"


class _StoredFunction(Function):
    """Its name takes some search, and is seldom needed."""

    source: Bytecode

    @property
    def name(self) -> str:
        return self.source.function_name(self.at)
