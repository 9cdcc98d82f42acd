"""Walks the bodies of many small functions side by side: each step takes the next operation of all of them."""

from array import array
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from kernel_lsp.frontends.mlir.columns import Flags, Numbers
from kernel_lsp.frontends.mlir.wire import (
    HAS_DICTIONARY,
    HAS_OPERANDS,
    HAS_PROPERTIES,
    HAS_REGIONS,
    HAS_RESULTS,
    HAS_SUCCESSORS,
    HAS_USE_ORDERS,
)

if TYPE_CHECKING:
    from kernel_lsp.frontends.mlir.walk import Walk

FEWEST_SECTIONS = 400
"""Fewer are walked faster one by one."""
_LONGEST_LIST = 64


def walk_together(walk: "Walk", sections: Numbers) -> Flags:
    """Tells which of the sections were walked. The others are long, damaged, or hold more than plain operations."""
    if len(sections) < FEWEST_SECTIONS:
        return np.zeros(len(sections), np.bool_)
    return _Lockstep(walk, sections).run()


class _Lockstep:
    """A row is a section, and a step is given the rows that it is for."""

    def __init__(self, walk: "Walk", sections: Numbers) -> None:
        self._walk = walk
        self._parents, headers, self._at, self._ends = sections.T.copy()
        self._is_regular: Flags = walk.words.cursors(headers, self._ends).varint() >> 1 == 1
        self._notes: list[tuple[array[int], Numbers, Numbers]] = []

    def run(self) -> Flags:
        rows = np.arange(len(self._at))
        blocks, operations = self._varint(rows), np.zeros(len(rows), np.int64)
        self._varint(rows[blocks > 0])  # The number of values.
        while len(rows := rows[self._is_regular[rows] & (blocks[rows] + operations[rows] > 0)]) >= FEWEST_SECTIONS:
            entering = rows[operations[rows] == 0]
            headers = self._varint(entering)
            blocks[entering] -= 1
            operations[entering] = headers >> 1
            self._arguments(entering[headers & 1 == 1])
            self._operation(inside := rows[operations[rows] > 0])
            operations[inside] -= 1
        self._is_regular[rows] = False
        is_walked: Flags = self._is_regular & (self._at == self._ends)
        for notes, noted, offsets in self._notes:
            notes.frombytes(offsets[is_walked[noted]].tobytes())
        return is_walked

    def _varint(self, rows: Numbers, notes: "array[int] | None" = None, *, is_byte: bool = False) -> Numbers:
        cursors = self._walk.words.cursors(self._at[rows], self._ends[rows])
        if notes is not None:
            self._notes.append((notes, rows, cursors.at))
        values = cursors.byte() if is_byte else cursors.varint()
        self._at[rows] = cursors.at
        self._is_regular[rows[cursors.at > cursors.end]] = False
        return values

    def _times(self, rows: Numbers, counts: Numbers) -> Iterator[Numbers]:
        """For each item of their lists, the rows that have one."""
        self._is_regular[rows[counts > _LONGEST_LIST]] = False
        counts = counts * self._is_regular[rows]
        for position in range(counts.max(initial=0)):
            rows, counts = rows[counts > position], counts[counts > position]
            yield rows

    def _list(self, rows: Numbers, notes: "array[int] | None" = None) -> Numbers:
        counts = self._varint(rows)
        for having in self._times(rows, counts):
            self._varint(having, notes)
        return counts

    def _arguments(self, rows: Numbers) -> None:
        walk, counts = self._walk, self._varint(rows)
        for having in self._times(rows, counts):
            has_location = self._varint(having, walk.argument_types) & 1 == 1
            self._varint(having[has_location] if walk.has_optional_locations else having, walk.argument_locations)
        if walk.has_use_orders:
            has_orders = self._varint(rows, is_byte=True) > 0
            self._use_orders(rows[has_orders], counts[has_orders])

    def _operation(self, rows: Numbers) -> None:
        self._notes.append((self._walk.parents, rows, self._parents[rows]))
        self._varint(rows, self._walk.starts)
        masks, results = self._varint(rows, is_byte=True), np.zeros(len(rows), np.int64)
        self._is_regular[rows[masks & HAS_REGIONS > 0]] = False
        for having in (rows, rows[masks & HAS_DICTIONARY > 0], rows[masks & HAS_PROPERTIES > 0]):
            self._varint(having)
        results[masks & HAS_RESULTS > 0] = self._list(rows[masks & HAS_RESULTS > 0], self._walk.types)
        self._list(rows[masks & HAS_OPERANDS > 0])
        self._list(rows[masks & HAS_SUCCESSORS > 0])
        self._use_orders(rows[masks & HAS_USE_ORDERS > 0], results[masks & HAS_USE_ORDERS > 0])

    def _use_orders(self, rows: Numbers, values: Numbers) -> None:
        self._is_regular[rows[values > 1]] = False
        for having in self._times(rows, self._varint(rows) >> 1):
            self._varint(having)
