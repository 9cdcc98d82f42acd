"""Loads and stores: their effect, their bounds, and the log that races are found in."""

from collections import defaultdict

import numpy as np

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.events import Access, Action, Fault, Kind, Unseen
from kernel_lsp.interpreter.group import Group
from kernel_lsp.interpreter.regions import LARGEST_SHARED, NEVER_WRITTEN, PrivateCells, SharedCells
from kernel_lsp.interpreter.values import (
    ANYWHERE,
    CHOSEN,
    INPUT,
    LIMITED,
    OPAQUE,
    POLLED,
    TIED,
    Bits,
    Region,
    Space,
    Val,
    blended,
    hashed,
    in_lane,
    in_lanes,
    is_known_in,
    one_of,
    stirred,
    tainted,
)

_MOST_PRIVATE_PLACES = 16


class Memory:
    def __init__(self, group: Group) -> None:
        self.group = group
        self.log: dict[Region, list[Access]] = defaultdict(list)
        self.private: dict[Region, PrivateCells] = defaultdict(PrivateCells)
        self._shared: dict[Region, SharedCells] = {}
        self._versions: dict[Region | None, int] = {}
        """Of the global regions that were written."""

    def shared(self, region: Region) -> SharedCells:
        if region not in self._shared:
            self._shared[region] = SharedCells(region)
        return self._shared[region]

    def forget(self, region: Region) -> None:
        if region.space is Space.SHARED:
            self.shared(region).forget(self.group.new_salt())
        elif region.space is Space.GLOBAL:
            self._versions[region] = self.group.new_salt()
        else:
            for _, value in self.private[region].scalars.values():
                if value.region and value.region.space is Space.SHARED:
                    self.lose(value.region)
            self.private[region].scalars.clear()
            self.private[region].is_whole = False

    def forget_named(self) -> None:
        """A function that we do not follow may write to the shared arrays that are declared outside the kernel."""
        for region in self.group.program.regions.values():
            if region.space is Space.SHARED and region.name[0] == "@":
                self.forget(region)

    def lose(self, region: Region) -> None:
        """Marks a region as escaped: from now on it may be written through pointers that are not tracked."""
        if region.space is not Space.GLOBAL:
            (self.shared(region) if region.space is Space.SHARED else self.private[region]).is_lost = True

    def load(self, site: Instruction, pointer: Val, size: int, action: Action | None = Action.READ) -> Val:
        """With no `action`, it takes part in no race."""
        group, region = self.group, pointer.region
        if region is None or region.space is Space.GLOBAL:
            self._log_global(site, pointer, size, action)
            version = self._versions.get(region, 0)
            taint = pointer.taint & OPAQUE | OPAQUE * bool(version)
            return Val(stirred(pointer.bits, version + size), True, taint, None, None if taint else INPUT)
        offsets, end = self._offsets(site, pointer, size, action or Action.READ)
        if region.space is not Space.SHARED:
            value: Val = tainted(self._load_private(region, offsets, size), pointer.taint & ~TIED)
            return value
        cells = self.shared(region)
        if action:
            self._log(site, pointer, offsets, size, action)
        if offsets is None or cells.is_lost:
            return Val(stirred(pointer.bits, group.new_salt()), True, pointer.taint | OPAQUE)
        value = cells.read(cells.cells(offsets, size, end), size)
        value.taint |= pointer.taint
        if value.undefined is not None:
            self._name_garbage(site, value, pointer, offsets)
        return value

    def _name_garbage(self, site: Instruction, value: Val, pointer: Val, offsets: Bits) -> None:
        group, region = self.group, pointer.region
        assert region and value.undefined is not None
        never = value.undefined == NEVER_WRITTEN
        if not np.count_nonzero(never):
            value.undefined = value.undefined * group.lanes.sure
            return
        cells, numbers = self.shared(region), 0
        if not (cells.is_doubted or pointer.taint & CHOSEN or group.control & LIMITED):
            taint = OPAQUE * cells.is_touched  # Tells an array that nothing wrote at all from one with a gap.
            numbers = group.garbage(Fault(Kind.UNWRITTEN, group.touch(site, 0), None, region, None, taint), offsets)
        value.undefined = np.where(never, numbers, value.undefined) * group.lanes.sure
        value.taint |= TIED

    def _load_private(self, region: Region, offsets: Bits | None, size: int) -> Val:
        group, cells = self.group, self.private[region]
        if offsets is None or cells.is_lost:
            return group.fresh()
        if type(offsets) is int:
            return cells.read(offsets, size, group.fresh)
        first, *others = np.unique(offsets).tolist()
        if len(others) >= _MOST_PRIVATE_PLACES:
            return group.fresh()
        value: Val = cells.read(first, size, group.fresh)
        for offset in others:
            value = blended(offsets == offset, cells.read(offset, size, group.fresh), value, self.lose)
        return value

    def store(self, site: Instruction, pointer: Val, size: int, value: Val, action: Action = Action.WRITE) -> None:
        group, region = self.group, pointer.region
        if value.region and (region is None or region.space is not Space.PRIVATE):
            self.lose(value.region)
        if region is None or region.space is Space.GLOBAL:
            group.use(site, value)
            self._log_global(site, pointer, size, action, value)
            self._versions[region] = group.new_salt()
            return
        offsets, end = self._offsets(site, pointer, size, action)
        if region.space is not Space.SHARED:
            self._store_private(region, offsets, size, value)
            return
        cells, lanes = self.shared(region), group.lanes
        access = self._log(site, pointer, offsets, size, action, value)
        if offsets is None:
            self.forget(region)
            return
        cells.is_doubted |= bool(pointer.taint & CHOSEN)
        at = in_lanes(cells.cells(offsets, size, end), lanes.active)
        bits, unknown, taint = in_lanes(value.bits, lanes.active), value.unknown, value.taint & ~POLLED
        unknown = unknown if type(unknown) is bool else unknown[lanes.active]
        origins = 0 if value.undefined is None else (value.undefined * lanes.sure)[lanes.active]
        if not lanes.is_sure:
            unsure = ~lanes.sure[lanes.active]
            bits, unknown = np.where(unsure, stirred(at, group.new_salt()), bits), unsure | unknown
        changes = cells.write(at, size, bits, unknown, taint, origins)
        if access and lanes.is_sure and not cells.is_lost:
            access.changes = changes

    def _store_private(self, region: Region, offsets: Bits | None, size: int, value: Val) -> None:
        group, cells, lanes = self.group, self.private[region], self.group.lanes
        places = [] if offsets is None else [offsets] if type(offsets) is int else np.unique(offsets).tolist()
        if not 0 < len(places) <= _MOST_PRIVATE_PLACES:
            self.forget(region)
            if value.region:
                self.lose(value.region)
            return
        for offset in places:
            new = value
            if len(places) > 1 or not (lanes.is_full and lanes.is_sure):
                # What was never set may be anything, so the other lanes may as well have this value.
                is_unset = cells.is_whole and cells.is_vacant(offset, size)
                old = value if is_unset else cells.read(offset, size, group.fresh)
                if not lanes.is_sure:
                    new = blended(lanes.sure, value, one_of(lanes.weights, value, old, self.lose), self.lose)
                new = blended(lanes.mask & (offsets == offset), new, old, self.lose)
            cells.write(offset, size, new)

    def _offsets(self, site: Instruction, pointer: Val, size: int, action: Action) -> tuple[Bits | None, int]:
        """The lanes' offsets and the end of the highest access. None if one is unknown, or outside the region.

        Inactive lanes get the offset of an active one.
        """
        group, lanes, region = self.group, self.group.lanes, pointer.region
        assert region
        limit = group.scenario.lengths.get(region.name, region.size)
        if pointer.spread and pointer.spread.masking and limit is not None:
            self._check_mask(site, pointer, size, limit, action)
        if not is_known_in(pointer, lanes.mask):
            group.use(site, pointer)
            if region.space is Space.SHARED:
                group.record.unseen.add(Unseen.ADDRESS)
            return None, 0
        group.record.depends_on_choices |= bool(pointer.taint & CHOSEN) and region.space is Space.SHARED
        offsets = least = most = pointer.bits - region.base
        if type(offsets) is not int:
            offsets = offsets if lanes.is_full else np.where(lanes.mask, offsets, offsets[lanes.first])
            least, most = int(offsets.min()), int(offsets.max())
            offsets = least if least == most else offsets
        is_plain = not (pointer.taint & CHOSEN or group.control & LIMITED)
        if least >= 0 and most + size <= (LARGEST_SHARED if limit is None else min(limit, 1 << 24)):
            return offsets, most + size
        group.record.strays |= limit is None and least >= 0
        outside = ((offsets < 0) | (limit is not None and offsets + size > limit)) & lanes.sure
        if region.space is not Space.CONSTANT and np.count_nonzero(outside):
            group.record.misfits |= not pointer.taint & CHOSEN
            if is_plain:
                lane = int(outside.argmax())
                touch = group.touch(site, lane, action)
                group.record.add(Fault(Kind.OVERRUN, touch, None, region, in_lane(offsets, lane), 0, group.control))
        return None, 0

    def _check_mask(self, site: Instruction, pointer: Val, size: int, limit: int, action: Action) -> None:
        group, spread, region = self.group, pointer.spread, pointer.region
        assert spread and spread.masking and region
        if spread.masking.is_tested or spread.length is None or not group.lanes.is_sure:
            return
        last = in_lane(spread.base, group.lanes.first) - region.base + spread.step * (spread.length - 1)
        if last + size > limit and not (pointer.unknown is True and pointer.taint & (CHOSEN | OPAQUE)):
            group.record.add(Fault(Kind.WIDE_MASK, group.touch(site, group.lanes.first, action), None, region, last))

    def _log_global(
        self, site: Instruction, pointer: Val, size: int, action: Action | None, value: Val | None = None
    ) -> None:
        """Logs only addresses that depend on no choice: rows of a chosen width may overlap where real ones do not."""
        self.group.use(site, pointer)
        if action and pointer.region and (type(pointer.bits) is int or not pointer.taint & (CHOSEN | OPAQUE)):
            offsets = pointer.bits - pointer.region.base if pointer.unknown is False else None
            self._log(site, pointer, offsets, size, action, value)

    def _log(
        self, site: Instruction, pointer: Val, offsets: Bits | None, size: int, action: Action, value: Val | None = None
    ) -> Access | None:
        group, lanes = self.group, self.group.lanes
        if not len(who := lanes.witnesses) or (offsets is None and pointer.unknown is not True):
            return None
        assert pointer.region
        places = pointer.bits if offsets is None else offsets
        places = places if lanes.is_full and lanes.is_sure and type(places) is not int else in_lanes(places, who)
        access = Access(site, group.time_of(site), action, size, who, places, pointer.taint, group.control)
        if lanes.weights is not None:
            access.sure, access.paths = lanes.sure[who], lanes.weights[who]
        if offsets is None:
            access.spread = pointer.spread or ANYWHERE
        if value is not None and not value.taint & OPAQUE:
            access.values = in_lanes(value.bits, who)
        self.log[pointer.region].append(access)
        return access

    def update(self, site: Instruction, pointer: Val, size: int, action: Action, *, replaces: bool = False) -> Val:
        """An atomic operation. Lanes take turns in an order that we do not know."""
        group = self.group
        old = self.load(site, pointer, size, None)
        # Only a sum or the like keeps the garbage that the cell held.
        undefined = None if replaces else old.undefined
        self.store(
            site, pointer, size, Val(hashed(4, pointer.bits, group.new_salt()), True, undefined=undefined), action
        )
        return Val(group.fresh().bits, True, POLLED | TIED)
