"""Encodes a file's attributes for a layout. Each keeps its index, so that whatever refers to it still does."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

from kernel_lsp.frontends.mlir import builtin
from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.container import Entry
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.enumerations import Enumeration
from kernel_lsp.frontends.mlir.layouts import CODE_OF_KIND, Layout, Slot, Storage
from kernel_lsp.frontends.mlir.model import Attribute, Integer, Value, reachable
from kernel_lsp.frontends.mlir.narrowing import Narrower
from kernel_lsp.frontends.mlir.printer import Printer
from kernel_lsp.frontends.mlir.schema import SCHEMA, Plain
from kernel_lsp.frontends.mlir.wire import optional, varint
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import encode

MOST_SPELLED_OUT = 2_000_000
"""Text entries have no aliases, so a graph of types can spell out to any size."""
_NEWER_MEMORY_KINDS = ("errnoMem", "targetMem0", "targetMem1")


class EntryWriter:
    def __init__(self, table: Attributes, layout: Layout, losses: Counter[str]) -> None:
        self._table, self._layout, self._losses = table, layout, losses
        container = table.container
        self.strings = list(container.strings)
        self.attributes = list(container.entries(0, table.count))
        self.types = list(container.entries(table.count, len(container.entry_marks)))
        self._dialects = {container.dialect_name(index): index for index in range(len(container.dialects))}
        if "builtin" not in self._dialects:
            raise UserError("the file does not list the builtin dialect, which every file needs")
        self._string_indexes = {string: index for index, string in reversed(list(enumerate(self.strings)))}
        self._indexes: dict[Hashable, int] = {}
        self._spelled_out = 0

    def convert(self, needed: set[int], *, keep_text: bool) -> None:
        """`needed` are the entries that something else than an attribute of the LLVM dialect may refer to."""
        table, narrower = self._table, Narrower(self._layout, self._losses)
        changing = table.of_llvm.tolist()
        if not self._layout.has_ranges:
            changing += table.having("builtin", Code.FILE_RANGE).tolist()
        converted = {index: narrower.narrowed(table.get(index)) for index in changing}
        for index, value in enumerate(table.values):
            if value is not None:
                self._indexes.setdefault(_key(converted.get(index) or narrower.narrowed(value)), index)
        for index, value in converted.items():
            if keep_text and not table.is_native(index):
                continue
            if value is not None and value.kind == "opaque":
                self._respell_memory_effects(index, value.get("text", ""))
            elif value is not None and (index in needed or self._layout.encoding or value.kind not in SCHEMA):
                self.attributes[index] = self._entry(value)
            else:
                self.attributes[index] = self._builtin(Code.UNIT)

    def _respell_memory_effects(self, index: int, text: str) -> None:
        found = re.fullmatch(r"#llvm\.memory_effects<(.*)>", text)
        if found is None:
            return
        effects = dict(re.findall(r"(\w+) = (\w+)", found[1]))
        for kind in _NEWER_MEMORY_KINDS:
            implied = effects.get("other" if kind == "errnoMem" else "inaccessibleMem", "readwrite")
            if self._layout.encoding:
                effects.setdefault(kind, implied)
            elif effects.pop(kind, implied) != implied:
                self._losses[f"`{kind}` of `memory_effects`"] += 1
        spelled = ", ".join(f"{kind} = {effect}" for kind, effect in effects.items())
        self.attributes[index] = self._text("llvm", f"#llvm.memory_effects<{spelled}>")

    def index_of(self, value: Value) -> int:
        if (key := _key(value)) not in self._indexes:
            self._indexes[key] = self._append(self._entry(value))
        return self._indexes[key]

    def add(self, code: Code, *parts: int | bytes) -> int:
        """The index of a builtin attribute."""
        entry = self._builtin(code, *parts)
        if entry not in self._indexes:
            self._indexes[entry] = self._append(entry)
        return self._indexes[entry]

    def sizes(self, sizes: tuple[int, ...]) -> int:
        data = b"".join(size.to_bytes(4, "little") for size in sizes)
        return self.add(Code.DENSE_ARRAY, self._type("i32"), len(sizes), len(data), data)

    def _append(self, entry: Entry) -> int:
        self.attributes.append(entry)
        return len(self.attributes) - 1

    def _string(self, string: str) -> int:
        if string not in self._string_indexes:
            self._string_indexes[string] = len(self.strings)
            self.strings.append(string)
        return self._string_indexes[string]

    def _type(self, name: str) -> int:
        entry = Entry(self._dialects["builtin"], True, builtin.integer_type(name))
        if entry not in self.types:
            self.types.append(entry)
        return self.types.index(entry)

    def _builtin(self, code: Code, *parts: int | bytes) -> Entry:
        data = b"".join([varint(part) if isinstance(part, int) else part for part in (code, *parts)])
        return Entry(self._dialects["builtin"], True, data)

    def _text(self, dialect: str, text: str) -> Entry:
        return Entry(self._dialects[dialect], False, encode(text) + b"\0")

    def _entry(self, value: Value) -> Entry:
        if isinstance(value, str):
            return self._builtin(Code.STRING, self._string(value))
        if isinstance(value, bool | Integer):
            integer = value if isinstance(value, Integer) else Integer(value, "i1")
            return self._builtin(Code.INTEGER, self._type(integer.type), builtin.integer_value(integer))
        if slots := self._layout.encoding.get(value.kind):
            fields = [self._slot(slot, value.get(slot.field.name)) for slot in slots]
            return Entry(self._dialects["llvm"], True, varint(CODE_OF_KIND[value.kind]) + b"".join(fields))
        return self._text("llvm", self._spell(value)) if value.kind in SCHEMA else self._builtin_attribute(value)

    def _slot(self, slot: Slot, value: Any) -> bytes:
        field, storage = slot
        if storage is Storage.VARINT:
            return varint(value or 0)
        if storage is Storage.BYTE:
            return bytes([bool(value)])
        if storage is Storage.STRING:
            return varint(self._string(value or ""))
        if storage is Storage.REQUIRED:
            if value is None:
                raise UserError(f"`{self._layout.name}` needs a `{field.name}` that an attribute of this file lacks")
            return varint(self.index_of(value))
        if storage is Storage.OPTIONAL:
            return optional(value if value is None or field.type is Plain.OPTIONAL_NUMBER else self.index_of(value))
        if not value:
            return b"\0"
        items = [varint(item) if field.type is Plain.NUMBER else optional(self.index_of(item)) for item in value]
        return b"\1" + varint(len(items)) + b"".join(items)

    def _builtin_attribute(self, value: Attribute) -> Entry:
        kind, get = value.kind, value.get
        if kind == "distinct":
            return self._builtin(Code.DISTINCT, self.add(Code.UNIT))
        if kind == "unknown":
            return self._builtin(Code.UNKNOWN)
        if kind == "file" and len(get("numbers")) == 2:
            return self._builtin(Code.FILE, self.index_of(get("name")), *get("numbers"))
        if kind == "file":
            return self._builtin(Code.FILE_RANGE, self.index_of(get("name")), len(get("numbers")), *get("numbers"))
        if kind in ("name", "callsite"):
            return self._builtin(Code[kind.upper()], *[self.index_of(each) for each in value.fields.values()])
        if kind == "fused":
            children = [self.index_of(child) for child in get("children")]
            if get("metadata") is None:
                return self._builtin(Code.FUSED, len(children), *children)
            return self._builtin(Code.FUSED_WITH_METADATA, len(children), *children, self.index_of(get("metadata")))
        return self._text("builtin", self._spell(value))

    def _spell(self, attribute: Attribute) -> str:
        for part in reachable([attribute]):
            if part.kind == "opaque" and "text" not in part.fields:
                raise UserError("debug info refers to an attribute of another dialect, which cannot be put as text")
            for name, value in part.fields.items() if part.kind in SCHEMA else ():
                names = SCHEMA[part.kind][name].type
                if isinstance(names, Enumeration) and names.spell(value) is None:
                    raise UserError(f"a `{part.kind}` has the {names.title} {value}, which text has no name for")
        return Printer(self._count, has_brackets=self._layout.has_brackets).spelled_out(attribute)

    def _count(self, _attribute: Attribute) -> None:
        self._spelled_out += 1
        if self._spelled_out > MOST_SPELLED_OUT:
            raise UserError(f"as text, the debug info would spell out more than {MOST_SPELLED_OUT:,} attributes")


def _key(value: Value | None) -> Hashable:
    return isinstance(value, bool), value
