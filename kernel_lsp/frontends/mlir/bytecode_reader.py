"""Reads a `.mlirbc` file, in whichever layout fits it."""

from contextlib import suppress
from functools import cache, cached_property
from typing import Any, cast

from kernel_lsp.frontends.mlir import properties
from kernel_lsp.frontends.mlir.column_decoder import decode_together
from kernel_lsp.frontends.mlir.column_reader import ColumnReader
from kernel_lsp.frontends.mlir.column_store import ColumnStore
from kernel_lsp.frontends.mlir.columns import Irregular, Numbers
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.layouts import CODE_OF_KIND, LAYOUTS, VARYING_KINDS, Layout
from kernel_lsp.frontends.mlir.model import Attribute, Value, deep_nesting
from kernel_lsp.frontends.mlir.operations import Operations, Stored
from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH, Malformed

_Form = tuple[properties.Property, ...]
"""The properties of `llvm.func` in some release."""


class Bytecode:
    """Raises `Malformed` or `TooLarge`."""

    def __init__(self, container: Container, layout: Layout | None = None) -> None:
        self.container = container
        self.store: ColumnStore | None = None
        """Of a large file in which nothing is irregular."""
        layouts = [layout] if layout and layout.encoding else self._possible_layouts()
        with deep_nesting():
            self.operations = Operations(container)
            self.attributes = (container.is_large and self._in_columns(layouts)) or self._in_first_fitting(layouts)
        self.names = self.operations.spellings

    def _in_columns(self, layouts: list[Layout]) -> Attributes | None:
        with suppress(Irregular):
            table = Attributes(self.container, layouts[0])
            self._column_reader = ColumnReader(table)
            for layout in layouts:
                table = table if layout is table.layout else Attributes(self.container, layout)
                if layout is layouts[-1] or self._column_reader.fits(table):
                    self.store = self._column_reader.read(table)
                    return table
        return None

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
        for index in table.having("llvm", *map(CODE_OF_KIND.__getitem__, VARYING_KINDS)).tolist():
            table.get(index)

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
        if self.store:
            return self._column_reader.fits(Attributes(self.container, layout))
        try:
            self._read_varying(Attributes(self.container, layout))
        except Malformed:
            return False
        return True

    def dictionary_of(self, operation: Stored) -> dict[str, Any]:
        if operation[3] < 0:
            return {}
        dictionary = self.attributes.get(operation[3])
        if not isinstance(dictionary, Attribute) or dictionary.kind != "dictionary":
            raise Malformed("an operation has attributes that are no dictionary", operation[0])
        return dict(dictionary.fields)

    def decoded(self, indexes: Numbers) -> list[Value]:
        values = list(map(self.attributes.values.__getitem__, indexes.tolist()))
        if None not in values:
            return cast(list[Value], values)
        if self.store:
            decode_together(self.attributes, self.store, indexes)
        return list(map(self.attributes.get, indexes.tolist()))

    def function_name(self, at: int) -> str:
        """Empty if no known release has these properties."""
        stored = self.operations.starting_at(at)
        if isinstance(name := self.dictionary_of(stored).get("sym_name"), str):
            return name
        names: dict[_Form, tuple[bool, str]] = {}
        for form in self._forms_of_length(stored[4]) if stored[4] >= 0 else ():
            try:
                index = properties.read(self.container.properties(stored[4]), form, 6)["sym_name"]
                name = self.attributes.get(index) if type(index) is int and index < self.attributes.count else None
            except Malformed:
                continue
            if isinstance(name, str):
                # Read as another release's, an absent property passes for attribute 0.
                names[form] = index != 0, name
        if len(names) > 1:
            return names[max(names, key=lambda form: (form in self._fitting_forms, names[form][0]))][1]
        return "".join(name for _, name in names.values())

    def _forms_of_length(self, index: int) -> list[_Form]:
        """Each property of a function is one varint."""
        cursor, count = self.container.properties(index), 0
        data, at = cursor.data, cursor.at
        while at < cursor.end:
            at, count = at + VARINT_LENGTH[data[at]], count + 1
        return [form for form in _function_forms() if len(form) == count]

    @cached_property
    def _fitting_forms(self) -> set[_Form]:
        """Those of the releases that fit this file's attributes."""
        with deep_nesting():
            return {table["llvm.func"] for release, table in properties.tables().items() if self.fits(LAYOUTS[release])}


@cache
def _function_forms() -> list[_Form]:
    return list(dict.fromkeys(table["llvm.func"] for table in properties.tables().values()))
