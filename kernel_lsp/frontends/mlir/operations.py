"""The section of operations. A walk finds where each one starts; their indexes are then read as columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.mlir.columns import Flags, Numbers
from kernel_lsp.frontends.mlir.container import Container, Section
from kernel_lsp.frontends.mlir.walk import Walk
from kernel_lsp.frontends.mlir.wire import (
    HAS_DICTIONARY,
    HAS_OPERANDS,
    HAS_PROPERTIES,
    HAS_RESULTS,
    VARINT_LENGTH,
    Cursor,
    Malformed,
)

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
        walk = Walk(container)
        self._container, self._walk, self._end = container, walk, container.section(Section.IR).end
        # A wrong index comes before the place where the walk lost its way, and is nearer to the damage.
        self._errors = walk.run()
        order = np.argsort(walk.starts, kind="stable")
        self.starts: Numbers = np.asarray(walk.starts)[order]
        parents = np.asarray(walk.parents)[order]
        self.parents: Numbers = np.where(parents < 0, -1, np.searchsorted(self.starts, parents))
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
            cursor.at = int(places[is_wrong].min())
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
        for _, header_at, start, end in np.reshape(self._walk.nested, (-1, 4)).tolist():
            yield Nested(header_at + VARINT_LENGTH[self._container.data[header_at]] + 1, start, end)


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
