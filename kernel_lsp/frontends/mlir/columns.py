"""Reads the same field of many records at once, as a column of numbers."""

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir.wire import VARINT_LENGTH

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

TOO_WIDE = 1 << 56
"""What a column holds in the place of this number and all larger ones."""

_LENGTHS = np.frombuffer(VARINT_LENGTH, np.uint8).astype(np.int64)
_MASKS = np.array([(1 << 7 * min(length, 8)) - 1 for length in range(10)], np.int64)


class Words:
    """The eight bytes that start at each offset of a file."""

    def __init__(self, data: bytes) -> None:
        padded = data + bytes(10)
        self.bytes = np.frombuffer(padded, np.uint8)
        self._words: Numbers = np.ndarray(len(data) + 3, "<i8", padded, strides=(1,))

    def cursors(self, at: Numbers, end: Numbers | int) -> "Cursors":
        return Cursors(self._words, at, end)


class Cursors:
    """They move together. One that passes its end stops a byte after it, and reads nonsense from then on."""

    def __init__(self, words: Numbers, at: Numbers, end: Numbers | int) -> None:
        self._words, self.at, self.end, self._stop = words, at, end, end + 1

    def _advance(self, lengths: Numbers | int) -> None:
        self.at = self.at + lengths
        np.minimum(self.at, self._stop, out=self.at)

    def byte(self) -> Numbers:
        values = self._words[self.at] & 0xFF
        self._advance(1)
        return values

    def varint(self, where: Flags | None = None) -> Numbers:
        """Outside `where`, a cursor stays, and reads -1."""
        values = self._words[self.at]
        lengths = _LENGTHS.take(values.astype(np.uint8))
        values >>= lengths
        values &= _MASKS.take(lengths)
        if (is_long := lengths == 9).any():
            values[is_long] = np.minimum(self._words[self.at[is_long] + 1].view(np.uint64), TOO_WIDE)
        self._advance(lengths if where is None else lengths * where)
        return values if where is None else np.where(where, values, -1)

    def lists(self, counts: Numbers) -> Numbers:
        """The items of all lists, one list after the other. It takes a step for each item of the longest."""
        items, firsts = np.empty(counts.sum(), np.int64), counts.cumsum() - counts
        rows, self.at = np.flatnonzero(counts), self.at.copy()
        for position in range(counts.max(initial=0)):
            rows = rows[counts[rows] > position]
            active = Cursors(self._words, self.at[rows], self.end if isinstance(self.end, int) else self.end[rows])
            items[firsts[rows] + position] = active.varint()
            self.at[rows] = active.at
        return items


def different(numbers: Numbers) -> Numbers:
    """Sorted. NumPy's `unique` is several times slower."""
    ordered = np.sort(numbers)
    return ordered.compress(np.diff(ordered, prepend=ordered[:1] - 1))
