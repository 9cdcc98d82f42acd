"""The attributes of stored operations, from their dictionaries and their leading properties."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.columns import Cursors, Irregular, Lists, Numbers
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.wire import Cursor

# Their first properties have been the same in every release, so no release need be known to check a file.
_LEADING = {
    "llvm.br": "loop_annotation?",
    "llvm.cond_br": "branch_weights? loop_annotation?",
    "llvm.intr.dbg.declare": "locationExpr? varInfo!",
    "llvm.intr.dbg.value": "locationExpr? varInfo!",
    "llvm.intr.dbg.label": "label!",
    "llvm.mlir.global": "addr_space? alignment? comdat? constant? dbg_exprs?",
}
CALLS = frozenset({"llvm.call", "llvm.invoke"})
OF_INTEREST = frozenset({*_LEADING, *CALLS})
_MOST_PROPERTIES = 100
"""`llvm.func` has up to 66."""

_Found = dict[str, Any]


def attributes_of(bytecode: Bytecode, positions: Numbers) -> list[_Found]:
    operations, table = bytecode.operations, bytecode.attributes
    found: list[_Found] = [{} for _ in range(len(positions))]
    rows = np.flatnonzero(operations.dictionaries[positions] >= 0)
    for row, stored in zip(rows.tolist(), operations.stored(positions[rows]), strict=True):
        attributes = found[row] = bytecode.dictionary_of(stored)
        if isinstance(callee := attributes.get("callee"), Attribute):
            attributes["callee"] = callee.get("name")
    rows = with_properties(bytecode, CALLS, positions)
    for row, index in zip(rows.tolist(), operations.properties[positions[rows]].tolist(), strict=True):
        found[row]["callee"] = _callee(table, bytecode.container.properties(index))
    for key, rows, indexes in leading_properties(bytecode, positions):
        for row, value in zip(rows.tolist(), bytecode.decoded(indexes), strict=True):
            found[row]["dbg_expr" if key == "dbg_exprs" and _is_one_expression(value) else key] = value
    return found


def with_properties(bytecode: Bytecode, names: Collection[str], positions: Numbers) -> Numbers:
    operations, stored = bytecode.operations, bytecode.container.operation_names
    is_alike = [name in names and each.is_registered for name, each in zip(operations.spellings, stored, strict=True)]
    rows = np.flatnonzero(np.array(is_alike, np.bool_).take(operations.names.take(positions)))
    return rows.compress(operations.properties.take(positions.take(rows)) >= 0)


def property_cursors(container: Container, indexes: Numbers) -> Cursors:
    starts, ends = np.asarray(container.property_starts), np.asarray(container.property_ends)
    return container.words.cursors(starts.take(indexes), ends.take(indexes))


def leading_properties(bytecode: Bytecode, positions: Numbers) -> Iterator[tuple[str, Numbers, Numbers]]:
    """A property's name, the rows of `positions` that have it, and their attributes. A name may come twice."""
    container, table = bytecode.container, bytecode.attributes
    for name, words in _LEADING.items():
        rows = with_properties(bytecode, [name], positions)
        indexes = bytecode.operations.properties.take(positions.take(rows))
        cursors = property_cursors(container, indexes)
        for word in words.split() if len(rows) else ():
            is_optional, places, stored = word.endswith("?"), cursors.at, cursors.varint()
            is_wrong = (cursors.at > cursors.end) | (stored >> is_optional >= table.count)
            if (is_wrong := is_wrong | is_optional & (stored > 0) & (stored & 1 == 0)).any():
                cursor = container.properties(int(indexes[is_wrong][0]))
                cursor.at = int(places[is_wrong][0])
                (table.read_optional if is_optional else table.read)(cursor)  # It raises the error.
            is_given = stored >= is_optional
            yield word[:-1], rows[is_given], stored[is_given] >> is_optional


def property_numbers(bytecode: Bytecode, positions: Numbers) -> list[Lists]:
    """All that stands in the properties of some operations, in parts. Raises `Irregular` unless it is all varints."""
    parts: list[Lists] = []
    rows = np.flatnonzero(bytecode.operations.properties[positions] >= 0)
    cursors = property_cursors(bytecode.container, bytecode.operations.properties[positions[rows]])
    while (is_left := cursors.at < cursors.end).any() and len(parts) < _MOST_PROPERTIES:
        parts.append(Lists(rows[is_left], cursors.varint(is_left)[is_left]))
    if (cursors.at != cursors.end).any():
        raise Irregular
    return parts


def _is_one_expression(value: object) -> bool:
    """Up to LLVM 19, a global has one `dbg_expr` in the place of the array."""
    return type(value) is Attribute and value.kind == "di_global_variable_expression"


def _callee(table: Attributes, cursor: Cursor) -> Any:
    """All that stands before a call's `callee` is optional, and no symbol."""
    while cursor.at < cursor.end and ((stored := cursor.varint()) & 1 or not stored):
        value = table.get(stored >> 1) if stored and stored >> 1 < table.count else None
        if isinstance(value, Attribute) and value.kind == "symbol":
            return value.get("name")
    return None
