"""Makes the objects of many attributes from their columns. `Attributes.get` gives the same ones, but slowly."""

from collections.abc import Iterable
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from kernel_lsp.frontends.mlir.column_store import ColumnStore, ColumnTable, Holds
from kernel_lsp.frontends.mlir.columns import Numbers, different
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE
from kernel_lsp.frontends.mlir.model import Attribute

_Fields = list[dict[str, Any]]
# The arguments of an expression may be too wide for a column.
_NATIVE = tuple(kind for kind in KIND_OF_CODE if kind != "di_expression_elem")


def decode_together(attributes: Attributes, store: ColumnStore, indexes: Numbers) -> None:
    """Afterwards `attributes` has these at hand, and all that they lead to."""
    is_wanted, maker = store.graph.below(indexes), _Maker(attributes, store)
    # What may also stand inside a text entry has to be looked up among its equals.
    kinds = ("name", "callsite", "fused", *(kind for kind in _NATIVE if kind not in store.in_text))
    wanted = {kind: maker.undecoded(store[kind].where(is_wanted.take(store[kind].indexes))) for kind in kinds}
    # All objects are there before any gets its fields, so their order does not matter.
    fields = {kind: maker.empty(kind, wanted[kind]) for kind in kinds}
    for kind in filter(fields.get, kinds):
        maker.fill(store[kind], np.searchsorted(store[kind].indexes, wanted[kind]), fields[kind])
    maker.decode(different(indexes))


class _Maker:
    def __init__(self, attributes: Attributes, store: ColumnStore) -> None:
        self._attributes, self._store = attributes, store

    def _keep(self, indexes: Numbers, values: Iterable[Any]) -> None:
        known = self._attributes.values
        for index, value in zip(indexes.tolist(), values, strict=True):
            known[index] = value

    def undecoded(self, indexes: Numbers) -> Numbers:
        known = self._attributes.values
        return np.array([index for index in indexes.tolist() if known[index] is None], np.int64)

    def empty(self, kind: str, indexes: Numbers) -> _Fields:
        fields: _Fields = [{} for _ in range(len(indexes))]
        starts = np.asarray(self._attributes.container.entry_starts).take(indexes).tolist()
        self._keep(indexes, map(Attribute, repeat(kind), fields, starts))
        return fields

    def fill(self, table: ColumnTable, rows: Numbers, fields: _Fields) -> None:
        for name, holds in table.holds.items():
            if name in table.columns:
                numbers = table[name].take(rows)
                places = np.flatnonzero(numbers != holds.default)
                for place, value in zip(places.tolist(), self._values(holds, numbers.take(places)), strict=True):
                    fields[place][name] = value
                continue
            owners, items = table.items(name)
            is_ours = np.isin(owners, rows, kind="table")
            places = np.searchsorted(rows, owners[is_ours])
            values = zip(places.tolist(), self._values(holds, items[is_ours]), strict=True)
            for place, group in groupby(values, itemgetter(0)):
                fields[place][name] = tuple([value for _, value in group])

    def _values(self, holds: Holds, numbers: Numbers) -> Iterable[Any]:
        if holds is Holds.ATTRIBUTE:
            self.decode(different(numbers))
            return map(self._attributes.values.__getitem__, numbers.tolist())
        if holds is Holds.STRING:
            return map(self._attributes.container.strings.__getitem__, numbers.tolist())
        return repeat(True, len(numbers)) if holds is Holds.FLAG else iter(numbers.tolist())

    def decode(self, indexes: Numbers) -> None:
        """Those that have no object yet: the leaves, and the kinds that are left to `Attributes.get`."""
        store, indexes = self._store, self.undecoded(indexes)
        if len(strings := indexes[store.are(indexes, "string")]):
            self._keep(strings, self._values(Holds.STRING, store.get(strings, "text")))
        self.empty("distinct", indexes[store.are(indexes, "distinct")])
        if len(files := indexes[store.are(indexes, "file")]):
            names, lines, columns = (store.get(files, name) for name in ("name", "line", "column"))
            values = zip(self._values(Holds.ATTRIBUTE, names), lines.tolist(), columns.tolist(), strict=True)
            for fields, (name, line, column) in zip(self.empty("file", files), values, strict=True):
                fields["name"], fields["numbers"] = name, (line, column)
        for index in indexes[~store.are(indexes, "string", "distinct", "file")].tolist():
            self._attributes.get(index)
