"""Rewrites bytecode for another layout."""

from collections import Counter
from typing import NamedTuple

from kernel_lsp.frontends.mlir import container, properties
from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Contents, Section, Since
from kernel_lsp.frontends.mlir.entry_writer import EntryWriter
from kernel_lsp.frontends.mlir.layouts import LAYOUTS, PORTABLE, Layout
from kernel_lsp.frontends.mlir.model import deep_nesting
from kernel_lsp.frontends.mlir.operation_writer import OperationWriter
from kernel_lsp.frontends.mlir.properties import Table
from kernel_lsp.frontends.mlir.wire import Malformed
from kernel_lsp.model.errors import UserError

_NEED_IDENTITY = frozenset({"di_local_variable", "di_label", "di_lexical_block", "di_lexical_block_file"})


class Converted(NamedTuple):
    data: bytes
    losses: Counter[str]
    """What the layout could not hold, and how often."""


def convert(bytecode: Bytecode, layout: Layout | None) -> Converted:
    """With no layout, the file's own. Raises `UserError` with the reason if it cannot be done."""
    source, losses = bytecode.container, Counter[str]()
    sources = _source_releases(bytecode)
    is_same = layout is None or (layout.name in sources and _is_from(source.producer, layout))
    producer = source.producer if layout is None or is_same else layout.producer
    with deep_nesting():
        entries = EntryWriter(bytecode.attributes, bytecode.attributes.layout if layout is None else layout, losses)
        entries.convert(set(range(source.attribute_count)) if is_same else _needed(bytecode), keep_text=is_same)
        version, operations = source.version, source.section(Section.IR).rest()
        stored = [source.properties(index).rest() for index in range(len(source.property_starts))]
        if layout is not None and not is_same:
            version = min(version, Since.PROPERTIES - 1) if layout is PORTABLE else version
            if targets := _target_tables(layout, version):
                writer = OperationWriter(bytecode, entries, _source_table(bytecode, sources), targets, version, losses)
                operations, stored = writer.section(), list(writer.properties)
    if (
        layout
        and not layout.encoding
        and not is_same
        and any(each.kind in _NEED_IDENTITY for each in read_document(bytecode).used)
    ):
        losses["the identity of subprograms, so LLVM 19 and 22 will not export its variables, labels or blocks"] += 1
    contents = Contents(version, producer, entries.strings, entries.attributes, entries.types, operations, stored)
    return Converted(container.write(source, contents), +losses)


def _is_from(producer: str, layout: Layout) -> bool:
    return producer.split(".")[:2] == layout.producer.split(".")[:2]


def _with_properties(bytecode: Bytecode) -> set[tuple[str, int]]:
    return {(bytecode.names[stored[1]], stored[4]) for stored in bytecode.operations.stored() if stored[4] >= 0}


def _source_releases(bytecode: Bytecode) -> list[str]:
    """Those that can have written the file."""
    source, used = bytecode.container, _with_properties(bytecode)

    def reads(table: Table) -> bool:
        try:
            for name, index in used:
                if name.startswith("llvm.") or name in table:
                    properties.read(source.properties(index), table[name], source.version)
        except (KeyError, Malformed):
            return False
        return True

    named = [layout for layout in LAYOUTS.values() if _is_from(source.producer, layout)]
    fitting = [layout.name for layout in named or LAYOUTS.values() if bytecode.fits(layout)]
    return [name for name in fitting if reads(properties.tables().get(name, properties.OF_EVERY_RELEASE))]


def _source_table(bytecode: Bytecode, releases: list[str]) -> Table:
    names = sorted({name for name, _ in _with_properties(bytecode)})
    tables = [properties.tables().get(release, properties.OF_EVERY_RELEASE) for release in releases]
    way_out = "Write it again as bytecode version 4, which names its properties"
    if names and not tables:
        raise UserError(f"its operations are those of no known release. {way_out}")
    for name in names:
        if name not in tables[0]:
            raise UserError(
                f"the properties of `{name}` may differ by release, and only the LLVM dialect's are known. {way_out}"
            )
        if any(table.get(name) != tables[0][name] for table in tables):
            raise UserError(f"`{name}` reads in more than one way: as of {' or '.join(releases)}. {way_out}")
    return tables[0] if tables else {}


def _target_tables(layout: Layout, version: int) -> dict[str, Table]:
    if layout is PORTABLE:
        return properties.tables()
    if layout.name in properties.tables():
        return {layout.name: properties.tables()[layout.name]}
    if version >= Since.PROPERTIES:
        raise UserError(f"the operations of `{layout.name}` are not known, so it takes bytecode up to version 4 only")
    return {}


def _needed(bytecode: Bytecode) -> set[int]:
    """May hold too many: any number in a builtin collection or among properties is taken for an attribute's index."""
    table, source = bytecode.attributes, bytecode.container
    holders = table.having("builtin", Code.ARRAY, Code.DICTIONARY, Code.FUSED_WITH_METADATA, Code.DISTINCT).tolist()
    needed: set[int] = set()
    for cursor in (*map(table.cursor, holders), *map(source.properties, range(len(source.property_starts)))):
        try:
            while cursor.at < cursor.end:
                needed.update((number := cursor.varint(), number >> 1))
        except Malformed:
            continue
    return needed
