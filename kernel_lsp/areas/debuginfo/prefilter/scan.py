"""What the prefilters look at, and what they keep."""

from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np

from kernel_lsp.areas.debuginfo.facts import BRANCHES, NO_INSTRUCTION
from kernel_lsp.areas.debuginfo.prefilter.nodes import Nodes
from kernel_lsp.areas.debuginfo.prefilter.placements import AMBIENT, ODD, Placements
from kernel_lsp.areas.debuginfo.scopes import attached_subprogram
from kernel_lsp.frontends.mlir.bytecode_document import FUNCTIONS
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.column_store import ABSENT, ColumnStore
from kernel_lsp.frontends.mlir.columns import TOO_WIDE, Flags, Irregular, Numbers, different
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.operation_attributes import leading_properties, property_numbers


class Sites:
    """Some operations in functions. A scope is `ABSENT` where the operation has none, or its location is odd."""

    def __init__(self, scan: "ColumnScan", positions: Numbers) -> None:
        self._scan, self.positions = scan, positions
        self.functions = scan.owners.take(positions)
        self.subprograms = scan.subprograms.take(self.functions)
        self.locations = scan.operations.locations.take(positions)
        outer = scan.placements.outer.take(self.locations)
        self.outer_scopes = np.where(outer == AMBIENT, self.subprograms, np.maximum(outer, ABSENT))
        self.is_odd: Flags = outer == ODD
        self.is_placed: Flags = self.outer_scopes != ABSENT

    @property
    def scopes(self) -> Numbers:
        inner = self._scan.placements.inner.take(self.locations)
        return np.where(inner == AMBIENT, self.subprograms, np.maximum(inner, ABSENT))

    @property
    def is_inlined(self) -> Flags:
        return self._scan.placements.is_inlined.take(self.locations) & ~self.is_odd

    def __getitem__(self, name: str) -> Numbers:
        """One of their leading properties."""
        return self._scan.property_of(self.positions, name)

    @cached_property
    def described(self) -> Numbers:
        return np.maximum(self["varInfo"], self["label"])

    def where(self, rows: Flags) -> Numbers:
        return self.positions.compress(rows)


class ColumnScan:
    """An attribute is its index, and an operation its position. A prefilter that cannot tell calls `give_up`."""

    def __init__(self, bytecode: Bytecode, store: ColumnStore) -> None:
        self.bytecode, self.store, self.operations = bytecode, store, bytecode.operations
        self.kept = np.zeros(store.count + 1, np.bool_)
        self.kept_operations = np.zeros(len(self.operations.starts), np.bool_)
        self.nodes = Nodes(store)
        self.placements = Placements(store, self.nodes)
        self.owners = self.operations.enclosing(FUNCTIONS)
        is_function = self.operations.named(FUNCTIONS)
        self.functions = np.flatnonzero(is_function)
        self.subprograms = np.full(len(is_function), ABSENT)
        """For each operation that is a function."""
        self.subprograms[self.functions] = self._attached_subprograms(self.operations.locations.take(self.functions))
        self.properties = list(leading_properties(bytecode, np.arange(len(is_function))))
        """A name, the operations that have it, and their attributes."""
        self._is_site = (self.owners >= 0) & ~is_function & ~self.operations.named(NO_INSTRUCTION)
        self.sites = Sites(self, np.flatnonzero(self._is_site))
        self.intrinsics = self.named(*(each for each in bytecode.names if each.startswith("llvm.intr.dbg.")))
        branches = self.named(*BRANCHES)
        self.loops = Sites(self, branches.where(branches["loop_annotation"] != ABSENT))
        self.loop_locations = [store.get(self.loops["loop_annotation"], name) for name in ("startLoc", "endLoc")]

    def _attached_subprograms(self, locations: Numbers) -> Numbers:
        found = self.store.get(locations, "metadata")
        is_direct = self.store.are(found, "di_subprogram")
        found[~is_direct] = ABSENT
        rows = np.flatnonzero(~is_direct & self.store.are(locations, "name", "fused", "callsite"))
        for row, location in zip(rows.tolist(), self.objects(locations[rows]), strict=True):
            if subprogram := attached_subprogram(location):
                found[row] = np.searchsorted(self.bytecode.container.entry_starts, subprogram.at)
        return found

    def named(self, *names: str) -> Sites:
        return Sites(self, np.flatnonzero(self._is_site & self.operations.named(names)))

    def property_of(self, positions: Numbers, wanted: str) -> Numbers:
        found = np.full(len(self.kept_operations), ABSENT, np.int32)
        for name, having, indexes in self.properties:
            if name == wanted:
                found[having] = indexes
        return found.take(positions).astype(np.int64)

    def objects(self, indexes: Numbers) -> list[Attribute]:
        """For the kinds of which a file has few."""
        return cast(list[Attribute], self.bytecode.decoded(indexes))

    def measured(self, indexes: Numbers, kind: str, measure: Callable[[Attribute], int]) -> Numbers:
        """Asks once about the object of each different attribute of this kind. The others get 0."""
        found, rows = np.zeros(len(indexes), np.int64), np.flatnonzero(self.store.are(indexes, kind))
        asked = different(indexes.take(rows))
        answers = np.array([min(measure(each), TOO_WIDE) for each in self.objects(asked)], np.int64)
        found[rows] = answers.take(np.searchsorted(asked, indexes.take(rows)))
        return found

    def judged(self, indexes: Numbers, kind: str, judge: Callable[[Attribute], object]) -> Flags:
        return self.measured(indexes, kind, lambda each: bool(judge(each))) > 0

    def possible_callees(self, calls: Numbers) -> Numbers:
        """The functions that mention a name that one of the calls does. Properties have no names, so it may be more."""
        if not len(calls) or (self.operations.dictionaries[calls] != ABSENT).any():
            return self.functions if len(calls) else calls
        is_name, last = self.store.flags(calls[:0]), self.store.count
        for _, stored in property_numbers(self.bytecode, calls):
            mentioned = np.minimum(stored >> 1, last)
            is_name[self.store.get(mentioned[self.store.are(mentioned, "symbol")], "name")] = True
        may_be_called = self.operations.dictionaries[self.functions] != ABSENT
        for rows, stored in property_numbers(self.bytecode, self.functions):
            may_be_called[rows[is_name[np.minimum(stored, last)]]] = True
        # A function whose name cannot be read has the empty one.
        may_be_called |= "" in self.bytecode.decoded(np.flatnonzero(is_name))
        return self.functions.compress(may_be_called)

    @staticmethod
    def disagree(keys: Numbers, values: Numbers) -> Flags:
        """True for all that have a key which comes with several values."""
        order = np.argsort(keys, kind="stable")
        is_change = (np.diff(keys.take(order)) == 0) & (np.diff(values.take(order)) != 0)
        return np.isin(keys, keys.take(order[1:].compress(is_change)))

    def keep(self, indexes: Numbers) -> None:
        self.kept[indexes] = True

    def keep_operations(self, positions: Numbers) -> None:
        self.kept_operations[positions] = True

    def give_up(self) -> None:
        """The rules then get the whole file."""
        raise Irregular
