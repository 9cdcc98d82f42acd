"""Reads a `.mlirbc` file, in whichever layout fits it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kernel_lsp.frontends.mlir import properties
from kernel_lsp.frontends.mlir.builtin import Code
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
    reachable,
)
from kernel_lsp.frontends.mlir.operations import Operations, Stored
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.wire import Cursor, Malformed, varint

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
_FILE_LOCATION = varint(Code.FILE)[0]


@dataclass
class BytecodeDocument(Document):
    from_text: set[Attribute] = field(default_factory=set)
    """The attributes that have an entry of their own, in text."""


class Bytecode:
    """Raises `Malformed` or `TooLarge`."""

    def __init__(self, container: Container, layout: Layout | None = None) -> None:
        self.container = container
        self.names = [container.full_name(name) for name in container.operation_names]
        self._operation_cursor = Cursor(container.data, 0, len(container.data), "an operation")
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
        codes = {varint(CODE_OF_KIND[kind]) for kind in VARYING_KINDS}
        data, starts = self.container.data, self.container.entry_starts
        for index in table.of_llvm:
            if data[starts[index] : starts[index] + 1] in codes and table.is_native(index):
                table.get(index)

    @property
    def layout_name(self) -> str:
        """The first that fits; `text` if the file has no native attribute to tell by."""
        return self.attributes.layout.name if self._has_native_entries() else "text"

    def _has_native_entries(self) -> bool:
        return any(map(self.attributes.is_native, self.attributes.of_llvm))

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
            document = BytecodeDocument(from_text=self.attributes.from_text)
            values = [self.attributes.get(index) for index in self.attributes.of_llvm]
            used = list(dict.fromkeys(value for value in values if isinstance(value, Attribute)))
            document.used = [each for each in (reachable(used) if document.from_text else used) if each.kind in SCHEMA]
            self._add_operations(document)
        return document

    def _add_operations(self, document: Document) -> None:
        container, names = self.container, self.names
        data, starts, dialects = container.data, container.entry_starts, container.entry_dialects
        builtin = next((n for n in range(len(container.dialects)) if container.dialect_name(n) == "builtin"), None)
        matters = [name in _LEADING_PROPERTIES or name in _CALLS for name in names]
        owners: dict[int, tuple[int, Function | None]] = {-1: (0, None)}
        parents = {stored[5] for stored in self.operations.all}
        for position, stored in enumerate(self.operations.all):
            start, name, location, dictionary, _, parent = stored
            module, function = owners[parent]
            is_plain = data[starts[location]] == _FILE_LOCATION and dialects[location] == builtin
            if names[name] == "llvm.func":
                function = _StoredFunction(start, module, self, stored)
                function.location, function.has_body = self._location(stored), position in parents
                document.functions.append(function)
                self._dictionary(stored)  # Its name is read late, when damage can no longer be reported.
            elif (has_attributes := matters[name] or dictionary >= 0) or not is_plain:
                attributes = self._attributes_of(stored) if has_attributes else {}
                operation = Operation(names[name], start, self._location(stored), attributes)
                (function.operations if function else document.others).append(operation)
            if position in parents:
                owners[position] = (start if names[name] in _MODULES else module, function)

    def _location(self, stored: Stored) -> Attribute:
        self._operation_cursor.at = stored[0]
        return self.attributes.location(stored[2], self._operation_cursor)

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

    def function_name(self, stored: Stored) -> str:
        """Empty if no known release has these properties."""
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

    def __init__(self, at: int, module: int, bytecode: Bytecode, stored: Stored) -> None:
        super().__init__(at, module)
        self._bytecode, self._stored = bytecode, stored

    @property
    def name(self) -> str:
        return self._bytecode.function_name(self._stored)
