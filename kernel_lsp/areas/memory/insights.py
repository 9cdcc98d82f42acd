"""What a run shows beside faults: bank conflicts, and the accesses that each barrier keeps apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from kernel_lsp.areas.memory import naming
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.areas.memory.table import BankUse, BarrierUse, OrderedPair
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.events import Access, Action, Record
from kernel_lsp.interpreter.races import Rows
from kernel_lsp.interpreter.values import CHOSEN, Bits, Region, Space
from kernel_lsp.model.markdown import code

_BANKS, _WORD = 32, 4
_MOST_SITES = 64
_MOST_SAMPLES = 3
_MOST_PAIRS = 6


def bank_uses(subject: Subject, records: Sequence[Record]) -> Iterator[BankUse]:
    samples: dict[Instruction, list[tuple[Region, Access]]] = {}
    for epoch in (epoch for record in records for epoch in record.epochs):
        for region, accesses in epoch.accesses.items():
            for access in accesses if region.space is Space.SHARED else ():
                if access.spread is None and not access.taint & CHOSEN:
                    known = samples.setdefault(access.site, [])
                    # The scalars of a vector come at one time, and the first stands for all.
                    if len(known) < _MOST_SAMPLES and not (known and known[-1][1].time == access.time):
                        known.append((region, access))
    for site, taken in list(samples.items())[:_MOST_SITES]:
        width = _width(subject, site, taken[0][1])
        counts = [_ways(access.lanes, access.offsets, width) for _, access in taken]
        ways = max(counts)
        cure = _padding_advice(subject, *taken[counts.index(ways)], width, ways) if ways > 1 else ""
        yield BankUse(naming.places(subject, site)[0], ways, cure)


def _width(subject: Subject, site: Instruction, access: Access) -> int:
    whole = site.operands[2].integer if "memcpy" in (site.callee_name or "") else None
    whole = subject.program.layout.shape(site.type).size if site.opcode in ("load", "store") else whole
    return whole if whole in (8, 16) and not np.count_nonzero(access.offsets % whole) else access.size


def _ways(lanes: Bits, offsets: Bits, width: int) -> int:
    """The degree of the bank conflict.

    Lanes that read one word share it. Wide accesses are served to half or a quarter of a warp at a time.
    """
    unit = max(width, _WORD)
    slots = _BANKS * _WORD // unit
    if (np.diff(offsets) == width * np.diff(lanes)).all():
        return 1
    wanted = np.unique(lanes // slots << 32 | offsets // unit)
    return int(np.bincount((wanted >> 32) * slots + (wanted & slots - 1)).max())


def _padding_advice(subject: Subject, region: Region, access: Access, width: int, ways: int) -> str:
    (lengths, element), name = naming.dimensions(region.type), naming.array_name(subject, region)
    size = subject.program.layout.shape(element).size if lengths else width
    stride = int(access.offsets[1] - access.offsets[0])
    row = lengths[-1] * size if len(lengths) > 1 else stride if stride >= 8 * size else _BANKS * _WORD
    step = max(size, width)
    if not row or row % size:
        return ""
    offsets = access.offsets
    paddings = range(step, 9 * step, step)
    left, padding = min((_ways(access.lanes, offsets + offsets // row * each, width), each) for each in paddings)
    if left >= ways:
        return ""
    effect, count = "cures it" if left == 1 else f"makes it {left}-way", padding // size
    if len(lengths) > 1:
        declared = name + "".join(f"[{each}]" for each in [*lengths[:-1], lengths[-1] + count])
        return f"Padding each row, as in {code(declared)}, {effect}."
    return f"Padding {code(name)} with {count} unused element{'s' * (count > 1)} after every {row // size} {effect}."


def barrier_uses(subject: Subject, records: Sequence[Record]) -> Iterator[BarrierUse]:
    found: dict[Instruction, dict[tuple[Instruction, Instruction], OrderedPair]] = {}
    for record in records:
        seen: Counter[object] = Counter()
        for before, after in pairwise(record.epochs):
            key = before.barrier, after.barrier
            seen[key] += 1
            if before.barrier is None or seen[key] > 2:
                continue
            pairs = found.setdefault(before.barrier, {})
            for region in (each for each in before.accesses if each in after.accesses):
                for first, second in _conflicts(before.accesses[region], after.accesses[region]):
                    if (first.site, second.site) not in pairs and len(pairs) < _MOST_PAIRS:
                        sides = [(_noun(each), naming.place(subject, each.site)) for each in (first, second)]
                        pairs[first.site, second.site] = OrderedPair(
                            naming.array_name(subject, region), *sides[0], *sides[1]
                        )
    for site, pairs in found.items():
        yield BarrierUse(naming.places(subject, site)[0], tuple(pairs.values()))


def _noun(access: Access) -> str:
    return {Action.READ: "read", Action.WRITE: "write"}.get(access.action, "atomic update")


def _conflicts(before: Sequence[Access], after: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """The pairs that would race. For each cell, only the last write before and the first after are compared."""
    before, after = ([each for each in side if each.spread is None] for side in (before, after))
    if not (before and after) or all(each.action is Action.READ for each in (*before, *after)):
        return
    rows = Rows(accesses := [*before, *after])
    writes, is_early = (
        rows.of_entries([each.action is not Action.READ for each in accesses]),
        rows.entries < len(before),
    )
    for side, order in ((is_early, 1), (~is_early, -1)):
        writers, own = np.full(rows.count, -1), (writes & side).nonzero()[0][::order]
        writers[rows.cells[own]] = own
        writer = writers[rows.cells]
        others = (~side & (writer >= 0) & (rows.lanes[writer] != rows.lanes)).nonzero()[0]
        for pair in np.unique(rows.entries[writer[others]] * len(accesses) + rows.entries[others]).tolist():
            first, second = (accesses[each] for each in sorted(divmod(pair, len(accesses))))
            if Action.WRITE in (first.action, second.action) or Action.READ in (first.action, second.action):
                yield first, second
