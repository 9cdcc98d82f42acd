"""The builtin dialect's own encodings, as far as debug info uses them."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import Protocol

from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.model import UNKNOWN, Attribute, Integer, Value
from kernel_lsp.frontends.mlir.wire import Cursor, signed, varint


class _Entries(Protocol):
    """The other attributes of the file, which an entry refers to by index."""

    container: Container
    count: int

    def cursor(self, index: int) -> Cursor: ...
    def dialect(self, index: int) -> str: ...
    def is_native(self, index: int) -> bool: ...
    def location(self, index: int, user: Cursor) -> Attribute: ...
    def read(self, cursor: Cursor) -> Value: ...
    def read_string(self, cursor: Cursor) -> str: ...


class Code(IntEnum):
    ARRAY = 0
    DICTIONARY = 1
    STRING = 2
    SYMBOL = 4
    UNIT = 7
    INTEGER = 8
    CALLSITE = 10
    FILE = 11
    FUSED = 12
    FUSED_WITH_METADATA = 13
    NAME = 14
    UNKNOWN = 15
    DENSE_ARRAY = 17
    DISTINCT = 21
    FILE_RANGE = 22


_INTEGER_TYPE, _INDEX_TYPE = 0, 1
_SIGNEDNESS = ("i", "si", "ui", "i")


def decode(table: _Entries, cursor: Cursor) -> Value:
    start = cursor.at
    read = _READERS.get(cursor.varint())
    value = read(table, cursor, start) if read else None
    if value is None:
        return Attribute("opaque", {}, start)
    cursor.finish()
    return value


def _name(table: _Entries, cursor: Cursor) -> str:
    name = table.read(cursor)
    if type(name) is not str:
        raise cursor.error("has something else than a string as a name")
    return name


def _child(table: _Entries, cursor: Cursor) -> Attribute:
    return table.location(cursor.index(table.count, "attribute"), cursor)


def _file(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("file", {"name": _name(table, cursor), "numbers": (cursor.varint(), cursor.varint())}, start)


def _file_range(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("file", {"name": _name(table, cursor), "numbers": tuple(cursor.varints(cursor.count()))}, start)


def _children(table: _Entries, cursor: Cursor) -> tuple[Attribute, ...]:
    count = cursor.count()
    if count == 1:
        return (_child(table, cursor),)
    return tuple([_child(table, cursor) for _ in range(count)]) or (UNKNOWN,)


def _fused(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("fused", {"children": _children(table, cursor)}, start)


def _fused_with_metadata(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("fused", {"children": _children(table, cursor), "metadata": table.read(cursor)}, start)


def _named(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("name", {"name": _name(table, cursor), "child": _child(table, cursor)}, start)


def _callsite(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("callsite", {"callee": _child(table, cursor), "caller": _child(table, cursor)}, start)


def _distinct(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    cursor.index(table.count, "attribute")
    return Attribute("distinct", {}, start)


def _array(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("array", {"items": tuple([table.read(cursor) for _ in range(cursor.count())])}, start)


def _dictionary(table: _Entries, cursor: Cursor, start: int) -> Attribute:
    return Attribute("dictionary", {_name(table, cursor): table.read(cursor) for _ in range(cursor.count())}, start)


_READERS: dict[int, Callable[[_Entries, Cursor, int], Value | None]] = {
    Code.ARRAY: _array,
    Code.DICTIONARY: _dictionary,
    Code.STRING: lambda table, cursor, _: table.read_string(cursor),
    Code.SYMBOL: lambda table, cursor, start: Attribute("symbol", {"name": _name(table, cursor)}, start),
    Code.INTEGER: lambda table, cursor, _: _integer(table, cursor),
    Code.CALLSITE: _callsite,
    Code.FILE: _file,
    Code.FUSED: _fused,
    Code.FUSED_WITH_METADATA: _fused_with_metadata,
    Code.NAME: _named,
    Code.UNKNOWN: lambda *_: UNKNOWN,
    Code.DISTINCT: _distinct,
    Code.FILE_RANGE: _file_range,
}


def _integer(table: _Entries, cursor: Cursor) -> Integer | bool | None:
    """None if it is wider than 64 bits."""
    index = table.count + cursor.index(table.container.type_count, "type")
    described = table.cursor(index)
    code = described.varint() if table.is_native(index) and table.dialect(index) == "builtin" else None
    if code == _INDEX_TYPE:
        return Integer(cursor.signed(), "index")
    if code != _INTEGER_TYPE:
        raise cursor.error("is an integer whose type is no integer type")
    width, signedness = divmod(described.varint(), 4)
    if not 0 < width <= 64:
        return None
    value = (cursor.byte() if width <= 8 else cursor.signed()) % (1 << width)
    name = f"{_SIGNEDNESS[signedness]}{width}"
    if name == "i1":
        return bool(value)
    return Integer(value if name[0] == "u" else value - (value >> (width - 1) << width), name)


def integer_type(name: str) -> bytes:
    found = re.fullmatch(r"([su]?i)(\d+)", name)
    if found is None:
        return varint(_INDEX_TYPE)
    return varint(_INTEGER_TYPE) + varint(int(found[2]) << 2 | _SIGNEDNESS.index(found[1]))


def integer_value(integer: Integer) -> bytes:
    width = 64 if integer.type == "index" else int(integer.type.lstrip("sui"))
    bits = integer.value % (1 << width)
    # MLIR writes the bits as they are, extended with zeros.
    return bytes([bits]) if width <= 8 else signed(bits - (bits >> 63 << 64))
