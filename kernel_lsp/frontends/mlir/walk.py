"""Finds where operations start. They are most of a file, so this only steps over their varints."""

from enum import IntEnum

import numpy as np

from kernel_lsp.frontends.mlir.columns import Numbers
from kernel_lsp.frontends.mlir.container import Container, Section, Since
from kernel_lsp.frontends.mlir.operation_lengths import operation_lengths
from kernel_lsp.frontends.mlir.wire import (
    HAS_DICTIONARY,
    HAS_OPERANDS,
    HAS_PROPERTIES,
    HAS_REGIONS,
    HAS_RESULTS,
    HAS_SUCCESSORS,
    HAS_USE_ORDERS,
    VARINT_LENGTH,
    Cursor,
    Malformed,
)


class Mark(IntEnum):
    """What starts at an offset. A result's type has no mark if `operation_lengths` has checked it."""

    OPERATION = 1
    RESULT_TYPE = 2
    ARGUMENT_TYPE = 3
    ARGUMENT_LOCATION = 4


_OPERATION, _RESULT_TYPE, _ARGUMENT_TYPE, _ARGUMENT_LOCATION = map(int, Mark)
_IR_SECTION = int(Section.IR)


class Walk:
    """Its own offsets count from the start of the section, and those that it gives out from the start of the file."""

    def __init__(self, container: Container) -> None:
        self.has_optional_locations = container.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS
        self._has_use_orders = container.version >= Since.USE_LIST_ORDERS
        self._has_nested_sections = container.version >= Since.NESTED_SECTIONS
        self._cursor = container.section(Section.IR)
        self._base, self._data = self._cursor.at, self._cursor.rest()
        self._lengths = self._data.translate(VARINT_LENGTH)
        self._operation_lengths = (
            operation_lengths(container, self._data, self._lengths) if container.is_large else bytes(len(self._data))
        )
        self._marks = bytearray(len(self._data))
        self._holders: list[int] = []

    def run(self) -> list[Malformed]:
        try:
            end = self._blocks(0, 1, -1)
            if end > len(self._data):
                raise IndexError
            self._from(end).finish()
        except IndexError:  # The data ends with the section.
            return [self._from(len(self._data)).error("ends too early")]
        except Malformed as error:
            return [error]
        return []

    def marked(self) -> dict[Mark, Numbers]:
        marks = np.frombuffer(self._marks, np.uint8)
        places = np.flatnonzero(marks > 0)
        marks = marks.take(places)
        return {mark: places.compress(marks == mark) + self._base for mark in Mark}

    def holders(self) -> Numbers:
        """A row for each operation with regions, inner ones first. It has five offsets, or -1 for none.

        They are its start, its end, its parent, and of its nested section the length and the start.
        """
        rows = np.fromiter(self._holders, np.int64, len(self._holders)).reshape(-1, 5)
        return np.where(rows < 0, -1, rows + self._base)

    def _from(self, at: int) -> Cursor:
        self._cursor.at = self._base + at
        return self._cursor

    def _number(self, at: int) -> int:
        first = self._data[at]
        return first >> 1 if first & 1 else self._from(at).varint()

    def _blocks(self, at: int, count: int, parent: int) -> int:
        data, lengths, operation_length, marks = self._data, self._lengths, self._operation_lengths, self._marks
        for _ in range(count):
            header = data[at] >> 1 if data[at] & 1 else self._number(at)
            at += lengths[at]
            if header & 1:
                at = self._arguments(at)
            for _ in range(header >> 1):
                marks[at] = _OPERATION
                at += operation_length[at] or self._operation(at, parent) - at
        return at

    def _operation(self, start: int, parent: int) -> int:
        lengths = self._lengths
        at = start + lengths[start] + 1
        mask = self._data[at - 1]
        at += lengths[at]
        if mask & HAS_DICTIONARY:
            at += lengths[at]
        if mask & HAS_PROPERTIES:
            at += lengths[at]
        results = 0
        if mask & HAS_RESULTS:
            results = self._number(at)
            at += lengths[at]
            for _ in range(results):
                self._marks[at] = _RESULT_TYPE
                at += lengths[at]
        if mask & HAS_OPERANDS:
            at = self._past(at, self._number(at))
        if mask & HAS_SUCCESSORS:
            at = self._past(at, self._number(at))
        if mask & HAS_USE_ORDERS:
            at = self._use_orders(at, results)
        return self._regions(at, start, parent) if mask & HAS_REGIONS else at

    def _past(self, at: int, count: int) -> int:
        """The end of a list with its length."""
        lengths = self._lengths
        for _ in range(count + 1):
            at += lengths[at]
        return at

    def _arguments(self, at: int) -> int:
        data, lengths, marks = self._data, self._lengths, self._marks
        count = data[at] >> 1 if data[at] & 1 else self._number(at)
        at += lengths[at]
        for _ in range(count):
            marks[at] = _ARGUMENT_TYPE
            has_location = (data[at] >> 1 if data[at] & 1 else self._number(at)) & 1 or not self.has_optional_locations
            at += lengths[at]
            if has_location:
                marks[at] = _ARGUMENT_LOCATION
                at += lengths[at]
        if not self._has_use_orders:
            return at
        return self._use_orders(at + 1, count) if data[at] else at + 1

    def _use_orders(self, at: int, values: int) -> int:
        if values <= 1:
            return self._past(at, self._number(at) >> 1)
        count = self._number(at)
        at += self._lengths[at]
        for _ in range(count):
            if self._number(at) >= values:
                self._from(at).index(values, "value")  # It raises the error.
            at += self._lengths[at]
            at = self._past(at, self._number(at) >> 1)
        return at

    def _regions(self, at: int, holder: int, parent: int) -> int:
        data, lengths = self._data, self._lengths
        header = data[at] >> 1 if data[at] & 1 else self._number(at)
        at += lengths[at]
        length_at = start = end = -1
        if header & 1 and self._has_nested_sections:
            if data[at] != _IR_SECTION:
                raise self._from(at).error("lacks the section of an operation's regions")
            length_at = at + 1
            at = start = length_at + lengths[length_at]
            if (end := start + self._number(length_at)) > len(data):
                raise IndexError
        for _ in range(header >> 1):
            blocks = data[at] >> 1 if data[at] & 1 else self._number(at)
            at += lengths[at]
            if blocks:
                at = self._blocks(at + lengths[at], blocks, holder)  # After the number of values.
        if end >= 0 and at != end:
            raise self._from(at).error("has regions that do not fill their section")
        self._holders += holder, at, parent, length_at, start
        return at
