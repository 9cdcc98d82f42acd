"""The attributes of stored operations, from their dictionaries and their leading properties."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kernel_lsp.frontends.mlir.batches import Batches
from kernel_lsp.frontends.mlir.columns import Numbers
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.operations import Stored
from kernel_lsp.frontends.mlir.wire import Cursor, Malformed

if TYPE_CHECKING:
    from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode

# Their first properties have been the same in every release, so no release need be known to check a file.
_LEADING = {
    "llvm.br": "loop_annotation?",
    "llvm.cond_br": "branch_weights? loop_annotation?",
    "llvm.intr.dbg.declare": "locationExpr? varInfo!",
    "llvm.intr.dbg.value": "locationExpr? varInfo!",
    "llvm.intr.dbg.label": "label!",
    "llvm.mlir.global": "addr_space? alignment? comdat? constant? dbg_exprs?",
}
_CALLS = frozenset({"llvm.call", "llvm.invoke"})
OF_INTEREST = frozenset({*_LEADING, *_CALLS})

_Found = dict[str, Any]


def dictionary_of(table: Attributes, stored: Stored) -> _Found:
    if stored[3] < 0:
        return {}
    dictionary = table.get(stored[3])
    if not isinstance(dictionary, Attribute) or dictionary.kind != "dictionary":
        raise Malformed("an operation has attributes that are no dictionary", stored[0])
    return dict(dictionary.fields)


def attributes_of(bytecode: "Bytecode", batches: Batches, positions: Numbers) -> list[_Found]:
    operations, table = bytecode.operations, bytecode.attributes
    names, properties = operations.names[positions], operations.properties[positions]
    found: list[_Found] = [{} for _ in range(len(positions))]
    rows = np.flatnonzero(operations.dictionaries[positions] >= 0)
    for row, stored in zip(rows.tolist(), operations.stored(positions[rows]), strict=True):
        attributes = found[row] = dictionary_of(table, stored)
        if isinstance(callee := attributes.get("callee"), Attribute):
            attributes["callee"] = callee.get("name")
    is_registered = [each.is_registered for each in bytecode.container.operation_names]
    for name in sorted(OF_INTEREST.intersection(bytecode.names)):
        is_alike = np.array([each == name for each in bytecode.names]) & is_registered
        rows = np.flatnonzero(is_alike[names] & (properties >= 0))
        theirs = list(map(found.__getitem__, rows.tolist()))
        if name in _CALLS:
            for attributes, index in zip(theirs, properties[rows].tolist(), strict=True):
                attributes["callee"] = _callee(table, bytecode.container.properties(index))
        else:
            _add_leading(table, batches, _LEADING[name].split(), properties[rows], theirs)
    return found


def _add_leading(table: Attributes, batches: Batches, words: list[str], indexes: Numbers, found: list[_Found]) -> None:
    container = table.container
    ends = np.asarray(container.property_ends)[indexes]
    cursors = container.words.cursors(np.asarray(container.property_starts)[indexes], ends)
    for word in words:
        key, is_optional, places, stored = word[:-1], word.endswith("?"), cursors.at, cursors.varint()
        rows = np.flatnonzero(stored > 0 if is_optional else stored >= 0)
        is_wrong = (cursors.at > ends) | (stored >> is_optional >= table.count)
        if (is_wrong := is_wrong | is_optional & (stored > 0) & (stored & 1 == 0)).any():
            cursor = container.properties(int(indexes[is_wrong][0]))
            cursor.at = int(places[is_wrong][0])
            (table.read_optional if is_optional else table.read)(cursor)  # It raises the error.
        for row, value in zip(rows.tolist(), batches.decoded(stored[rows] >> is_optional), strict=True):
            found[row]["dbg_expr" if key == "dbg_exprs" and _is_one_expression(value) else key] = value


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
