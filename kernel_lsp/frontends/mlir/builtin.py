"""The builtin dialect's own encodings, as far as debug info uses them."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from kernel_lsp.frontends.mlir.model import UNKNOWN, Attribute, Integer, Value
from kernel_lsp.frontends.mlir.wire import Cursor, signed, varint

if TYPE_CHECKING:
    from kernel_lsp.frontends.mlir.entries import Attributes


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


_FILE, _FUSED = int(Code.FILE), int(Code.FUSED)
_INTEGER_TYPE, _INDEX_TYPE = 0, 1
_SIGNEDNESS = ("i", "si", "ui", "i")


def decode(table: "Attributes", index: int, cursor: Cursor) -> Value:
    start, code = cursor.at, cursor.varint()
    value: Value
    if code in _LOCATION_READERS:
        kind, read = _LOCATION_READERS[code]
        value = Attribute(kind, read(table, cursor, code), start)
    elif code == Code.STRING:
        value = table.read_string(cursor)
    elif code == Code.DISTINCT:
        cursor.index(table.count, "attribute")
        value = Attribute("distinct", {"identity": index}, start)
    elif code == Code.UNKNOWN:
        value = UNKNOWN
    elif code == Code.ARRAY:
        value = Attribute("array", {"items": tuple([table.read(cursor) for _ in range(cursor.count())])}, start)
    elif code == Code.DICTIONARY:
        value = Attribute(
            "dictionary", {_name(table, cursor): table.read(cursor) for _ in range(cursor.count())}, start
        )
    elif code == Code.SYMBOL:
        value = Attribute("symbol", {"name": _name(table, cursor)}, start)
    elif code == Code.INTEGER and (integer := _integer(table, cursor)) is not None:
        value = integer
    else:
        return Attribute("opaque", {}, start)
    cursor.finish()
    return value


def _name(table: "Attributes", cursor: Cursor) -> str:
    name = table.read(cursor)
    if type(name) is not str:
        raise cursor.error("has something else than a string as a name")
    return name


def _child(table: "Attributes", cursor: Cursor) -> Attribute:
    return table.location(cursor.index(table.count, "attribute"), cursor)


def _file(table: "Attributes", cursor: Cursor, code: int) -> dict[str, Any]:
    name = _name(table, cursor)
    return {
        "name": name,
        "numbers": (cursor.varint(), cursor.varint()) if code == _FILE else tuple(cursor.varints(cursor.count())),
    }


def _fused(table: "Attributes", cursor: Cursor, code: int) -> dict[str, Any]:
    children = tuple([_child(table, cursor) for _ in range(cursor.count())]) or (UNKNOWN,)
    return {"children": children} if code == _FUSED else {"children": children, "metadata": table.read(cursor)}


_LOCATION_READERS: dict[int, tuple[str, Callable[["Attributes", Cursor, int], dict[str, Any]]]] = {
    Code.FILE: ("file", _file),
    Code.FILE_RANGE: ("file", _file),
    Code.FUSED: ("fused", _fused),
    Code.FUSED_WITH_METADATA: ("fused", _fused),
    Code.NAME: ("name", lambda table, cursor, _: {"name": _name(table, cursor), "child": _child(table, cursor)}),
    Code.CALLSITE: (
        "callsite",
        lambda table, cursor, _: {"callee": _child(table, cursor), "caller": _child(table, cursor)},
    ),
}


def _integer(table: "Attributes", cursor: Cursor) -> Integer | bool | None:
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
