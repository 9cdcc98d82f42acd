"""The bytecode container, versions 0 to 6: its sections and tables. Entries stay bytes until they are asked for."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.mlir.columns import Words, sizes
from kernel_lsp.frontends.mlir.wire import MAGIC, Cursor, Malformed, varint
from kernel_lsp.model.text import decode, encode

NEWEST_VERSION = 6
LARGE = 64 * 1024
"""From this size on, a file is read faster in columns than item by item."""
_PADDING = b"\xcb"


class Since(IntEnum):
    """The container version that brought each feature."""

    DIALECT_VERSIONS = 1
    NESTED_SECTIONS = 2
    USE_LIST_ORDERS = 3
    OPTIONAL_ARGUMENT_LOCATIONS = 4
    PROPERTIES = 5
    INLINE_SEGMENT_SIZES = 6


class Section(IntEnum):
    """In the order in which MLIR writes them."""

    DIALECTS = 1
    ENTRY_SIZES = 3
    ENTRIES = 2
    IR = 4
    RESOURCE_SIZES = 6
    RESOURCES = 5
    STRINGS = 0
    PROPERTIES = 8

    @property
    def title(self) -> str:
        return f"the section of {'operations' if self is Section.IR else self.name.lower().replace('_', ' ')}"


_DIALECT_VERSION_SECTION = 7


class Dialect(NamedTuple):
    name: int
    version: bytes | None


class OperationName(NamedTuple):
    dialect: int
    name: int
    is_registered: bool


class Entry(NamedTuple):
    """An attribute or a type: in its dialect's own encoding, or as text."""

    dialect: int
    is_native: bool
    data: bytes


