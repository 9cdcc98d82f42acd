"""Finds the races among the accesses of one epoch to one region.

Most epochs have no cell that one lane writes and another touches, and one table of writers shows that. Otherwise each
write is compared with all accesses to such *contested* cells, except those that a warp's barrier orders, and those
whose order makes no difference.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kernel_lsp.interpreter.events import Access, Action, Fault, Kind, Touch, WarpSync
from kernel_lsp.interpreter.values import ARGUMENT, Bits, Mask, Region, Space

_MOST_WRITES = 48
_MOST_WRITES_OF_A_SITE = 4
_MOST_COMPARISONS = 300_000
_LARGEST_TABLE = 1 << 16


class Warps(NamedTuple):
    width: int
    syncs: Sequence[WarpSync]


class Rows:
    """The accesses as a table, with a row for each cell that a lane touches. Cells are numbered up to `count`."""

    def __init__(self, accesses: Sequence[Access]) -> None:
        self.accesses = accesses
        lengths = [len(each.lanes) for each in accesses]
        offsets = np.concatenate([each.offsets for each in accesses])
        together = int(np.bitwise_or.reduce(offsets))
        for each in accesses:
            together |= each.size
        self.cell = together & -together
        self.entries = np.repeat(np.arange(len(accesses)), lengths)
        self.lanes = np.concatenate([each.lanes for each in accesses])
        self.sources = None
        """For each row, its place among the accesses' lanes; None if those are the same."""
        if any(each.size > self.cell for each in accesses):
            widths = np.array([each.size // self.cell for each in accesses])[self.entries]
            self.sources = np.repeat(np.arange(len(offsets)), widths)
            within = np.arange(len(self.sources)) - (np.cumsum(widths) - widths)[self.sources]
            offsets = offsets[self.sources] + within * self.cell
            self.entries, self.lanes = self.entries[self.sources], self.lanes[self.sources]
        self.offsets = offsets
        self.cells = offsets - offsets.min() >> self.cell.bit_length() - 1
        if not 0 <= self.cells.min() <= self.cells.max() < _LARGEST_TABLE:
            self.cells = np.unique(offsets, return_inverse=True)[1]
        self.count = int(self.cells.max()) + 1

    def of_entries(self, values: Sequence[object]) -> Bits:
        return np.array(values)[self.entries]

    def of_lanes(self, columns: Sequence[Bits | None], default: object) -> Bits:
        pairs = zip(self.accesses, columns, strict=True)
        joined = np.concatenate([np.full(len(each.lanes), default) if own is None else own for each, own in pairs])
        return joined if self.sources is None else joined[self.sources]

    def contested(self) -> Bits:
        """The indexes of the rows whose cell is contested."""
        writes = self.of_entries([each.action is not Action.READ for each in self.accesses])
        writers = np.full(self.count, -1)
        writers[self.cells[writes]] = self.lanes[writes]
        owners = writers[self.cells]
        foreign = (owners != self.lanes) & (owners >= 0)
        if not np.count_nonzero(foreign):
            return foreign.nonzero()[0]
        is_contested = np.zeros(self.count, bool)
        is_contested[self.cells[foreign]] = True
        return is_contested[self.cells].nonzero()[0]


def races(region: Region, accesses: Sequence[Access], warps: Warps) -> Iterator[Fault]:
    actions = {each.action for each in accesses}
    if Action.WRITE not in actions and (len(actions) < 2 or Action.READ not in actions):
        return
    rows = Rows(accesses)
    if len(contested := rows.contested()):
        yield from _Contest(region, rows, contested, warps).races()


class _Contest:
    def __init__(self, region: Region, rows: Rows, kept: Bits, warps: Warps) -> None:
        accesses = self.accesses = rows.accesses
        self.region, self.warps, self.count = region, warps, rows.count
        self.entries, self.lanes = rows.entries[kept], rows.lanes[kept]
        self.cells, self.offsets = rows.cells[kept], rows.offsets[kept]
        self.sure = rows.of_lanes([each.sure for each in accesses], True)[kept]
        self.paths = rows.of_lanes([each.paths for each in accesses], 1)[kept]
        self.values = rows.of_lanes([each.values for each in accesses], 0)[kept]
        self.changes = rows.of_lanes([each.changes for each in accesses], True)[kept]
        self.times = self._column([each.time for each in accesses])
        self.has_value = self._column([each.values is not None for each in accesses])
        self.reads = self._column([each.action is Action.READ for each in accesses])
        self.writes = self._column([each.action is Action.WRITE for each in accesses])
        numbers = {each.site: number for number, each in enumerate(accesses)}
        self.sites = self._column([numbers[each.site] for each in accesses])
        self.pairs = self.cells << 16 | self.lanes

    def _column(self, values: Sequence[object]) -> Bits:
        return np.array(values)[self.entries]

    def races(self) -> Iterator[Fault]:
        seen: Counter[object] = Counter()
        most = min(max(_MOST_COMPARISONS // len(self.cells), _MOST_WRITES_OF_A_SITE), _MOST_WRITES)
        for entry in np.unique(self.entries[~self.reads]).tolist():
            access = self.accesses[entry]
            if seen[access.site] < _MOST_WRITES_OF_A_SITE and seen.total() < most:
                seen[access.site] += 1
                own = (self.entries == entry).nonzero()[0]
                table = np.full(self.count, -1)
                table[self.cells[own]] = own
                is_shared_write = np.count_nonzero(table >= 0) < len(own)
                yield from self._against(access, table)
                if is_shared_write:  # The table holds one writer of a cell, so it is filled from the other end too.
                    table[self.cells[own[::-1]]] = own[::-1]
                    yield from self._against(access, table)

    def _against(self, access: Access, table: Bits) -> Iterator[Fault]:
        writer = table[self.cells]
        other = ((writer >= 0) & (self.lanes[writer] != self.lanes)).nonzero()[0]
        other = other[self._matters(access, writer[other], other)]
        writer = writer[other]
        near = self.lanes[writer] // self.warps.width == self.lanes[other] // self.warps.width
        if self.warps.syncs:
            kept = ~self._is_ordered(writer, other, near)
            writer, other, near = writer[kept], other[kept], near[kept]
        if not len(other):
            return
        # Lockstep does not help two lanes that write one cell in one step.
        crowded = np.bincount(self.cells[self.times == access.time], minlength=self.count) > 1
        near &= ~crowded[self.cells[other]]
        is_later = self.times[other] > access.time
        distance = np.abs(self.times[other] - access.time)
        ranked = np.lexsort(
            (distance, 1 * ~self.sure[other] + ~self.sure[writer], near, ~(self.sure[other] | self.sure[writer]))
        )
        _, firsts = np.unique((self.sites[other] * 2 + is_later)[ranked], return_index=True)
        for index in ranked[firsts].tolist():
            fault = self._fault(int(writer[index]), int(other[index]), Kind.LOCKSTEP if near[index] else Kind.RACE)
            yield fault._replace(is_update=bool(crowded[self.cells[other[index]]]) and access.action is Action.WRITE)

    def _matters(self, access: Access, writer: Bits, other: Bits) -> Mask:
        reads = self.reads[other]
        if access.action is not Action.WRITE:
            if self.region.space is Space.GLOBAL:
                return self.writes[other]
            volatile = self._column(["volatile" in each.site.words for each in self.accesses])[other]
            looks = self.sites[other][reads & (self.times[other] < access.time) & (access.action is Action.RETRIED)]
            return self.writes[other] | (reads & ~volatile & ~np.isin(self.sites[other], looks))
        differs = self.has_value[other] & self.has_value[writer] & (self.values[other] != self.values[writer])
        # A lane that has itself stored this value reads the same whether or not the other's store came first.
        same = self.writes & (self.times <= access.time)
        if access.values is not None:
            value_of = np.zeros(self.count, np.int64)
            value_of[self.cells[writer]] = self.values[writer]
            same = self.writes & ((self.values == value_of[self.cells]) | ~self.has_value)
        stored_at = self._first_times(same, other)
        if not self.sure.all():  # A lane that surely reads may not have stored.
            stored_at = np.where(self.sure[other], self._first_times(same & self.sure, other), stored_at)
        is_seen = self.changes[writer] & (stored_at > self.times[other])
        return np.where(reads, is_seen, differs | ~self.writes[other])

    def _first_times(self, among: Mask, rows: Bits) -> Bits:
        """When each row's lane first touched its cell in a row of `among`."""
        pairs, firsts = np.unique(self.pairs[among], return_index=True)
        if not len(pairs):
            return np.full(len(rows), 1 << 62)
        found = np.minimum(np.searchsorted(pairs, self.pairs[rows]), len(pairs) - 1)
        return np.where(pairs[found] == self.pairs[rows], self.times[among][firsts][found], 1 << 62)

    def _is_ordered(self, writer: Bits, other: Bits, near: Mask) -> Mask:
        ordered, width = np.zeros(len(other), bool), self.warps.width
        left = near.nonzero()[0]
        if not len(left):
            return ordered
        time = int(self.times[writer[0]])
        for sync in sorted(self.warps.syncs, key=lambda each: abs(each.time - time)):
            one, two, times = self.lanes[writer[left]], self.lanes[other[left]], self.times[other[left]]
            between = times < sync.time if sync.time < time else times > sync.time
            if not sync.orders_writes:
                between &= self.reads[other[left]] & (times < time)
            between &= (sync.masks[one] >> two % width | sync.masks[two] >> one % width) & 1 != 0
            ordered[left[between]] = True
            if not len(left := left[~between]):
                break
        return ordered

    def _fault(self, writer: int, other: int, kind: Kind) -> Fault:
        first, second = sorted((writer, other), key=lambda row: (self.times[row], self.lanes[row]))
        one, two = self.accesses[self.entries[first]], self.accesses[self.entries[second]]
        control = one.control | two.control | ARGUMENT * (not (self.sure[first] and self.sure[second]))
        earlier = Touch(one.site, int(self.lanes[first]), one.time, one.action)
        later = Touch(two.site, int(self.lanes[second]), two.time, two.action)
        fault = Fault(kind, later, earlier, self.region, int(self.offsets[second]), one.taint | two.taint, control)
        is_witnessed = self.sure[first] or self.sure[second] or self.paths[first] == self.paths[second]
        return fault._replace(is_unsure=not is_witnessed)
