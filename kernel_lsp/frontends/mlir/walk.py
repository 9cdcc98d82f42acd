"""Finds where operations start. They are most of a file, so this only steps over their varints."""

from array import array

import numpy as np

from kernel_lsp.frontends.mlir.columns import Numbers
from kernel_lsp.frontends.mlir.container import Container, Section, Since
from kernel_lsp.frontends.mlir.lockstep import walk_together
from kernel_lsp.frontends.mlir.model import DEEPEST_NESTING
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

_IR_SECTION = int(Section.IR)


class Walk:
    """Notes offsets, in no order. A parent is given by its offset too, and is -1 at the top."""

    def __init__(self, container: Container) -> None:
        self.starts, self.parents, self.types = array("q"), array("q"), array("q")
        self.argument_types, self.argument_locations = array("q"), array("q")
        self.nested = array("q")
        """Four numbers for each nested section: its parent, where its regions are counted, its start and its end."""
        self.has_optional_locations = container.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS
        self.has_use_orders = container.version >= Since.USE_LIST_ORDERS
        self._has_nested_sections = container.version >= Since.NESTED_SECTIONS
        self.words = container.words
        self._cursor = container.section(Section.IR)
        self._data = container.data[: self._cursor.end]
        self._lengths = self._data.translate(VARINT_LENGTH)

    def run(self) -> list[Malformed]:
        """Nested sections are passed over at first, and then walked a level at a time."""
        try:
            end = self._block(self._cursor.at, -1)
            if end > self._cursor.end:
                raise IndexError
            self._from(end).finish()
            done = 0
            for _ in range(DEEPEST_NESTING):
                level, done = np.array(self.nested[done:]).reshape(-1, 4), len(self.nested)
                if not len(level):
                    return []
                self._sections(level[~walk_together(self, level)])
        except IndexError:  # The data ends with the section.
            return [self._from(self._cursor.end).error("ends too early")]
        except Malformed as error:
            return [error]
        raise RecursionError

    def _sections(self, sections: Numbers) -> None:
        for parent, header, start, end in sections.tolist():
            if (at := self._region_list(start, self._number(header) >> 1, parent)) != end:
                raise self._from(at).error("has regions that do not fill their section")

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
            starts.append(start := at)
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
                at = self._regions(at, start)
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
        if not self.has_use_orders:
            return at
        return self._use_orders(at + 1, count) if self._data[at] else at + 1

    def _use_orders(self, at: int, values: int) -> int:
        cursor = self._from(at)
        for _ in range(cursor.count() if values > 1 else 1):
            if values > 1:
                cursor.index(values, "value")
            cursor.varints(cursor.varint() >> 1)
        return cursor.at

    def _regions(self, header_at: int, parent: int) -> int:
        header, at = self._number(header_at), header_at + self._lengths[header_at]
        if not (header & 1 and self._has_nested_sections):
            return self._region_list(at, header >> 1, parent)
        if self._data[at] != _IR_SECTION:
            raise self._from(at).error("lacks the section of an operation's regions")
        start = at + 1 + self._lengths[at + 1]
        end = start + self._number(at + 1)
        if end > len(self._data):
            raise IndexError
        self.nested.extend((parent, header_at, start, end))
        return end

    def _region_list(self, at: int, count: int, parent: int) -> int:
        for _ in range(count):
            blocks = self._number(at)
            at += self._lengths[at]
            if blocks:
                at += self._lengths[at]  # The number of values.
                for _ in range(blocks):
                    at = self._block(at, parent)
        return at
