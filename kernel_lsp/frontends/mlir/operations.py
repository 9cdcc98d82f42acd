"""The section of operations. A walk finds where each one starts; their indexes are then read as columns."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.mlir.columns import Flags, Numbers
from kernel_lsp.frontends.mlir.container import Container, Section, Since
from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH, Cursor, Malformed

HAS_DICTIONARY, HAS_RESULTS, HAS_OPERANDS, HAS_SUCCESSORS = 0x01, 0x02, 0x04, 0x08
HAS_REGIONS, HAS_USE_ORDERS, HAS_PROPERTIES = 0x10, 0x20, 0x40
_IR_SECTION = int(Section.IR)

Stored = tuple[int, int, int, int, int]
"""An operation: its offset, and its name, location, dictionary and properties as indexes (-1 for none)."""


class Nested(NamedTuple):
    """A section inside the section, whose length changes with its contents."""

    length_at: int
    start: int
    end: int


class Operations:
    """All operations, each before those in its regions."""

    def __init__(self, container: Container) -> None:
        walk = _Walk(container)
        self._container, self._walk, self._end = container, walk, container.section(Section.IR).end
        # A wrong index comes before the place where the walk lost its way, and is nearer to the damage.
        self._errors = walk.run()
        self.starts: Numbers = np.array(walk.starts, np.int64)
        self.parents: Numbers = np.array(walk.parents, np.int64)
        """Positions among all operations, or -1."""
        self._cursors = container.words.cursors(self.starts, self._end)
        self.names = self._indexes(len(container.operation_names), "operation name")
        masks = self._cursors.byte()
        self.locations = self._indexes(container.attribute_count, "attribute")
        self.dictionaries = self._indexes(container.attribute_count, "attribute", masks & HAS_DICTIONARY > 0)
        self.properties = self._indexes(len(container.property_starts), "properties", masks & HAS_PROPERTIES > 0)
        self._check(walk.types, container.type_count, "type")
        self._check(walk.argument_types, container.type_count, "type", int(walk.has_optional_locations))
        self._check(walk.argument_locations, container.attribute_count, "attribute")
        if self._errors:
            raise min(self._errors, key=lambda error: error.start)

    def _check(self, places: Sequence[int], count: int, of: str, shift: int = 0) -> None:
        self._cursors = self._container.words.cursors(np.array(places, np.int64), self._end)
        self._indexes(count << shift, of, shift=shift)

    def _indexes(self, count: int, of: str, where: Flags | None = None, shift: int = 0) -> Numbers:
        places, indexes = self._cursors.at, self._cursors.varint(where)
        if (is_wrong := indexes >= count).any():
            cursor = self._container.section(Section.IR)
            cursor.at = int(places[is_wrong][0])
            try:
                cursor.index(count, of, shift)
            except Malformed as error:
                self._errors.append(error)
        return indexes

    def stored(self, positions: Numbers | slice = slice(None)) -> Iterator[Stored]:
        columns = self.starts, self.names, self.locations, self.dictionaries, self.properties
        return zip(*(column[positions].tolist() for column in columns), strict=True)

    def starting_at(self, offset: int) -> Stored:
        return next(self.stored(np.searchsorted(self.starts, [offset])))

    @property
    def nested(self) -> Iterator[Nested]:
        return map(Nested._make, self._walk.nested)


class _Walk:
    """This is most of a file, so it only steps over varints. The section's end stops it with an `IndexError`."""

    def __init__(self, container: Container) -> None:
        self.starts, self.parents, self.types = array("q"), array("q"), array("q")
        self.argument_types, self.argument_locations = array("q"), array("q")
        self.nested: list[tuple[int, int, int]] = []
        self.has_optional_locations = container.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS
        self._has_use_orders = container.version >= Since.USE_LIST_ORDERS
        self._has_nested_sections = container.version >= Since.NESTED_SECTIONS
        self._cursor = container.section(Section.IR)
        self._data = container.data[: self._cursor.end]
        self._lengths = self._data.translate(VARINT_LENGTH)

    def run(self) -> list[Malformed]:
        try:
            end = self._block(self._cursor.at, -1)
            if end > self._cursor.end:
                raise IndexError
            self._from(end).finish()
        except IndexError:
            return [self._from(self._cursor.end).error("ends too early")]
        except Malformed as error:
            return [error]
        return []

    def _from(self, at: int) -> Cursor:
        self._cursor.at = at
        return self._cursor

    def _number(self, at: int) -> int:
        first = self._data[at]
        return first >> 1 if first & 1 else self._from(at).varint()

    def _block(self, at: int, parent: int) -> int:
        data, lengths, number, starts, parents = self._data, self._lengths, self._number, self.starts, self.parents
        header = number(at)
        at += lengths[at]
        if header & 1:
            at = self._arguments(at)
        for _ in range(header >> 1):
            starts.append(at)
            parents.append(parent)
            at += lengths[at] + 1
            mask = data[at - 1]
            at += lengths[at]
            if mask & HAS_DICTIONARY:
                at += lengths[at]
            if mask & HAS_PROPERTIES:
                at += lengths[at]
            results = 0
            if mask & HAS_RESULTS:
                results = left = number(at)
                at += lengths[at]
                while left:
                    self.types.append(at)
                    at += lengths[at]
                    left -= 1
            if mask & HAS_OPERANDS:
                left = number(at) + 1
                while left:
                    at += lengths[at]
                    left -= 1
            if mask & HAS_SUCCESSORS:
                for _ in range(number(at) + 1):
                    at += lengths[at]
            if mask & HAS_USE_ORDERS:
                at = self._use_orders(at, results)
            if mask & HAS_REGIONS:
                at = self._regions(at, len(starts) - 1)
        return at

    def _arguments(self, at: int) -> int:
        lengths, count = self._lengths, self._number(at)
        at += lengths[at]
        for _ in range(count):
            self.argument_types.append(at)
            has_location = self._number(at) & 1 or not self.has_optional_locations
            at += lengths[at]
            if has_location:
                self.argument_locations.append(at)
                at += lengths[at]
        if not self._has_use_orders:
            return at
        return self._use_orders(at + 1, count) if self._data[at] else at + 1

    def _use_orders(self, at: int, values: int) -> int:
        cursor = self._from(at)
        for _ in range(cursor.count() if values > 1 else 1):
            if values > 1:
                cursor.index(values, "value")
            cursor.varints(cursor.varint() >> 1)
        return cursor.at

    def _regions(self, at: int, parent: int) -> int:
        lengths, number = self._lengths, self._number
        header, end = number(at), None
        at += lengths[at]
        if header & 1 and self._has_nested_sections:
            if self._data[at] != _IR_SECTION:
                raise self._from(at).error("lacks the section of an operation's regions")
            length_at = at + 1
            at = length_at + lengths[length_at]
            end = at + number(length_at)
            self.nested.append((length_at, at, end))
        for _ in range(header >> 1):
            blocks = number(at)
            at += lengths[at]
            if blocks:
                at += lengths[at]  # The number of values.
                for _ in range(blocks):
                    at = self._block(at, parent)
        if end is not None and end != at:
            raise self._from(at).error("has regions that do not fill their section")
        return at


def after_header(container: Container, start: int) -> tuple[int, Cursor]:
    """An operation's mask, and a cursor past its properties."""
    cursor = container.section(Section.IR)
    cursor.at = start
    cursor.varint()
    mask = cursor.byte()
    for _ in range(1 + bool(mask & HAS_DICTIONARY) + bool(mask & HAS_PROPERTIES)):
        cursor.varint()
    return mask, cursor


def operand_count(container: Container, start: int) -> int:
    mask, cursor = after_header(container, start)
    if mask & HAS_RESULTS:
        cursor.varints(cursor.count())
    return cursor.count() if mask & HAS_OPERANDS else 0
