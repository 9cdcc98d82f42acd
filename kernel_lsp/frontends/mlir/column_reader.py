"""Reads all attributes of a file into columnar tables. Errors are left to `Attributes.get`, which can explain them."""

import re
from collections.abc import Callable, Collection
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.column_store import (
    ABSENT,
    KINDS,
    NUMBER_OF_KIND,
    ColumnStore,
    ColumnTable,
    Holds,
    kind_table,
)
from kernel_lsp.frontends.mlir.columns import TOO_WIDE, Flags, Irregular, Lists, Numbers, different
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE, VARYING_KINDS, Slot, Storage
from kernel_lsp.frontends.mlir.model import LOCATIONS, Attribute, Integer, Value, reachable
from kernel_lsp.frontends.mlir.schema import SCHEMA, Field, Kinds, Plain
from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH, Malformed, varint
from kernel_lsp.model.text import decode

LOCATION_KINDS = frozenset({*LOCATIONS, "range", "foreign"})
_KINDS_OF_PLAIN: dict[Plain, Collection[str]] = {
    Plain.STRING: ["string"],
    Plain.BOOLEAN_ATTRIBUTE: ["boolean"],
    Plain.INTEGER_ATTRIBUTE: ["integer"],
}
_KIND_OF_BUILTIN = {
    Code.FILE_RANGE: "range",
    Code.FUSED_WITH_METADATA: "fused",
    **{code: code.name.lower() for code in Code if code.name.lower() in KINDS},
}
_MNEMONIC = re.compile(rb"(?:#llvm\.)?(%s)(?:<|\0\Z)" % "|".join(SCHEMA).encode())
_MIXER = 0x5851F42D4C957F2D


def _require(condition: object) -> None:
    if not condition:
        raise Irregular


class _Filler:
    """Reads the entries of one kind, field by field."""

    def __init__(self, attributes: Attributes, kinds: NDArray[np.uint8], kind: str, indexes: Numbers) -> None:
        self.attributes, self._kinds, self.kind = attributes, kinds, kind
        self.table, self.cursors = ColumnTable(indexes), attributes.cursors(indexes)
        self.codes = self.cursors.byte()

    def add(self, name: str, holds: Holds, values: Numbers | Lists) -> None:
        self.table.holds[name] = holds
        if isinstance(values, Lists):
            self.table.lists[name] = values
        else:
            self.table.columns[name] = values

    def below(self, limit: int, numbers: Numbers) -> Numbers:
        _require(numbers.max(initial=0) < limit)
        return numbers

    def add_attributes(self, name: str, indexes: Numbers | Lists, kinds: Collection[str] = KINDS) -> None:
        given = self.below(self.attributes.count, indexes.items if isinstance(indexes, Lists) else indexes)
        _require(kind_table({*kinds, "absent"}).take(self._kinds.take(given)).all())
        self.add(name, Holds.ATTRIBUTE, indexes)

    def lists(self, where: Flags | None = None, width: int = 1) -> Lists:
        counts = np.maximum(self.cursors.varint(where), 0) * width
        _require((counts <= self.cursors.end - self.cursors.at).all())
        return self.cursors.lists(counts)

    def add_slot(self, slot: Slot) -> None:
        (field, storage), name, cursors = slot, slot.field.name, self.cursors
        kinds = _kinds_for(field)
        if storage is Storage.VARINT:
            self.add(name, Holds.NUMBER, self.below(TOO_WIDE, cursors.varint()))
        elif storage is Storage.BYTE:
            self.add(name, Holds.FLAG, self.below(2, cursors.byte()))
        elif storage is Storage.STRING:
            self.add(name, Holds.STRING, self.below(self.attributes.container.string_count, cursors.varint()))
        elif storage is Storage.REQUIRED:
            self.add_attributes(name, cursors.varint(), kinds)
        elif field.type is Plain.OPTIONAL_NUMBER:
            self.add(name, Holds.OPTIONAL_NUMBER, _optional(self.below(TOO_WIDE, cursors.varint())))
        elif storage is Storage.OPTIONAL:
            self.add_attributes(name, _optional(cursors.varint()), kinds)
        elif field.type is Plain.NUMBER:
            self.add(name, Holds.NUMBER, self.lists(self.below(2, cursors.byte()) > 0))
        else:
            rows, stored = self.lists(self.below(2, cursors.byte()) > 0)
            _require(stored.all())
            self.add_attributes(name, Lists(rows, _optional(stored)), kinds)

    def finished(self) -> ColumnTable:
        _require((self.cursors.at == self.cursors.end).all())
        return self.table


