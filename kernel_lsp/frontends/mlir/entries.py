"""Decodes a container's attributes on demand: the builtin dialect's, and the LLVM dialect's in one layout."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir import builtin
from kernel_lsp.frontends.mlir.attribute_parser import AttributeParser
from kernel_lsp.frontends.mlir.columns import Cursors, Flags, Numbers
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.identity import Identities
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE, Layout, Slot, Storage
from kernel_lsp.frontends.mlir.model import Attribute, Pool, Value, fits, is_location
from kernel_lsp.frontends.mlir.schema import SCHEMA, Field, Plain
from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH, Cursor, Malformed, varint
from kernel_lsp.model.text import decode

_IN_PROGRESS = Attribute("opaque", {})
# Most fields are at their default, which is one byte.
_DEFAULT_BYTE = {Storage.VARINT: 1, Storage.OPTIONAL: 1, Storage.BYTE: 0, Storage.LIST: 0}
_VARINT, _OPTIONAL, _REQUIRED, _STRING, _BYTE = (
    Storage.VARINT,
    Storage.OPTIONAL,
    Storage.REQUIRED,
    Storage.STRING,
    Storage.BYTE,
)


class _EarliestPool(Pool):
    """Entries are decoded in any order, and a value that stands in several has the place of the first in the file."""

    def make(self, kind: str, fields: dict[str, Any], at: int = 0) -> Attribute:
        attribute = super().make(kind, fields, at)
        attribute.at = min(attribute.at, at)
        return attribute


class Attributes:
    def __init__(self, container: Container, layout: Layout) -> None:
        self.container, self.layout = container, layout
        self.count = container.attribute_count
        self.values: list[Value | None] = [None] * self.count
        self.from_text: set[Attribute] = set()
        self.pool = _EarliestPool()
        # Entries repeat one another's files, types and flags, so each slot remembers what its varints stood for.
        self._plans: dict[str, list[tuple[int | None, str, Slot, dict[bytes, Any]]]] = {
            kind: [(_DEFAULT_BYTE.get(slot.storage), slot.field.name, slot, {}) for slot in slots]
            for kind, slots in layout.encoding.items()
        }
        self._identities = Identities(self.pool)
        self._dialects = [container.dialect_name(index) for index in range(len(container.dialects))]

    def dialect(self, index: int) -> str:
        return self._dialects[self.container.entry_dialects[index]]

    def cursor(self, index: int) -> Cursor:
        starts = self.container.entry_starts
        return Cursor(self.container.data, starts[index], starts[index + 1], "an attribute")

    def cursors(self, indexes: Numbers) -> Cursors:
        starts = np.asarray(self.container.entry_starts)
        return self.container.words.cursors(starts[indexes], starts[indexes + 1])

    def is_native(self, index: int) -> bool:
        return bool(self.container.entry_marks[index] & 1)

    def of_dialect(self, dialect: str) -> Flags:
        wanted = np.array([name == dialect for name in self._dialects], np.bool_)
        return wanted.take(np.asarray(self.container.entry_dialects)[: self.count])

    @cached_property
    def of_llvm(self) -> Numbers:
        return np.flatnonzero(self.of_dialect("llvm"))

    @cached_property
    def _first_bytes(self) -> dict[str, NDArray[np.uint8]]:
        """For the two dialects that are read, what each native entry starts with. Other entries have 0."""
        starts, marks = np.asarray(self.container.entry_starts), np.asarray(self.container.entry_marks)[: self.count]
        firsts = self.container.words.bytes.take(starts[: self.count]) * ((marks & 1 == 1) & (marks > 1))
        return {dialect: firsts * self.of_dialect(dialect) for dialect in ("builtin", "llvm")}

    def having(self, dialect: str, *codes: int) -> Numbers:
        """The native attributes of some kinds."""
        return np.flatnonzero(np.logical_or.reduce([self._first_bytes[dialect] == varint(code)[0] for code in codes]))

    def _builtin(self, index: int, code: builtin.Code) -> Cursor:
        cursor = self.cursor(min(index, self.count - 1))
        if index >= self.count or self.dialect(index) != "builtin" or cursor.varint() != code:
            raise cursor.error(f"is no {code.name.lower().replace('_', ' ')}, and is used as one")
        return cursor

    def items(self, index: int, width: int) -> list[int]:
        """The indexes in an array (`width` 1) or a dictionary (2)."""
        cursor = self._builtin(index, builtin.Code.ARRAY if width == 1 else builtin.Code.DICTIONARY)
        return [cursor.index(self.count, "attribute") for _ in range(cursor.count() * width)]

    def sizes(self, index: int) -> tuple[int, ...]:
        """Of an `array<i32>`."""
        cursor = self._builtin(index, builtin.Code.DENSE_ARRAY)
        cursor.varints(3)
        data = cursor.rest()
        return tuple(int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4))

    def get(self, index: int) -> Value:
        value = self.values[index]
        if value is None:
            self.values[index] = _IN_PROGRESS
            try:
                value = self._decode(index)
            finally:
                self.values[index] = value
        elif value is _IN_PROGRESS:
            raise self.cursor(index).error("contains itself, which makes MLIR's reader hang")
        return value

    def read(self, cursor: Cursor) -> Value:
        index = cursor.index(self.count, "attribute")
        value = self.values[index]
        return self.get(index) if value is None or value is _IN_PROGRESS else value

    def read_optional(self, cursor: Cursor) -> Value | None:
        stored = cursor.index(self.count << 1, "attribute", shift=1)
        if stored and not stored & 1:
            raise cursor.error("has an optional attribute that is neither present nor absent")
        return self.get(stored >> 1) if stored else None

    def read_string(self, cursor: Cursor) -> str:
        return self.container.string(cursor.index(self.container.string_count, "string"))

    def location(self, index: int, user: Cursor) -> Attribute:
        value = self.get(index)
        if type(value) is Attribute and is_location(value):
            return value
        raise user.error(f"has attribute {index} as a location, and that is none")

    def _decode(self, index: int) -> Value:
        container = self.container
        cursor = Cursor(
            container.data, container.entry_starts[index], container.entry_starts[index + 1], "an attribute"
        )
        dialect = self._dialects[container.entry_dialects[index]]
        if not container.entry_marks[index] & 1:
            return self._from_text(index, cursor, dialect)
        if dialect == "builtin":
            return builtin.decode(self, cursor)
        return self._native(cursor) if dialect == "llvm" else Attribute("opaque", {"dialect": dialect}, cursor.at)

    def _native(self, cursor: Cursor) -> Attribute:
        start = cursor.at
        kind = KIND_OF_CODE[cursor.index(len(KIND_OF_CODE), "the LLVM dialect's attribute code")]
        cursor.what = f"a `{kind}`"
        fields: dict[str, Any] = {}
        data, at, end = cursor.data, cursor.at, cursor.end
        for default, name, slot, known in self._plans[kind]:
            first = data[at] if at < end else -1
            if first == default:
                at += 1
                continue
            after = at + VARINT_LENGTH[first]
            stored = data[at:after]
            if after > end or (value := known.get(stored)) is None:
                cursor.at = at
                value = self._slot(slot, cursor)
                if cursor.at == after:
                    known[stored] = value
                after = cursor.at
            if value is not None:
                fields[name] = value
            at = after
        cursor.at = at
        cursor.finish()
        return self.pool.make(kind, fields, start)

    def _slot(self, slot: Slot, cursor: Cursor) -> Any:
        """None for a default."""
        field, storage = slot
        if storage is _VARINT:
            return cursor.varint() or None
        if storage is _OPTIONAL:
            if field.type is Plain.OPTIONAL_NUMBER:
                stored = cursor.varint()
                return stored >> 1 if stored else None
            value = self.read_optional(cursor)
            return None if value is None else _checked(value, field, cursor)
        if storage is _REQUIRED:
            return _checked(self.read(cursor), field, cursor)
        if storage is _STRING:
            return self.read_string(cursor)
        if (flag := cursor.byte()) > 1:
            raise cursor.error(f"has {flag} in the place of the flag of `{field.name}`")
        if storage is _BYTE or not flag:
            return bool(flag) or None
        if field.type is Plain.NUMBER:
            return tuple(cursor.varints(cursor.count())) or None
        return tuple([_checked(self.read_optional(cursor), field, cursor) for _ in range(cursor.count())]) or None

    def _from_text(self, index: int, cursor: Cursor, dialect: str) -> Value:
        start, data = cursor.at, cursor.rest()
        if not data.endswith(b"\0"):
            raise cursor.error("in text does not end with a NUL")
        text = decode(data[:-1])
        if dialect != "llvm" or text.removeprefix("#llvm.").partition("<")[0] not in SCHEMA:
            return Attribute("opaque", {"dialect": dialect, "text": text}, start)
        parser = AttributeParser(text, Pool())
        try:
            parsed = parser.hashed()
            if parser.start() < len(text) or not isinstance(parsed, Attribute):
                raise parser.expected("the end of the attribute")
        except Malformed as error:
            raise Malformed(f"in an attribute stored as text: {error.message}", start + error.start) from None
        attribute = self._identities.adopt(parsed, index, start)
        self.from_text.add(attribute)
        return attribute


def _checked(value: Value | None, field: Field, cursor: Cursor) -> Value:
    if value is None or not fits(value, field):
        raise cursor.error(f"has something else than {field.title} as its `{field.name}`")
    return value
