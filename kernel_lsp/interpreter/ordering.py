"""What orders the accesses of different lanes: the barriers of the group and of its warps."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.events import Access, Action, Epoch, Fault, Kind, Stop, Touch, Unseen, WarpSync
from kernel_lsp.interpreter.memory import Memory
from kernel_lsp.interpreter.races import Warps, races
from kernel_lsp.interpreter.scattered import scattered_races
from kernel_lsp.interpreter.values import ARGUMENT, Bits, Mask, Region, Space

_NEVER = 1 << 62
_MOST_FAULTS = 100
"""More would tell nothing new, and each costs a search."""


class Awaited(NamedTuple):
    """A warp operation whose mask names lanes that are elsewhere. They may still exit, or reach a matching one."""

    fault: Fault
    absent: Mask


def _is_a_poll(access: Access) -> bool:
    return access.action is Action.READ and not {"volatile", "atomic"}.isdisjoint(access.site.words)


class Ordering:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._group = memory.group
        self.awaited: list[Awaited] = []
        self._syncs: list[WarpSync] = []
        self._unfenced: list[tuple[int, Instruction]] = []
        self._skipped: list[int] = []
        """The times at which a chosen branch may have passed over a barrier."""
        self._waiting_since: Bits | None = None
        """When each lane's warp first spun in this epoch."""
        self._polled: set[Region] = set()
        self.are_warps_apart = False
        """A warp's lanes met at different instructions, so the order of their steps here is not a real one."""

    def note_spin_wait(self, site: Instruction, blocks: Collection[str], lanes: Mask) -> None:
        """Notes that lanes spin in these blocks.

        What that orders is not modelled, so their warps' later races are dropped.
        """
        warps = self._group.numbers // self._group.scenario.warp
        since = np.full(len(warps), _NEVER) if self._waiting_since is None else self._waiting_since
        if not np.count_nonzero(new := np.isin(warps, warps[lanes]) & (since == _NEVER)):
            return
        program = self._group.program
        polls = (each for label in blocks for each in program.graph.blocks[label].instructions if each.opcode == "load")
        flags = {name for each in polls for name in program.roots(each.operands[0])}
        polled = set()
        for region, accesses in self._memory.log.items():
            # The first look at a flag may stand before the loop.
            looks = (each for each in accesses if region.name in flags and _is_a_poll(each))
            if spins := {*looks, *(each for each in accesses if each.site.block in blocks)}:
                accesses[:] = [each for each in accesses if each not in spins]
                polled.add(region)
        self._search(set(self._memory.log))
        self._polled |= polled
        self._waiting_since = np.where(new, self._group.time_of(site), since)

    def stop_run(self, unseen: Unseen) -> None:
        """Reports the races so far and ends the run, since later steps may be in an order that a GPU never takes."""
        self._search(set(self._memory.log))
        self._waiting_since, self._polled = np.zeros_like(self._group.numbers), set(self._memory.log)
        raise Stop(unseen)

    def note_skipped_barrier(self, time: int) -> None:
        self._skipped.append(time)

    def sync_warps(self, site: Instruction, masks: Bits, *, orders_writes: bool) -> None:
        if not self._memory.log:
            return
        sync, last = WarpSync(self._group.time_of(site), masks, orders_writes), self._syncs[-1:]
        is_idle = last and all(each[-1].time < last[0].time for each in self._memory.log.values() if each)
        if not (is_idle and last[0].orders_writes >= orders_writes and np.array_equal(last[0].masks, masks)):
            self._syncs.append(sync)

    def barrier(self, site: Instruction, *, fences_shared: bool = True) -> None:
        group = self._group
        for fault, absent in self.awaited:
            if np.count_nonzero(here := absent & group.lanes.sure):
                group.record.add(fault._replace(other=group.touch(site, int(here.argmax()))))
        self.awaited = []
        if fences_shared:
            self.end_epoch(site)
            return
        shared = {region: each for region, each in self._memory.log.items() if region.space is Space.SHARED}
        self._search({region for region in self._memory.log if region not in shared})
        self._memory.log.clear()
        self._memory.log.update(shared)
        self._unfenced.append((group.time_of(site), site))

    def end_epoch(self, barrier: Instruction | None = None) -> None:
        log = self._memory.log
        self._search(set(log))
        self._group.record.epochs.append(Epoch(dict(log), barrier))
        log.clear()
        self._syncs, self._unfenced, self._skipped = [], [], []
        self._waiting_since, self._polled, self.are_warps_apart = None, set(), False

    def _search(self, regions: set[object]) -> None:
        record, warps = self._group.record, Warps(self._group.scenario.warp, self._syncs)
        if self._waiting_since is not None:
            record.unseen.add(Unseen.HANDMADE)
        if self._waiting_since is not None or self.are_warps_apart:
            self._group.drop_unwritten_faults()
        for region, accesses in self._memory.log.items():
            if region in regions and region not in self._polled and len(record.faults) < _MOST_FAULTS:
                placed = [each for each in accesses if each.spread is None]
                found = list(races(region, placed, warps))
                if len(placed) < len(accesses):
                    found += scattered_races(region, [each for each in accesses if each.spread], placed, warps)
                for fault in map(self._explained, found):
                    if self._is_reportable(fault):
                        record.add(fault)

    def _is_reportable(self, fault: Fault) -> bool:
        assert fault.other
        if (since := self._waiting_since) is not None and any(
            since[each.lane] <= each.time for each in (fault.at, fault.other)
        ):
            return False
        if self._group.program.only_guards(fault.other.site, fault.at.site):
            return False
        if fault.is_unsure:
            # A condition on data may pick one thread to store, but hardly one to update a counter.
            return fault.is_update and fault.at.time != fault.other.time
        return not (self.are_warps_apart and fault.kind is Kind.LOCKSTEP) and not self._polls(fault.at, fault.other)

    def _polls(self, *touches: Touch) -> bool:
        """Whether the read is the exit test of a barrier-free loop that updates the same counter atomically."""
        program = self._group.program
        read, change = sorted(touches, key=lambda each: each.action is not Action.READ)
        loop = program.graph.loop_of.get(read.site.block)
        if loop is None or read.action is not Action.READ or change.action is Action.WRITE:
            return False
        is_free = program.barrier_blocks.isdisjoint(loop.blocks)
        return is_free and change.site.block in loop.blocks and read.site.block in loop.exiting_blocks

    def _explained(self, fault: Fault) -> Fault:
        assert fault.other
        start, end = fault.other.time, fault.at.time
        fence = next((site for time, site in self._unfenced if start < time < end), None)
        is_chosen = any(start < time < end for time in self._skipped)
        is_update = fault.is_update and (start == end or self._group.program.feeds(fault.other.site, fault.at.site))
        return fault._replace(fence=fence, control=fault.control | ARGUMENT * is_chosen, is_update=is_update)
