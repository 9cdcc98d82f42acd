"""The length of the operation that would start at each offset, worked out for a whole section at once.

Only a walk from the start can tell where operations do start, and with this table it takes one step for each.
"""

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir.columns import Flags, Numbers
from kernel_lsp.frontends.mlir.container import Container, Since
from kernel_lsp.frontends.mlir.wire import (
    HAS_DICTIONARY,
    HAS_OPERANDS,
    HAS_PROPERTIES,
    HAS_RESULTS,
    HAS_SUCCESSORS,
    HAS_USE_ORDERS,
)

_LONGEST_LIST = 12
_LONGEST_VARINT = 9
_LONGEST_OPERATION = (3 * _LONGEST_LIST + 10) * _LONGEST_VARINT
_CHUNK = 1 << 17
"""Small enough to stay in the processor's cache."""

_Bytes = NDArray[np.uint8]


def operation_lengths(container: Container, section: bytes, lengths: bytes) -> bytes:
    """`lengths` are those of varints. An operation has 0 if it is unusual: with regions, long lists or many results."""
    padding = b"\1" * _LONGEST_OPERATION
    data, steps = np.frombuffer(section + padding, np.uint8), np.frombuffer(lengths + padding, np.uint8)
    usual = HAS_RESULTS | HAS_OPERANDS | HAS_SUCCESSORS | HAS_USE_ORDERS | HAS_PROPERTIES
    # Since properties came, few operations have a dictionary, and leaving those out halves the candidates.
    unusual = 0xFF ^ (usual if container.version >= Since.PROPERTIES else usual | HAS_DICTIONARY)
    found = np.zeros(len(section), np.uint8)
    for first in range(0, len(section), _CHUNK):
        size = min(_CHUNK, len(section) - first)
        part = data[first:]
        is_named = (part[:size] & 1 == 1) & (part[:size] >> 1 < min(len(container.operation_names), 128))
        starts = np.flatnonzero(is_named & (part[1 : size + 1] & unusual == 0))
        found[first:][starts] = _Guesses(part, steps[first:], starts).lengths(container.type_count)
    return found.tobytes()


class _Guesses:
    """Offsets that look like the start of an operation. Most of the wrong ones give up at their first list."""

    def __init__(self, data: _Bytes, steps: _Bytes, starts: Numbers) -> None:
        self._data, self._steps, self._starts = data, steps, starts
        self._masks = data.take(starts + 1)
        self._at = starts + 2
        self._is_usual: Flags = np.ones(len(starts), np.bool_)

    def lengths(self, type_count: int) -> Numbers:
        self._at += self._steps.take(self._at)
        for bit in (HAS_DICTIONARY, HAS_PROPERTIES):
            self._at += self._steps.take(self._at) * (self._masks & bit > 0)
        self._result(type_count)
        self._list(HAS_OPERANDS, 1)
        self._list(HAS_SUCCESSORS, 1)
        self._list(HAS_USE_ORDERS, 2)
        lengths = self._at - self._starts
        return lengths * (self._is_usual & (lengths <= 0xFF))

    def _result(self, type_count: int) -> None:
        has_result = self._masks & HAS_RESULTS > 0
        count, low, high = (self._data[offset:].take(self._at) for offset in range(3))
        is_short = (low & 1 == 1) & (low >> 1 < min(type_count, 0x80))
        is_long = (low & 3 == 2) & (high.astype(np.uint16) << 6 | low >> 2 < min(type_count, 0x4000))
        self._is_usual &= ~has_result | (count == 3) & (is_short | is_long)
        self._at += has_result * (3 - (low & 1))

    def _list(self, bit: int, shift: int) -> None:
        """Its length is one byte, less `shift` bits."""
        rows = np.flatnonzero(self._is_usual & (self._masks & bit > 0))
        at = self._at[rows]
        header = self._data.take(at)
        is_usual = (header & 1 == 1) & (header >> shift <= _LONGEST_LIST)
        self._is_usual[rows] = is_usual
        left = (header >> shift) * is_usual + 1
        while len(rows):
            at += self._steps.take(at)
            self._at[rows] = at
            going = np.flatnonzero(left > 1)
            rows, at, left = rows.take(going), at.take(going), left.take(going) - 1