def _kinds_for(field: Field) -> Collection[str]:
    if isinstance(field.type, Plain):
        return _KINDS_OF_PLAIN.get(field.type, KINDS)
    return field.type.members if isinstance(field.type, Kinds) else ()


def _optional(stored: Numbers) -> Numbers:
    _require(np.count_nonzero(stored) == np.count_nonzero(stored & 1))
    return (stored - 1) >> 1


def _native(filler: _Filler) -> None:
    for slot in filler.attributes.layout.encoding[filler.kind]:
        filler.add_slot(slot)
    _require(_are_different(filler.table))


def _are_different(table: ColumnTable) -> bool:
    """By a hash of each row, so a collision makes different rows count as equal."""
    hashes = np.zeros(len(table.indexes), np.int64)
    for column in table.columns.values():
        hashes += column
        hashes *= _MIXER
    for rows, items in table.lists.values():
        mixed = (items * _MIXER + np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)) * _MIXER
        np.add.at(hashes, rows, (mixed ^ mixed >> 29) * _MIXER)
        hashes *= _MIXER
    return len(different(hashes)) == len(hashes)


def _string(filler: _Filler) -> None:
    filler.add("text", Holds.STRING, filler.below(filler.attributes.container.string_count, filler.cursors.varint()))
    _require(_are_different(filler.table))


def _named(filler: _Filler, *locations: str) -> None:
    filler.add_attributes("name", filler.cursors.varint(), ["string"])
    _located(filler, *locations)


def _located(filler: _Filler, *names: str) -> None:
    for name in names:
        filler.add_attributes(name, filler.cursors.varint(), LOCATION_KINDS)


def _file(filler: _Filler) -> None:
    _named(filler)
    for name in ("line", "column"):
        filler.add(name, Holds.OPTIONAL_NUMBER, filler.below(TOO_WIDE, filler.cursors.varint()))


def _range(filler: _Filler) -> None:
    _named(filler)
    filler.lists()


def _fused(filler: _Filler) -> None:
    filler.add_attributes("children", filler.lists(), LOCATION_KINDS)
    _require(filler.table.has("children").all())
    filler.add_attributes("metadata", filler.cursors.varint(filler.codes == varint(Code.FUSED_WITH_METADATA)[0]))


def _dictionary(filler: _Filler) -> None:
    rows, items = filler.lists(width=2)
    filler.add_attributes("names", Lists(rows[::2], items[::2]), ["string"])
    filler.add_attributes("values", Lists(rows[1::2], items[1::2]))


# Those that vary come first, so that a wrong layout fails early.
_READERS: dict[str, Callable[[_Filler], object]] = {
    **dict.fromkeys(sorted(KIND_OF_CODE, key=lambda kind: kind not in VARYING_KINDS), _native),
    "string": _string,
    "distinct": lambda filler: filler.below(filler.attributes.count, filler.cursors.varint()),
    "symbol": _named,
    "unknown": lambda _: None,
    "file": _file,
    "range": _range,
    "name": lambda filler: _named(filler, "child"),
    "callsite": lambda filler: _located(filler, "callee", "caller"),
    "fused": _fused,
    "array": lambda filler: filler.add_attributes("items", filler.lists()),
    "dictionary": _dictionary,
}


