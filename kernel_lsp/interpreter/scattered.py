"""Finds the races that an access at an unknown address has for any data."""

from collections.abc import Iterator, Sequence

import numpy as np

from kernel_lsp.interpreter.events import Access, Action, Fault, Kind, Touch
from kernel_lsp.interpreter.races import Rows, Warps
from kernel_lsp.interpreter.values import ARGUMENT, CHOSEN, OPAQUE, Bits, Region, Space, in_lane, in_lanes

_MOST_SITES = 8
_MOST_CELLS = 1 << 14


def scattered_races(
    region: Region, scattered: Sequence[Access], placed: Sequence[Access], warps: Warps
) -> Iterator[Fault]:
    """`placed` are the epoch's accesses at known addresses."""
    firsts = {each.site: each for each in reversed(scattered) if each.sure is None}
    for access in list(firsts.values())[-_MOST_SITES:]:
        if access.action is Action.WRITE:
            yield from _crowding(region, access, scattered)
        if region.space is Space.SHARED:
            others = [each for each in placed if each.sure is None and _conflict(access.action, each.action)]
            yield from _covering(region, access, others, warps) if others else ()


def _conflict(first: Action, second: Action) -> bool:
    """Two stores may well have the same value."""
    return (first is Action.WRITE) != (second is Action.WRITE) or {first, second} == {Action.READ, Action.ATOMIC}


def _crowding(region: Region, write: Access, scattered: Sequence[Access]) -> Iterator[Fault]:
    """An update of a cell, by two lanes with one address or by more lanes than there are cells."""
    reads = (each for each in scattered if each.action is Action.READ and each.time < write.time)
    if not any(np.array_equal(each.offsets, write.offsets) for each in reads):
        return
    assert write.spread
    pair, cells = _crowd(write.offsets, 1), 1
    if pair is None and write.spread.length and not write.taint & CHOSEN:
        pair, cells = _crowd(in_lanes(write.spread.base, write.lanes), write.spread.length), write.spread.length
    if pair is not None:
        first, second = (Touch(write.site, int(write.lanes[each]), write.time, Action.WRITE) for each in pair)
        yield Fault(Kind.CROWDED, second, first, region, cells, write.taint & ~OPAQUE, write.control, is_update=True)


def _crowd(keys: Bits, most: int) -> Bits | None:
    """The first two of more than `most` that have one key."""
    distinct, counts = np.unique(keys, return_counts=True)
    return (keys == distinct[counts.argmax()]).nonzero()[0][:2] if counts.max() > most else None


def _covering(region: Region, access: Access, others: Sequence[Access], warps: Warps) -> Iterator[Fault]:
    """Other lanes touch every cell that the address can be. If the input is free to pick the cell, most will do."""
    spread, rows = access.spread, Rows(others)
    assert spread
    order = np.argsort(rows.offsets, kind="stable")
    for lane in access.lanes[[-1, 0]].tolist():
        start, step = in_lane(spread.base, lane) - region.base, spread.step
        if spread.length is None:
            start, step = start % step, max(step, access.size)
        stop = region.size or 0 if spread.length is None else start + step * spread.length
        if not 0 < (stop - start) // step <= _MOST_CELLS:
            continue
        offsets = np.arange(start, stop, step) // rows.cell * rows.cell
        found = order[np.minimum(np.searchsorted(rows.offsets[order], offsets), len(order) - 1)]
        own = np.count_nonzero(np.isin(offsets, rows.offsets[rows.lanes == lane]))
        if np.count_nonzero(rows.offsets[found] != offsets) or own > spread.is_free * len(offsets) // 2:
            continue
        is_near = rows.lanes[found] // warps.width == lane // warps.width
        foreign = found[~is_near] if warps.syncs or not is_near.all() else found[rows.lanes[found] != lane]
        if not len(foreign) or (warps.syncs and is_near.any() and not spread.is_free):
            continue
        other = others[rows.entries[foreign[0]]]
        touches = [
            Touch(access.site, lane, access.time, access.action),
            Touch(other.site, int(rows.lanes[foreign[0]]), other.time, other.action),
        ]
        earlier, later = sorted(touches, key=lambda each: each.time)
        control = access.control | other.control | ARGUMENT * bool(own)
        yield Fault(Kind.RACE, later, earlier, region, None, (access.taint | other.taint) & CHOSEN, control)
        return
