"""Walks the section of operations. It is most of a file, so this loop reads the bytes itself."""

from typing import NamedTuple

from kernel_lsp.frontends.mlir.container import Container, Section, Since
from kernel_lsp.frontends.mlir.wire import Cursor

HAS_DICTIONARY, HAS_RESULTS, HAS_OPERANDS, HAS_SUCCESSORS = 0x01, 0x02, 0x04, 0x08
HAS_REGIONS, HAS_USE_ORDERS, HAS_PROPERTIES = 0x10, 0x20, 0x40

Stored = tuple[int, int, int, int, int, int]
"""An operation: its offset, its name, location, dictionary and properties as indexes (-1 for none), and its parent's
position among all operations (-1 for none). A plain tuple, since there may be a million."""


class Nested(NamedTuple):
    """A section inside the section, whose length changes with its contents."""

    length_at: int
    start: int
    end: int


class Operations:
    """All operations, each before those in its regions."""

    def __init__(self, container: Container) -> None:
        self.all: list[Stored] = []
        self.nested: list[Nested] = []
        self._container = container
        # Looking up an enumeration's member is slow, so it is not done for each block.
        self._has_optional_locations = container.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS
        self._has_use_orders = container.version >= Since.USE_LIST_ORDERS
        self._has_nested_sections = container.version >= Since.NESTED_SECTIONS
        self._cursor = cursor = container.section(Section.IR)
        try:
            self._block(-1)
        except IndexError:
            raise cursor.error("ends too early") from None
        cursor.finish()

    def _block(self, parent: int) -> None:
        container, cursor, found = self._container, self._cursor, self.all
        data, end = cursor.data, cursor.end
        names, attributes = len(container.operation_names), container.attribute_count
        properties_count, types = len(container.property_places), container.type_count
        count, has_arguments = divmod(cursor.varint(), 2)
        if has_arguments:
            self._arguments()
        for _ in range(count):
            start = cursor.at
            name, mask = data[start], data[start + 1]
            if name & 1 and (name := name >> 1) < names and start + 2 <= end:
                cursor.at = start + 2
            else:
                name, mask = cursor.index(names, "operation name"), cursor.byte()
            location = cursor.index(attributes, "attribute")
            dictionary = cursor.index(attributes, "attribute") if mask & HAS_DICTIONARY else -1
            properties = cursor.index(properties_count, "properties") if mask & HAS_PROPERTIES else -1
            found.append((start, name, location, dictionary, properties, parent))
            results = 0
            if mask & HAS_RESULTS:
                for _ in range(results := cursor.count()):
                    cursor.index(types, "type")
            if mask & HAS_OPERANDS:
                cursor.skip_list()
            if mask & HAS_SUCCESSORS:
                cursor.skip_list()
            if mask & HAS_USE_ORDERS:
                self._use_orders(results)
            if mask & HAS_REGIONS:
                self._regions(len(found) - 1)
        if cursor.at > end:
            raise cursor.error("ends too early")

    def _arguments(self) -> None:
        container, cursor = self._container, self._cursor
        count = cursor.count()
        for _ in range(count):
            if self._has_optional_locations:
                has_location = cursor.index(container.type_count << 1, "type", shift=1) & 1
            else:
                has_location = cursor.index(container.type_count, "type") + 1
            if has_location:
                cursor.index(container.attribute_count, "attribute")
        if self._has_use_orders and cursor.byte():
            self._use_orders(count)

    def _use_orders(self, values: int) -> None:
        cursor = self._cursor
        for _ in range(cursor.count() if values > 1 else 1):
            if values > 1:
                cursor.index(values, "value")
            for _ in range(cursor.varint() >> 1):
                cursor.varint()

    def _regions(self, parent: int) -> None:
        cursor = self._cursor
        count, is_isolated = divmod(cursor.varint(), 2)
        nested = None
        if is_isolated and self._has_nested_sections:
            if cursor.byte() != Section.IR:
                raise cursor.error("lacks the section of an operation's regions")
            length_at, length = cursor.at, cursor.count()
            nested = Nested(length_at, cursor.at, cursor.at + length)
            self.nested.append(nested)
        for _ in range(count):
            if blocks := cursor.count():
                cursor.varint()  # The number of values.
                for _ in range(blocks):
                    self._block(parent)
        if nested and nested.end != cursor.at:
            raise cursor.error("has regions that do not fill their section")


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
