"""Rewrites operations for a release whose operations have other properties."""

from collections import Counter
from collections.abc import Iterator

from kernel_lsp.frontends.mlir import properties
from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Section, Since
from kernel_lsp.frontends.mlir.entry_writer import EntryWriter
from kernel_lsp.frontends.mlir.model import Attribute, Integer
from kernel_lsp.frontends.mlir.operations import Stored as StoredOperation
from kernel_lsp.frontends.mlir.operations import after_header, operand_count
from kernel_lsp.frontends.mlir.properties import Number, Property, Stored, Table
from kernel_lsp.frontends.mlir.wire import HAS_DICTIONARY, HAS_PROPERTIES, varint
from kernel_lsp.model.errors import UserError

_SEGMENTS = "operandSegmentSizes"
_IN_BOUNDS = 3
"""`noWrapFlags` for what LLVM 19 calls `inbounds`."""


class OperationWriter:
    """`targets` are the releases that must read the result: several only while properties have names."""

    def __init__(
        self,
        bytecode: Bytecode,
        entries: EntryWriter,
        source: Table,
        targets: dict[str, Table],
        version: int,
        losses: Counter[str],
    ) -> None:
        self._bytecode, self._container, self._table = bytecode, bytecode.container, bytecode.attributes
        self._entries, self._source, self._targets = entries, source, targets
        self._version, self._losses = version, losses
        self.properties: dict[bytes, int] = {}

    def section(self) -> bytes:
        data, whole = self._container.data, self._container.section(Section.IR)
        patches = [self._patch(stored) for stored in self._bytecode.operations.stored()]
        patches += [(nested.length_at, nested.start, nested.end) for nested in self._bytecode.operations.nested]
        levels: list[tuple[int, bytearray]] = [(whole.end, bytearray())]
        at = whole.at
        for start, end, change in [*sorted(patches, key=lambda patch: patch[0]), (whole.end, whole.end, b"")]:
            while len(levels) > 1 and levels[-1][0] <= start:
                stop, body = levels.pop()
                body += data[at:stop]
                levels[-1][1].extend(varint(len(body)) + body)
                at = stop
            levels[-1][1].extend(data[at:start])
            at = end
            if isinstance(change, int):
                levels.append((change, bytearray()))
            else:
                levels[-1][1].extend(change)
        return bytes(levels[0][1])

    def _patch(self, stored: StoredOperation) -> tuple[int, int, bytes | int]:
        start, name_index, location, dictionary, stored_properties = stored
        name = self._bytecode.names[name_index]
        values: dict[str, Stored] = {}
        if stored_properties >= 0:
            cursor = self._container.properties(stored_properties)
            values = properties.read(cursor, self._source[name], self._container.version)
        named = dict(self._dictionary(dictionary))
        if name.startswith("llvm."):
            known = {each.name for table in properties.tables().values() for each in table.get(name, ())}
            values |= {key: named.pop(key) for key in list(named) if key in known}
            values = self._adapted(name, values, start)
        own = b""
        if self._version < Since.PROPERTIES:
            named |= {key: self._as_attribute(value) for key, value in values.items()}
        elif wanted := next(iter(self._targets.values())).get(name):
            if self._version < Since.INLINE_SEGMENT_SIZES and _SEGMENTS in values:
                values[_SEGMENTS] = self._as_attribute(values[_SEGMENTS])
            encoded = properties.write(values, wanted, self._version)
            own = varint(self.properties.setdefault(encoded, len(self.properties)))
        pairs = [index for key in sorted(named) for index in (self._entries.index_of(key), named[key])]
        others = varint(self._entries.add(Code.DICTIONARY, len(named), *pairs)) if named else b""
        mask, rest = after_header(self._container, start)
        mask = mask & ~(HAS_DICTIONARY | HAS_PROPERTIES) | HAS_DICTIONARY * bool(others) | HAS_PROPERTIES * bool(own)
        return start, rest.at, varint(name_index) + bytes([mask]) + varint(location) + others + own

    def _as_attribute(self, value: Stored) -> int:
        if isinstance(value, Number):
            return self._entries.index_of(Integer(value.value, "i32"))
        return self._entries.sizes(value) if isinstance(value, tuple) else value

    def _dictionary(self, index: int) -> Iterator[tuple[str, int]]:
        indexes = self._table.items(index, 2) if index >= 0 else []
        return ((str(self._table.get(key)), value) for key, value in zip(indexes[::2], indexes[1::2], strict=True))

    def _adapted(self, name: str, values: dict[str, Stored], start: int) -> dict[str, Stored]:
        wanted: dict[str, Property] = {}
        for release, table in self._targets.items():
            if name not in table:
                raise UserError(f"`{release}` has no operation `{name}`")
            for each in table[name]:
                if wanted.setdefault(each.name, each).segments != each.segments:
                    raise UserError(f"`{name}` has no form that all releases read: convert it for one of them")
        self._rename(values, wanted)
        self._fill_in(values, wanted, start)
        kept: dict[str, Stored] = {}
        for key, value in values.items():
            # MLIR has no place for a number before version 5, and no one spelling of memory effects.
            has_place = self._version >= Since.PROPERTIES or not isinstance(value, Number)
            if key in wanted and has_place and not (len(self._targets) > 1 and key in ("memory", "memory_effects")):
                kept[key] = value
            elif not self._says_nothing(key, value):
                self._losses[f"`{key}` of `{name}`"] += 1
        if missing := [key for key, each in wanted.items() if each.mark == "!" and key not in kept]:
            raise UserError(f"`{name}` needs a `{missing[0]}` there, and has none in this file")
        return kept

    def _says_nothing(self, key: str, value: Stored) -> bool:
        if key == _SEGMENTS or value in (Number(0), ()):
            return True
        attribute = self._table.get(value) if type(value) is int and value < self._table.count else None
        return isinstance(attribute, Attribute) and attribute.get("text", "").endswith("<none>")

    def _rename(self, values: dict[str, Stored], wanted: dict[str, Property]) -> None:
        renamed: dict[str, Stored] = {}
        for key in ("op_bundle_sizes", _SEGMENTS):
            if type(index := values.get(key)) is int:
                values[key] = self._table.sizes(index)
        if type(one := values.get("dbg_expr")) is int and "dbg_exprs" in wanted:
            renamed["dbg_exprs"] = self._entries.add(Code.ARRAY, 1, one)
        if type(array := values.get("dbg_exprs")) is int and "dbg_expr" in wanted:
            items = self._table.items(array, 1)
            renamed |= {"dbg_expr": items[0]} if items else {}
            self._losses["all but the first of a global's `dbg_exprs`"] += len(items) > 1 and "dbg_exprs" not in wanted
        if "inbounds" in values and "noWrapFlags" in wanted:
            renamed["noWrapFlags"] = Number(_IN_BOUNDS)
        if values.get("noWrapFlags") == Number(_IN_BOUNDS) and "inbounds" in wanted:
            renamed["inbounds"] = self._entries.add(Code.UNIT)
        for old, new in (("memory", "memory_effects"), ("memory_effects", "memory")):
            if old in values and new in wanted and old not in wanted:
                renamed[new] = values.pop(old)
        for key in ("dbg_expr", "dbg_exprs", "inbounds", "noWrapFlags"):
            if renamed and key not in wanted:
                values.pop(key, None)
        values |= renamed

    def _fill_in(self, values: dict[str, Stored], wanted: dict[str, Property], start: int) -> None:
        """Operand bundles came with LLVM 20, as a last segment; the size of a lifetime went with 22."""
        if "op_bundle_sizes" in wanted:
            values["op_bundle_sizes"] = self._as_attribute(values.get("op_bundle_sizes", ()))
        elif values.get("op_bundle_sizes"):
            raise UserError("that release has no operand bundles, and this file uses them")
        if _SEGMENTS in wanted:
            sizes = values.get(_SEGMENTS)
            given = sizes if isinstance(sizes, tuple) else (operand_count(self._container, start),)
            values[_SEGMENTS] = (*given, 0, 0, 0)[: wanted[_SEGMENTS].segments]
        if "size" in wanted and wanted["size"].mark == "!":
            values.setdefault("size", self._entries.index_of(Integer(-1)))