class Container:
    """Attributes come first among the entries, then types."""

    def __init__(self, data: bytes) -> None:
        self.data, self.is_large = data, len(data) >= LARGE
        if not data.startswith(MAGIC):
            raise Malformed("this is not MLIR bytecode: it does not start with `ML\\xEFR`", 0)
        file = Cursor(data, len(MAGIC), len(data), "the file")
        self.version = file.varint()
        if self.version > NEWEST_VERSION:
            raise Malformed(f"bytecode version {self.version} is newer than {NEWEST_VERSION}, the newest known", 4)
        end = data.find(b"\0", file.at)
        self.producer = decode(file.take((len(data) if end < 0 else end) + 1 - file.at)[:-1])
        self.alignments: dict[Section, int] = {}
        self._sections: dict[Section, tuple[int, int]] = {}
        while file.at < file.end:
            self._read_section(file)
        for section in Section:
            is_optional = section in (Section.RESOURCES, Section.RESOURCE_SIZES)
            is_due = section is not Section.PROPERTIES or self.version >= Since.PROPERTIES
            if is_due and not is_optional and section not in self._sections:
                raise file.error(f"ends without {section.title}")
        self.words = Words(data)
        self._read_strings()
        self._read_dialects()
        self._read_entry_sizes()
        self._read_properties()
        self._check_resources()

    @property
    def release(self) -> int | None:
        """The LLVM release that the producer string names."""
        found = re.match(r"MLIR(\d{1,3})\.", self.producer)
        return int(found[1]) if found else None

    def has(self, section: Section) -> bool:
        return section in self._sections

    def section(self, section: Section) -> Cursor:
        return Cursor(self.data, *self._sections.get(section, (0, 0)), section.title)

    def _read_section(self, file: Cursor) -> None:
        start, flags, length = file.at, file.byte(), file.varint()
        if flags & 0x7F not in set(Section) or Section(flags & 0x7F) in self._sections:
            raise Malformed(f"section {flags & 0x7F} is unknown, or stands twice", start)
        section = Section(flags & 0x7F)
        if flags & 0x80:
            alignment = self.alignments[section] = file.varint()
            if alignment.bit_count() != 1 or alignment > 1 << 20 or file.take(-file.at % alignment).strip(_PADDING):
                raise Malformed(f"{section.title} has a wrong alignment or padding", start)
        body = file.part(length, section.title)
        self._sections[section] = body.at, body.end

    def _read_strings(self) -> None:
        table = self.section(Section.STRINGS)
        lengths = sizes(self.words, table, table.count())[::-1]
        if lengths.sum() != table.end - table.at or not lengths.all():
            raise table.error("does not match the lengths of its strings")
        self._string_starts = np.cumsum(np.append(table.at, lengths)).data
        self.string_count = len(lengths)

    def string(self, index: int) -> str:
        return decode(self.data[self._string_starts[index] : self._string_starts[index + 1] - 1])

    @cached_property
    def strings(self) -> list[str]:
        starts = np.asarray(self._string_starts)
        stored = self.data[starts[0] : starts[-1]]
        places = pairwise((starts - starts[0]).tolist())
        if len(text := decode(stored)) == len(stored):
            return [text[start : end - 1] for start, end in places]
        return [decode(stored[start : end - 1]) for start, end in places]

    def _flagged_string(self, table: Cursor, has_flag: bool) -> tuple[int, bool]:
        value = table.index(self.string_count << has_flag, "string", has_flag)
        return value >> has_flag, bool(value & has_flag)

    def _read_dialects(self) -> None:
        table = self.section(Section.DIALECTS)
        self.dialects: list[Dialect] = []
        for _ in range(table.count()):
            name, is_versioned = self._flagged_string(table, self.version >= Since.DIALECT_VERSIONS)
            if is_versioned and table.byte() != _DIALECT_VERSION_SECTION:
                raise table.error("lacks a dialect's version")
            self.dialects.append(Dialect(name, table.take(table.varint()) if is_versioned else None))
        if self.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS:
            table.count()
        self.operation_names: list[OperationName] = []
        while table.at < table.end:
            dialect = table.index(len(self.dialects), "dialect")
            for _ in range(table.count()):
                name, is_registered = self._flagged_string(table, self.version >= Since.PROPERTIES)
                self.operation_names.append(OperationName(dialect, name, is_registered))

    def dialect_name(self, index: int) -> str:
        return self.string(self.dialects[index].name)

    def full_name(self, operation: OperationName) -> str:
        return f"{self.dialect_name(operation.dialect)}.{self.string(operation.name)}"

    def _read_entry_sizes(self) -> None:
        table, entries = self.section(Section.ENTRY_SIZES), self.section(Section.ENTRIES)
        self.attribute_count, self.type_count = table.count(), table.count()
        dialects, counts, groups = [], [], [np.empty(0, np.int64)]
        while table.at < table.end:
            dialects.append(table.index(len(self.dialects), "dialect"))
            counts.append(table.count())
            groups.append(sizes(self.words, table, counts[-1]))
        mismatch = table.error("does not match the entries")
        if sum(counts) != self.attribute_count + self.type_count:
            raise mismatch
        # These are views of arrays: single items come as Python's numbers, and `np.asarray` copies nothing.
        self.entry_dialects = np.repeat(np.array(dialects, np.min_scalar_type(len(self.dialects))), counts).data
        self.entry_marks = np.concatenate(groups).data
        """Each is `size << 1 | is_native`."""
        self.entry_starts = np.cumsum(np.append(entries.at, np.asarray(self.entry_marks) >> 1)).data
        if self.entry_starts[-1] > entries.end:
            raise mismatch

    def entries(self, start: int, end: int) -> Iterator[Entry]:
        for index in range(start, end):
            data = self.data[self.entry_starts[index] : self.entry_starts[index + 1]]
            yield Entry(self.entry_dialects[index], bool(self.entry_marks[index] & 1), data)

    def _read_properties(self) -> None:
        table = self.section(Section.PROPERTIES)
        count = table.count() if table.at < table.end else 0
        data, at, end, headers = self.data, table.at, table.end, []
        for _ in range(count):
            headers.append(at)
            if at < end and (first := data[at]) & 1 and at + (first >> 1) < end:
                at += 1 + (first >> 1)
            else:
                table.at = at
                at = table.count() + table.at
        table.at = at
        table.finish()
        bounds = np.append(np.fromiter(headers, np.int64, count), end)
        lengths = self.words.cursors(bounds[:-1], end).varint()
        self.property_starts, self.property_ends = (bounds[1:] - lengths).data, bounds[1:].data

    def properties(self, index: int) -> Cursor:
        return Cursor(self.data, self.property_starts[index], self.property_ends[index], "an operation's properties")

    def _check_resources(self) -> None:
        table, resources = self.section(Section.RESOURCE_SIZES), self.section(Section.RESOURCES)
        external_groups = table.count() if self.has(Section.RESOURCE_SIZES) else 0
        while table.at < table.end:
            table.index(*((self.string_count, "string") if external_groups > 0 else (len(self.dialects), "dialect")))
            external_groups -= 1
            for _ in range(table.count()):
                table.index(self.string_count, "string")
                resources.part(table.varint(), "a resource")
                table.byte()


