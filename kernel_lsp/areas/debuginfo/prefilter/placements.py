"""What `Placer` makes of a location, for all locations at once."""

import numpy as np

from kernel_lsp.areas.debuginfo.facts import BLOCKS
from kernel_lsp.areas.debuginfo.prefilter.nodes import Nodes
from kernel_lsp.frontends.mlir.column_store import ABSENT, ColumnStore
from kernel_lsp.frontends.mlir.columns import Numbers

# These stand in for a scope. A location gets the lowest value among its parts.
AMBIENT = ABSENT
"""The scope that the location is used in. Where there is none, it has no place."""
NOWHERE = -2
ODD = -3
"""Left to the rules: it is no location, is very deep, or has a scope that is neither a block nor a `Definition`."""
_PENDING = -4

_MOST_ROUNDS = 200
_BY_KIND = {
    **dict.fromkeys(("file", "range"), AMBIENT),
    **dict.fromkeys(("unknown", "foreign", "absent"), NOWHERE),
    **dict.fromkeys(("name", "fused", "callsite"), _PENDING),
}


class Placements:
    """For each location, the first and the last scope of its inlining chain, and whether it has more than one."""

    def __init__(self, store: ColumnStore, nodes: Nodes) -> None:
        self.inner = store.by_kind(_BY_KIND, ODD)
        self.outer, self.is_inlined = self.inner.copy(), np.zeros(len(self.inner), np.bool_)
        names, fused, calls = store["name"], store["fused"], store["callsite"]
        rows, children = fused.items("children")
        is_first = np.diff(rows, prepend=-1) > 0
        self._later_parts = fused.where(rows[~is_first]), children[~is_first]
        metadata = fused["metadata"]
        is_scope = nodes.is_definition.take(metadata) | store.are(metadata, *BLOCKS)
        scopes = np.where(is_scope, metadata, np.where(store.are(metadata, "absent", "string"), AMBIENT, ODD))
        wrappers = np.concatenate(
            [
                [fused.indexes, children[is_first], scopes],
                [names.indexes, names["child"], np.full(len(names.indexes), AMBIENT)],
            ],
            axis=1,
        )
        callsites = np.array([calls.indexes, calls["callee"], calls["caller"]])
        for _ in range(_MOST_ROUNDS):
            if not wrappers.size + callsites.size:
                return
            wrappers, callsites = self._place_wrappers(wrappers), self._place_callsites(callsites)
        self.inner[self.inner == _PENDING] = self.outer[self.outer == _PENDING] = ODD

    def own_outer_scopes(self, locations: Numbers) -> Numbers:
        """`ABSENT` for those that have none."""
        return np.maximum(self.outer.take(locations), ABSENT)

    def _lowest_of_later_parts(self, indexes: Numbers) -> Numbers:
        """0 where there is none."""
        wholes, parts = self._later_parts
        lowest = np.zeros(len(self.outer) if len(parts) else 1, np.int64)
        np.minimum.at(lowest, wholes, self.outer.take(parts))
        return lowest.take(indexes, mode="clip")

    def _place_wrappers(self, waiting: Numbers) -> Numbers:
        """Those whose parts are placed. Returns the others."""
        later = self._lowest_of_later_parts(waiting[0])
        is_ready = (self.outer.take(waiting[1]) != _PENDING) & (later != _PENDING)
        (indexes, firsts, scopes), later = waiting.compress(is_ready, axis=1), later.compress(is_ready)
        inner, outer = self.inner.take(firsts), self.outer.take(firsts)
        lowest = np.minimum(np.minimum(outer, later), scopes)
        lowest[(scopes == AMBIENT) & (later == AMBIENT) & (inner >= 0)] = ODD
        for placed, found in ((self.inner, inner), (self.outer, outer)):
            placed[indexes] = np.where(lowest <= NOWHERE, lowest, np.where(found == AMBIENT, scopes, found))
        self.is_inlined[indexes] = self.is_inlined.take(firsts)
        return waiting.compress(~is_ready, axis=1)

    def _place_callsites(self, waiting: Numbers) -> Numbers:
        is_ready = (self.outer.take(waiting[1]) != _PENDING) & (self.outer.take(waiting[2]) != _PENDING)
        indexes, callees, callers = waiting.compress(is_ready, axis=1)
        inner, outer = self.inner.take(callees), self.outer.take(callers)
        is_odd = (inner == ODD) | (outer <= NOWHERE)
        self.inner[indexes] = np.where(is_odd, ODD, np.where(inner >= 0, inner, self.inner.take(callers)))
        self.outer[indexes] = np.where(is_odd, ODD, outer)
        self.is_inlined[indexes] = (inner >= 0) | self.is_inlined.take(callers)
        return waiting.compress(~is_ready, axis=1)