class ColumnReader:
    """Raises `Irregular`. What it learns of the entries' kinds serves all layouts."""

    def __init__(self, attributes: Attributes) -> None:
        container = attributes.container
        starts, marks = np.asarray(container.entry_starts), np.asarray(container.entry_marks)[: attributes.count]
        _require(marks.min(initial=2) > 1 and len(set(container.strings)) == container.string_count)
        self._kinds = np.full(attributes.count + 1, NUMBER_OF_KIND["foreign"], np.uint8)
        self._kinds[ABSENT] = NUMBER_OF_KIND["absent"]
        kinds, firsts = self._kinds[:-1], container.words.bytes.take(starts[: attributes.count])
        for dialect, codes in (("builtin", _KIND_OF_BUILTIN), ("llvm", dict(enumerate(KIND_OF_CODE)))):
            np.copyto(kinds, _kind_of_first_byte(dialect, codes).take(firsts), where=attributes.of_dialect(dialect))
        texts = np.flatnonzero(marks & 1 == 0)
        _require(not container.words.bytes.take(starts.take(texts + 1) - 1).any())
        kinds[texts] = np.where(
            attributes.of_dialect("builtin")[texts], NUMBER_OF_KIND["opaque"], NUMBER_OF_KIND["foreign"]
        )
        _require(kinds.all())
        self._natives = {kind: np.flatnonzero(kinds == NUMBER_OF_KIND[kind]) for kind in _READERS}
        self._texts = self._name_texts(attributes, texts[attributes.of_dialect("llvm")[texts]])
        self._name_integers(attributes, np.flatnonzero(kinds == NUMBER_OF_KIND["integer"]))

    def _name_texts(self, attributes: Attributes, texts: Numbers) -> Numbers:
        data, starts, known = attributes.container.data, attributes.container.entry_starts, []
        for index in texts.tolist():
            if found := _MNEMONIC.match(data, starts[index], starts[index + 1]):
                self._kinds[index] = NUMBER_OF_KIND[kind := decode(found[1])]
                _require(not len(self._natives.get(kind, ())))
                known.append(index)
        return np.array(known, np.int64)

    def _name_integers(self, attributes: Attributes, indexes: Numbers) -> None:
        """All that have one type and one length are alike, so one of them is decoded."""
        data, cursors = attributes.container.data, attributes.cursors(indexes)
        starts, ends = cursors.at.tolist(), np.asarray(cursors.end).tolist()
        _require(len({data[start:end] for start, end in zip(starts, ends, strict=True)}) == len(indexes))
        _, types, left, firsts = cursors.byte(), cursors.varint(), cursors.end - cursors.at, cursors.byte()
        shapes = zip(types.tolist(), left.tolist(), map(VARINT_LENGTH.__getitem__, firsts.tolist()), strict=True)
        kinds: dict[tuple[int, int, int], int] = {}
        for index, shape in zip(indexes.tolist(), shapes, strict=True):
            if shape not in kinds:
                found = type(_decoded(attributes, index))
                kinds[shape] = NUMBER_OF_KIND[{bool: "boolean", Integer: "integer"}.get(found, "opaque")]
            self._kinds[index] = kinds[shape]

    def _table(self, attributes: Attributes, kind: str) -> ColumnTable:
        filler = _Filler(attributes, self._kinds, kind, self._natives[kind])
        _READERS[kind](filler)
        return filler.finished()

    def _tables(self, attributes: Attributes, kinds: Collection[str]) -> dict[str, ColumnTable]:
        return {kind: self._table(attributes, kind) for kind in kinds if len(self._natives[kind])}

    def read(self, attributes: Attributes) -> ColumnStore:
        tables = self._tables(attributes, _READERS)
        texts = list(map(partial(_decoded, attributes), self._texts.tolist()))
        # Two entries that refer to equal texts could be equal themselves.
        _require(len(set(texts)) == len(texts) or tables.keys().isdisjoint(KIND_OF_CODE))
        in_text = {each.kind for each in reachable([each for each in texts if type(each) is Attribute])}
        return ColumnStore(self._kinds, tables, self._texts, in_text)

    def fits(self, attributes: Attributes) -> bool:
        """Whether the entries can be read in the layout of `attributes`."""
        try:
            self._tables(attributes, sorted(VARYING_KINDS))
        except Irregular:
            return False
        return True


def _kind_of_first_byte(dialect: str, kinds: dict[int, str] | dict[Code, str]) -> NDArray[np.uint8]:
    """0 for a code that is too long, or that the LLVM dialect does not have."""
    found = np.zeros(256, np.uint8)
    found[1::2] = NUMBER_OF_KIND["opaque"] if dialect == "builtin" else 0
    for code, kind in kinds.items():
        found[varint(code)[0]] = NUMBER_OF_KIND[kind]
    return found


def _decoded(attributes: Attributes, index: int) -> Value:
    try:
        return attributes.get(index)
    except Malformed:
        raise Irregular from None
