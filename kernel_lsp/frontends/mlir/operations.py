"""The section of operations. A walk finds where each one starts; their indexes are then read as columns."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.mlir.columns import Flags, Numbers
from kernel_lsp.frontends.mlir.container import Container, Section
from kernel_lsp.frontends.mlir.walk import Mark, Walk
from kernel_lsp.frontends.mlir.wire import (
    HAS_DICTIONARY,
    HAS_OPERANDS,
    HAS_PROPERTIES,
    HAS_RESULTS,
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
        self._container, self._end = container, container.section(Section.IR).end
        # Report a wrong index first: it is nearer to the damage than the place where the walk failed.
        self._errors = walk.run()
        marked, self._holders = walk.marked(), walk.holders()
        self.spellings = [container.full_name(name) for name in container.operation_names]
        self.starts = marked[Mark.OPERATION]
        self._cursors = container.words.cursors(self.starts, self._end)
        self.names = self._indexes(len(container.operation_names), "operation name")
        masks = self._cursors.byte()
        self.locations = self._indexes(container.attribute_count, "attribute")
        self.dictionaries = self._indexes(container.attribute_count, "attribute", masks & HAS_DICTIONARY > 0)
        self.properties = self._indexes(len(container.property_starts), "properties", masks & HAS_PROPERTIES > 0)
        self._check(marked[Mark.RESULT_TYPE], container.type_count, "type")
        self._check(marked[Mark.ARGUMENT_TYPE], container.type_count, "type", int(walk.has_optional_locations))
        self._check(marked[Mark.ARGUMENT_LOCATION], container.attribute_count, "attribute")
        if self._errors:
            raise min(self._errors, key=lambda error: error.start)

    def _check(self, places: Numbers, count: int, of: str, shift: int = 0) -> None:
        self._cursors = self._container.words.cursors(places, self._end)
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
        return (Nested(length_at, start, end) for _, end, _, length_at, start in self._holders.tolist() if start >= 0)

    def named(self, wanted: Collection[str]) -> Flags:
        is_wanted = np.array([name in wanted for name in self.spellings], np.bool_)
        return is_wanted.take(self.names)

    def enclosing(self, wanted: Collection[str]) -> Numbers:
        """For each operation, the position of the nearest one around it that has one of these names, or -1."""
        holders, ends, outer = self._families
        is_wanted = np.append(self.named(wanted), True)
        around = np.full(len(is_wanted), -1, np.int32)
        around[holders] = outer
        passed = holders
        while len(passed := passed[~is_wanted[around[passed]]]):
            around[passed] = around[around[passed]]
        holders, ends = holders[is_wanted[holders]], ends[is_wanted[holders]]
        # A holder's contents are a run of operations, in which it takes the place of the one around it.
        changes = np.zeros(len(is_wanted), np.int64)
        changes[0] = -1
        np.add.at(changes, holders + 1, holders - around[holders])
        np.add.at(changes, ends, around[holders] - holders)
        return changes.cumsum(out=changes)[:-1]

    @cached_property
    def _families(self) -> list[Numbers]:
        """For each operation with regions, as positions: itself, the end of its contents, and its parent or -1."""
        return [np.searchsorted(self.starts, offsets) - (offsets < 0) for offsets in self._holders.T[:3]]

    @cached_property
    def has_body(self) -> Flags:
        (holders, ends, _), has_body = self._families, np.zeros(len(self.starts), np.bool_)
        has_body[holders] = ends > holders + 1
        return has_body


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
