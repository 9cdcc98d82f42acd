"""What `Facts` knows of self-references and subprograms, for all attributes at once."""

from itertools import repeat

import numpy as np

from kernel_lsp.areas.debuginfo.facts import BLOCKS, RECURSIVE
from kernel_lsp.frontends.mlir.column_store import ABSENT, ColumnStore, ColumnTable
from kernel_lsp.frontends.mlir.columns import Flags, Irregular, Numbers
from kernel_lsp.frontends.mlir.enumerations import DEFINITION

_MOST_FREE = 2000
"""With more open references than this in one attribute, their sets would cost more than the rule itself."""


def is_reference(table: ColumnTable) -> Flags:
    is_bare = table.has("recId")
    for name in table.holds.keys() - {"recId"} if is_bare.any() else ():
        is_bare &= ~table.has(name)
    return table.has("isRecSelf") | is_bare


class Nodes:
    """Each array has an item for each attribute, and one for `ABSENT`."""

    def __init__(self, store: ColumnStore) -> None:
        self._store, subprograms = store, store["di_subprogram"]
        self.references = np.concatenate([store[kind].where(is_reference(store[kind])) for kind in RECURSIVE])
        self.is_reference = store.flags(self.references)
        self.is_definition = store.flags(subprograms.where(subprograms.number("subprogramFlags") & DEFINITION > 0))
        self._owners = self._find_owners()
        self.subprograms = self._find_subprograms()
        """For a local scope, the node that export makes of its subprogram: see `node_of`. `ABSENT` if it has none."""

    def _find_owners(self) -> Numbers:
        """For each row of a reference, what it stands for."""
        owners: dict[int, int] = {}
        for table in map(self._store.__getitem__, ("di_subprogram", "di_composite_type")):
            is_owner = table.has("recId") & ~self.is_reference[table.indexes]
            owners |= zip(table["recId"][is_owner].tolist(), table.where(is_owner).tolist(), strict=True)
        self.references.sort()
        names = self._store.get(self.references, "recId").tolist()
        return np.fromiter(map(owners.get, names, self.references.tolist()), np.int64)

    def resolved(self, indexes: Numbers) -> Numbers:
        resolved, places = indexes.copy(), np.flatnonzero(self.is_reference.take(indexes))
        resolved[places] = self._owners[np.searchsorted(self.references, indexes[places])]
        return resolved

    def node_of(self, subprograms: Numbers) -> Numbers:
        """Export makes one node of all subprograms with one `id`."""
        ids = self._store.get(subprograms, "id")
        return np.where(ids == ABSENT, subprograms, ids)

    def _find_subprograms(self) -> Numbers:
        store = self._store
        outer = np.full(store.count + 1, ABSENT)
        blocks = np.concatenate([store[kind].indexes for kind in BLOCKS])
        outer[blocks] = np.concatenate([store[kind]["scope"] for kind in BLOCKS])
        inner = blocks
        while len(inner := inner[store.are(outer[inner], *BLOCKS)]):
            outer[inner] = outer[outer[inner]]
        around, subprograms = outer[blocks], store["di_subprogram"].indexes
        resolved = self.resolved(subprograms)
        outer[subprograms] = np.where(self.is_reference[resolved], ABSENT, self.node_of(resolved))
        outer[blocks] = np.where(store.are(around, "di_subprogram"), outer[around], ABSENT)
        return outer

    def differ(self, scopes: Numbers, others: Numbers) -> Flags:
        """Both are in subprograms, and not in the same."""
        one, other = self.subprograms.take(scopes), self.subprograms.take(others)
        differ: Flags = (one != other) & (one != ABSENT) & (other != ABSENT)
        return differ

    def first_sized(self, types: Numbers) -> Numbers:
        """Passes through typedefs and the like, which have no size of their own."""
        store, derived = self._store, self._store["di_derived_type"]
        is_unsized = ~derived.has("sizeInBits")
        bases, passed = np.arange(store.count + 1), derived.where(is_unsized)
        bases[ABSENT], bases[passed], is_passed = ABSENT, derived["baseType"][is_unsized], store.flags(passed)
        while len(passed := passed[is_passed[bases[passed]]]):
            bases[passed] = bases[bases[passed]]
        return self.resolved(bases[types])

    def find_open(self) -> Flags:
        """Those that lead to a self-reference, and not through an attribute of its kind and `recId`."""
        names: dict[int, tuple[str, int]] = {}
        for kind in RECURSIVE:
            table = self._store[kind]
            is_named = table.has("recId") | self.is_reference[table.indexes]
            names |= zip(
                table.where(is_named).tolist(), zip(repeat(kind), table["recId"][is_named].tolist()), strict=True
            )
        free = {index: frozenset([names.pop(index)]) for index in self.references.tolist()}
        is_open = self.is_reference.copy()
        flags = is_open.data
        for parent, child in self._store.graph.upward(is_open):
            inner = free[child]
            if (bound := names.get(parent)) in inner and not (inner := inner - {bound}):
                continue
            if (known := free.get(parent)) is None:
                free[parent], flags[parent] = inner, True
            elif known is not inner and not inner <= known:
                free[parent] = known | inner
                if len(free[parent]) > _MOST_FREE:
                    raise Irregular
        return is_open
