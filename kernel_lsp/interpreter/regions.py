"""The contents of shared and private memory during a run."""

from collections.abc import Callable

import numpy as np

from kernel_lsp.interpreter.arithmetic import signed, unsigned
from kernel_lsp.interpreter.values import OPAQUE, Bits, Mask, Region, Val, hashed, simplified, stirred

NEVER_WRITTEN = -1
LARGEST_SHARED = 1 << 18
_UNKNOWN = 1 << 14


class SharedCells:
    """A region in cells of 4 bytes, which are split once an access needs less."""

    def __init__(self, region: Region) -> None:
        self.cell = 4
        self._salt = region.base
        self._bits = self._states = self._origins = np.zeros(0, np.int64)
        self._rest = NEVER_WRITTEN
        """The origin of the cells that have not been made yet."""
        self.is_doubted = False
        """With other choices more of it might have been written, so an unwritten cell proves nothing."""
        self.is_lost = False
        """It may be written through pointers that we do not follow."""
        self.is_touched = False

    def cells(self, offsets: Bits, size: int, end: int) -> Bits:
        """The first cell of each access."""
        if self.cell > 1:
            together = size | (offsets if type(offsets) is int else int(np.bitwise_or.reduce(offsets)))
            if (needed := together & -together) < self.cell:
                self._origins = np.repeat(self._origins, self.cell // needed)
                self._bits = stirred(np.arange(len(self._origins)), self._salt)
                self._states, self.cell = np.full(len(self._origins), _UNKNOWN | OPAQUE), needed
        have = len(self._bits)
        if end > have * self.cell:
            more = np.arange(have, max(-(-end // self.cell), 2 * have))
            self._bits = np.concatenate([self._bits, stirred(more, self._salt)])
            self._states = np.concatenate([self._states, np.full(len(more), _UNKNOWN | OPAQUE * (not self._rest))])
            self._origins = np.concatenate([self._origins, np.full(len(more), self._rest)])
        return offsets >> self.cell.bit_length() - 1

    def forget(self, salt: int) -> None:
        self._salt, self._rest, self.is_touched = salt, 0, True
        self._bits = stirred(np.arange(len(self._bits)), salt)
        self._states[:], self._origins[:] = _UNKNOWN | OPAQUE, 0

    def read(self, cells: Bits, size: int) -> Val:
        """Its `undefined` may hold NEVER_WRITTEN."""
        bits, states, origins = self._bits[cells], self._states[cells], self._origins[cells]
        if size > self.cell:
            bits, states, origins = self._joined(np.atleast_1d(cells), size)
            if type(cells) is int:
                bits, states, origins = bits[0], states[0], origins[0]
        if type(cells) is int:
            state = int(states)
            return Val(int(bits), state >= _UNKNOWN, state & ~_UNKNOWN, undefined=int(origins) or None)
        state = int(np.bitwise_or.reduce(states))
        if state < _UNKNOWN:
            return Val(bits, False, state)
        undefined = origins if np.count_nonzero(origins) else None
        return Val(bits, simplified(states >= _UNKNOWN), state & ~_UNKNOWN, undefined=undefined)

    def _joined(self, cells: Bits, size: int) -> tuple[Bits, Bits, Bits]:
        width = 8 * self.cell
        hashes, states, origins = self._bits[cells], self._states[cells], self._origins[cells]
        number = unsigned(hashes, width)
        for index in range(1, size // self.cell):
            bits, later = self._bits[cells + index], self._origins[cells + index]
            number = number | unsigned(bits, width) << min(width * index, 63)
            # The cells of one unknown value have one hash, which is thus kept.
            hashes = np.where(bits == hashes, hashes, hashed(index, hashes, bits))
            states, origins = states | self._states[cells + index], origins * (later != 0)
        return np.where(states >= _UNKNOWN, hashes, signed(number, 8 * size)), states, origins

    def write(self, cells: Bits, size: int, bits: Bits, unknown: Mask | bool, taint: int, origins: Bits) -> Mask:
        """Whether each write changes anything."""
        changes, width, self.is_touched = False, 8 * self.cell, True
        for index in range(size // self.cell):
            piece, at = bits, cells + index if index else cells
            if size > self.cell and unknown is not True:
                piece = np.where(unknown, bits, signed(bits >> min(width * index, 63), width))
            changes = changes | (self._bits[at] != piece)
            self._bits[at], self._states[at], self._origins[at] = piece, unknown * _UNKNOWN | taint, origins
        return changes


class PrivateCells:
    """The scalars that were stored, by their offsets. Most indexes into private memory are the same for all lanes."""

    def __init__(self) -> None:
        self.scalars: dict[int, tuple[int, Val]] = {}
        self.is_lost = False
        self.is_whole = True
        """Nothing that was stored has been forgotten."""

    def is_vacant(self, offset: int, size: int) -> bool:
        near = range(offset - 7, offset + size)
        return not any(at in self.scalars and at + self.scalars[at][0] > offset for at in near)

    def read(self, offset: int, size: int, fresh: Callable[[], Val]) -> Val:
        stored, value = self.scalars.get(offset, (0, None))
        if value is not None and stored == size:
            return value
        number, taint = 0, 0
        for at in range(offset, offset + size):
            start = next((each for each in range(at, at - 8, -1) if each in self.scalars), None)
            stored, value = (0, None) if start is None else self.scalars[start]
            if start is None or value is None or start + stored <= at or value.unknown is not False or value.region:
                return fresh()
            byte = value.bits >> 8 * (at - start) & 255
            number, taint = number | signed(byte << 8 * min(at - offset, 7), 64), taint | value.taint
        return Val(signed(number, 8 * size), False, taint)

    def write(self, offset: int, size: int, value: Val) -> None:
        if self.scalars.get(offset, (0,))[0] != size:
            self.erase(offset, size)
        self.scalars[offset] = size, value

    def erase(self, offset: int, size: int) -> None:
        """A zero that is cut keeps its other bytes, as when an array is cleared and then filled."""
        near = range(offset - 7, offset + size)
        for start in [each for each in (near if len(near) < len(self.scalars) else self.scalars) if each in near]:
            stored, value = self.scalars.get(start, (0, None))
            if value is not None and start + stored > offset:
                del self.scalars[start]
                self.is_whole = False
                if value.unknown is False and type(value.bits) is int and not value.bits:
                    rest = (at for at in range(start, start + stored) if not offset <= at < offset + size)
                    self.scalars.update(dict.fromkeys(rest, (1, value)))
