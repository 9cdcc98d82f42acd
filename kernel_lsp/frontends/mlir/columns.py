"""Reads the same field of many records at once, as a column of numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH, Cursor

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

TOO_WIDE = 1 << 56
"""A column holds a number of this size or more as a hash, which is at least this large too."""
_WIDE_MODULUS = TOO_WIDE - 5
_FEWEST_TOGETHER = 24
"""Fewer lists are read faster one by one."""

_LENGTHS = np.frombuffer(VARINT_LENGTH, np.uint8).astype(np.int64)
_MASKS = np.array([(1 << 7 * min(length, 8)) - 1 for length in range(10)], np.int64)
_LONGEST = max(VARINT_LENGTH)
_LARGEST_SIZE = 1 << 32


class Irregular(Exception):
    """This file cannot be read in columns. It may still be valid: the item-by-item reader decides."""


class Lists(NamedTuple):
    """A list for each record: all their items in order, and for each item its record."""

    rows: Numbers
    items: Numbers


class Words:
    """The eight bytes that start at each offset of a file."""

    def __init__(self, data: bytes) -> None:
        self.padded = data + bytes(10)
        self.bytes = np.frombuffer(self.padded, np.uint8)
        self.words: Numbers = np.ndarray(len(data) + 3, "<i8", self.padded, strides=(1,))

    def cursors(self, at: Numbers, end: Numbers | int) -> "Cursors":
        return Cursors(self, at, end)


class Cursors:
    """They move together. One that passes its end stops a byte after it, and reads nonsense from then on."""

    def __init__(self, file: Words, at: Numbers, end: Numbers | int) -> None:
        self._file, self.at, self.end, self._stop = file, at, end, end + 1

    def _advance(self, lengths: Numbers | int) -> None:
        self.at = self.at + lengths
        np.minimum(self.at, self._stop, out=self.at)

    def _some(self, rows: Numbers) -> "Cursors":
        return Cursors(self._file, self.at.take(rows), self.end if isinstance(self.end, int) else self.end.take(rows))

    def byte(self) -> Numbers:
        values = self._file.bytes.take(self.at).astype(np.int64)
        self._advance(1)
        return values

    def varint(self, where: Flags | None = None) -> Numbers:
        """Outside `where`, a cursor stays, and reads -1."""
        if where is not None and not where.all():
            values, rows = np.full(len(self.at), -1), np.flatnonzero(where)
            some, self.at = self._some(rows), self.at.copy()
            values[rows] = some.varint()
            self.at[rows] = some.at
            return values
        firsts = self._file.bytes.take(self.at)
        if np.bitwise_and.reduce(firsts) & 1:
            self._advance(1)
            return (firsts >> 1).astype(np.int64)
        values, lengths = self._file.words[self.at], _LENGTHS.take(firsts)
        values >>= lengths
        values &= _MASKS.take(lengths)
        if not firsts.all():
            whole = self._file.words[self.at[firsts == 0] + 1].view(np.uint64)
            values[firsts == 0] = np.where(whole < TOO_WIDE, whole, TOO_WIDE + whole % _WIDE_MODULUS)
        self._advance(lengths)
        return values

    def lists(self, counts: Numbers) -> Lists:
        items, firsts = np.empty(counts.sum(), np.int64), counts.cumsum() - counts
        rows, self.at, position = np.flatnonzero(counts), self.at.copy(), 0
        while len(rows) >= _FEWEST_TOGETHER:
            some = self._some(rows)
            items[firsts.take(rows) + position] = some.varint()
            self.at[rows] = some.at
            position += 1
            rows = rows.compress(counts.take(rows) > position)
        for row in rows.tolist():
            items[firsts[row] + position : firsts[row] + counts[row]] = self._run(row, counts[row] - position)
        return Lists(np.repeat(np.arange(len(counts)), counts), items)

    def _run(self, row: int, count: int) -> Numbers:
        """The next varints of one cursor."""
        data, at, places = self._file.padded, int(self.at[row]), []
        end = self.end if isinstance(self.end, int) else int(self.end[row])
        for _ in range(count):
            places.append(at)
            at = min(at + VARINT_LENGTH[data[at]], end + 1)
        self.at[row] = at
        return Cursors(self._file, np.array(places, np.int64), end).varint()


def sizes(file: Words, cursor: Cursor, count: int) -> Numbers:
    """A long run of varints that are mostly of one byte. Those that no file can hold are cut, so that sums are safe."""
    parts = [np.empty(0, np.int64)]
    while count:
        # All that start in the next `count` bytes belong to the run.
        start, firsts = cursor.at, file.bytes[cursor.at : min(cursor.at + count, cursor.end)]
        longer, end = [], 0
        for at in np.flatnonzero(firsts & 1 == 0).tolist():
            if at >= end:
                end = at + VARINT_LENGTH[cursor.data[start + at]]
                longer.append(at)
        cursor.at = start + max(end, len(firsts))
        if not len(firsts) or cursor.at > cursor.end:
            raise cursor.error("ends too early")
        numbers, places = (firsts >> 1).astype(np.int64), np.array(longer, np.int64)
        numbers[places] = file.cursors(places + start, cursor.end).varint().clip(max=_LARGEST_SIZE)
        is_first, lengths = np.ones(len(firsts) + _LONGEST, np.bool_), _LENGTHS.take(firsts.take(places))
        for offset in range(1, lengths.max(initial=1)):
            is_first[places[lengths > offset] + offset] = False
        parts.append(numbers[is_first[: len(firsts)]] if longer else numbers)
        count -= len(parts[-1])
    return np.concatenate(parts)


def different(numbers: Numbers) -> Numbers:
    """Sorted. NumPy's `unique` is several times slower."""
    ordered = np.sort(numbers)
    is_first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered.compress(is_first)