class Contents(NamedTuple):
    """What a rewrite replaces. Dialects and resources stay as they are."""

    version: int
    producer: str
    strings: Sequence[str]
    attributes: Sequence[Entry]
    types: Sequence[Entry]
    operations: bytes
    properties: Sequence[bytes]


def write(original: Container, contents: Contents) -> bytes:
    entries = [contents.attributes, contents.types]
    strings = [encode(string) + b"\0" for string in contents.strings]
    sections = {
        Section.DIALECTS: _dialect_section(original, contents.version),
        Section.ENTRY_SIZES: b"".join([*(varint(len(kind)) for kind in entries), *map(_entry_sizes, entries)]),
        Section.ENTRIES: b"".join(entry.data for kind in entries for entry in kind),
        Section.IR: contents.operations,
        Section.STRINGS: b"".join([varint(len(strings)), *(varint(len(each)) for each in strings[::-1]), *strings]),
    }
    for section in filter(original.has, (Section.RESOURCE_SIZES, Section.RESOURCES)):
        sections[section] = original.section(section).rest()
    if contents.version >= Since.PROPERTIES:
        sized = (varint(len(each)) + each for each in contents.properties)
        sections[Section.PROPERTIES] = varint(len(contents.properties)) + b"".join(sized)
    file = bytearray(MAGIC + varint(contents.version) + encode(contents.producer) + b"\0")
    for section in filter(sections.__contains__, Section):
        header = varint(len(sections[section]))
        alignment = original.alignments.get(section, 1)
        # MLIR pads only where the section would not be aligned by chance.
        if (len(file) + 1 + len(header)) % alignment:
            file += bytes([section | 0x80]) + header + varint(alignment)
            file += _PADDING * (-len(file) % alignment)
        else:
            file += bytes([section]) + header
        file += sections[section]
    return bytes(file)


def _dialect_section(original: Container, version: int) -> bytes:
    parts = [varint(len(original.dialects))]
    for name, stored in original.dialects:
        parts.append(varint(name << 1 | (stored is not None) if version >= Since.DIALECT_VERSIONS else name))
        if stored is not None:
            parts += [bytes([_DIALECT_VERSION_SECTION]), varint(len(stored)), stored]
    if version >= Since.OPTIONAL_ARGUMENT_LOCATIONS:
        parts.append(varint(len(original.operation_names)))
    for dialect, group in groupby(original.operation_names, key=lambda operation: operation.dialect):
        names = [each.name << 1 | each.is_registered if version >= Since.PROPERTIES else each.name for each in group]
        parts += map(varint, (dialect, len(names), *names))
    return b"".join(parts)


def _entry_sizes(entries: Sequence[Entry]) -> bytes:
    parts: list[bytes] = []
    for dialect, group in groupby(entries, key=lambda entry: entry.dialect):
        marks = [len(entry.data) << 1 | entry.is_native for entry in group]
        parts += map(varint, (dialect, len(marks), *marks))
    return b"".join(parts)
