"""All attributes of a file as numbers: a table for each kind, with a row for each entry and a column for each field."""

from collections.abc import Collection
from enum import Enum, auto
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kernel_lsp.frontends.mlir.columns import Flags, Lists, Numbers
from kernel_lsp.frontends.mlir.graph import Graph
from kernel_lsp.frontends.mlir.schema import SCHEMA

ABSENT = -1
LEAVES = (
    "absent",
    "opaque",
    "foreign",
    "string",
    "boolean",
    "integer",
    "distinct",
    "symbol",
    "unknown",
    "file",
    "range",
)
"""`foreign` is of another dialect, and may be a location. A `range` is a `file` location with any count of numbers."""
KINDS = (*LEAVES, "name", "callsite", "fused", "array", "dictionary", *SCHEMA)
NUMBER_OF_KIND = {kind: number for number, kind in enumerate(KINDS)}

_NONE: Numbers = np.empty(0, np.int64)


class Holds(Enum):
    """What the numbers in a column stand for. The first two are 0 by default, and the others `ABSENT`."""

    NUMBER = auto()
    FLAG = auto()
    OPTIONAL_NUMBER = auto()
    STRING = auto()
    ATTRIBUTE = auto()

    @property
    def default(self) -> int:
        return 0 if self in (Holds.NUMBER, Holds.FLAG) else ABSENT


class ColumnTable:
    """A field that the file's layout lacks reads as absent."""

    def __init__(self, indexes: Numbers = _NONE) -> None:
        self.indexes = indexes
        self.holds: dict[str, Holds] = {}
        """All fields, in their order."""
        self.columns: dict[str, Numbers] = {}
        self.lists: dict[str, Lists] = {}

    def __getitem__(self, name: str) -> Numbers:
        return self.columns[name] if name in self.columns else np.full(len(self.indexes), ABSENT)

    def number(self, name: str) -> Numbers:
        return self.columns[name] if name in self.columns else np.zeros(len(self.indexes), np.int64)

    def is_among(self, name: str, numbers: Collection[int]) -> Flags:
        return np.isin(self.number(name), list(numbers))

    def items(self, name: str) -> Lists:
        return self.lists.get(name, Lists(_NONE, _NONE))

    def lengths(self, name: str) -> Numbers:
        return np.bincount(self.items(name).rows, minlength=len(self.indexes))

    def has(self, name: str) -> Flags:
        if name in self.columns:
            return np.not_equal(self.columns[name], self.holds[name].default)
        return self.lengths(name) > 0

    def where(self, rows: Flags | Numbers) -> Numbers:
        return self.indexes[rows]


def kind_table(kinds: Collection[str]) -> Flags:
    return np.array([kind in kinds for kind in KINDS], np.bool_)


class ColumnStore:
    """Every entry is valid, none contains itself, and no two native ones are equal. `ABSENT` is a valid index here."""

    def __init__(
        self, kinds: NDArray[np.uint8], tables: dict[str, ColumnTable], texts: Numbers, in_text: set[str]
    ) -> None:
        self._kinds, self._tables = kinds, tables
        self.count = len(kinds) - 1
        self.texts = texts
        """The entries of the schema that are stored as text. Their kinds have no table."""
        self.in_text = in_text
        """The kinds of those, and of all inside them."""
        self.graph = Graph(len(kinds), *self._edges())
        self.flags = self.graph.flags

    def _edges(self) -> tuple[Numbers, Numbers]:
        parents, children = [_NONE], [_NONE]
        for table in (table for kind, table in self._tables.items() if kind not in LEAVES):
            for name in (name for name, holds in table.holds.items() if holds is Holds.ATTRIBUTE):
                rows, items = table.lists.get(name) or (None, table.columns[name])
                inner = np.flatnonzero(self._kinds.take(items) >= len(LEAVES))
                parents.append(table.indexes.take(inner if rows is None else rows.take(inner)))
                children.append(items.take(inner))
        return np.concatenate(parents), np.concatenate(children)

    def __getitem__(self, kind: str) -> ColumnTable:
        return self._tables.get(kind) or ColumnTable()

    def are(self, indexes: Numbers, *kinds: str) -> Flags:
        found = self._kinds.take(indexes)
        return np.equal(found, NUMBER_OF_KIND[kinds[0]]) if len(kinds) == 1 else kind_table(kinds).take(found)

    def by_kind(self, values: dict[str, int], default: int) -> Numbers:
        """A number for each attribute."""
        return np.array([values.get(kind, default) for kind in KINDS], np.int64).take(self._kinds)

    def get(self, indexes: Numbers, name: str, default: int = ABSENT) -> Numbers:
        """One field of attributes of any kinds."""
        values, kinds = np.full(len(indexes), default), self._kinds.take(indexes)
        for kind, table in self._tables.items():
            if name in table.columns and len(theirs := np.flatnonzero(kinds == NUMBER_OF_KIND[kind])):
                values[theirs] = table.columns[name].take(self._rows.take(indexes.take(theirs)))
        return values

    @cached_property
    def _rows(self) -> NDArray[np.int32]:
        """Where each attribute stands in its table."""
        rows = np.full(len(self._kinds), ABSENT, np.int32)
        for table in self._tables.values():
            rows[table.indexes] = np.arange(len(table.indexes))
        return rows
