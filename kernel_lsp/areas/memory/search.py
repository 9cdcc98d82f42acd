"""Decides which runs to make of a kernel, and which of their faults to report.

The first run gives every integer argument the group's width. If that choice mattered, a second has large arguments, so
that loops iterate, and a third takes the other side of each test on data and flags.

A chosen value may break a precondition that nothing states. So a fault that depends on one is tried with other values.
It is dropped if one of those runs has the *opportunity*, both accesses in one epoch, and does not show the fault.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.memory.sizes import Shape, trial, trial_shapes
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.interpreter.events import Action, Fault, Kind, Record, Unseen
from kernel_lsp.interpreter.scenario import Scenario
from kernel_lsp.interpreter.values import CHOSEN, LIMITED, OPAQUE, Space
from kernel_lsp.model.coverage import Origin

RACES = (Kind.RACE, Kind.LOCKSTEP, Kind.CROWDED)
_TURNS = 8
_SMALL = 4
_LARGEST = 1 << 30
_WIDEST_SUB_GROUP = 64
_LEAST_REFUTING_SIZE = 16


class Found(NamedTuple):
    fault: Fault
    record: Record
    variant: int
    """Which of the scenarios showed it first."""


class Outcome(NamedTuple):
    shape: Shape | None
    """None if no trial fits."""
    faults: list[Found]
    records: list[Record]
    tried: Shape


def plain_scenario(subject: Subject, shape: Shape) -> Scenario:
    extents = shape.size.extents
    return Scenario(
        extents,
        subject.warp,
        max(*extents, _SMALL),
        {**subject.assumed, **shape.arguments},
        {},
        shape.groups,
        lengths=shape.lengths,
        is_trial=shape.size.origin is Origin.TRIAL,
    )


def _variants(subject: Subject, shape: Shape) -> list[Scenario]:
    plain = plain_scenario(subject, shape)
    large = _TURNS * max(plain.threads, 64)
    totals = dict.fromkeys(subject.totals, min(large * large * 32, _LARGEST))
    return [
        plain,
        plain._replace(number=large, picked=totals, group=1, most_turns=4, is_trial=False),
        plain._replace(picked=subject.modes, is_contrary=True, is_trial=False),
    ]


def with_shape(subject: Subject, shape: Shape) -> Outcome:
    plain, large, contrary = _variants(subject, shape)
    records = {0: (first := subject.run(plain))}
    if first.depends_on_choices and (subject.shared or subject.uses_warps):
        records[1] = subject.run(large)
        if subject.modes or any(each.depends_on_decisions for each in records.values()) or subject.has_flags:
            records[2] = subject.run(contrary)
    found: dict[object, Found] = {}
    for variant, record in records.items():
        for key, fault in record.faults.items():
            found.setdefault(key, Found(fault, record, variant))
    if first.has_read_garbage and first.depends_on_choices and Unseen.LOOP in first.unseen:
        # A cut loop forgets its garbage, and a short one is not cut.
        short = subject.run(plain._replace(number=_SMALL, is_trial=False))
        for key, fault in short.faults.items():
            if _is_of_a_blank_array(fault):
                found.setdefault(key, Found(fault, short, 0))
    faults = [each for each in found.values() if _holds_for_other_arguments(subject, shape, each)]
    return Outcome(shape, faults, list(records.values()), shape)


def _holds_for_other_arguments(subject: Subject, shape: Shape, found: Found) -> bool:
    fault, variants = found.fault, _variants(subject, shape)
    if fault.kind not in RACES:
        return True
    own = variants[found.variant]._replace(is_trial=False)
    is_width_chosen = subject.uses_warps and not subject.builtins.is_warp_known
    if is_width_chosen and fault.key not in subject.run(own._replace(warp=_WIDEST_SUB_GROUP)).faults:
        return False
    if not (fault.taint & CHOSEN or fault.control & LIMITED):
        return True
    others = [subject.run(each) for each in _other_scenarios(subject, variants, own)]
    if any(fault.key not in each.faults and _has_opportunity(each, fault) for each in others):
        return False
    return not fault.taint & CHOSEN or any(fault.key in each.faults for each in others if each is not found.record)


def _other_scenarios(subject: Subject, variants: list[Scenario], own: Scenario) -> Iterator[Scenario]:
    yield from variants[:2]
    yield own._replace(number=_SMALL)
    yield own._replace(number=own.number * 2)
    for names in (subject.integers, subject.integers[::-1]) if len(subject.integers) > 1 else ():
        rising = {name: min(variants[0].number << 2 * rank, 1 << 14) for rank, name in enumerate(names)}
        yield own._replace(picked=rising)


def _has_opportunity(record: Record, fault: Fault) -> bool:
    if fault.kind not in RACES or fault.other is None or fault.region is None:
        return any(turn.label == fault.at.site.block for turn in record.trace)
    for epoch in record.epochs:
        accesses = epoch.accesses.get(fault.region, ())
        firsts = [each.time for each in accesses if each.site is fault.other.site]
        lasts = [each.time for each in accesses if each.site is fault.at.site]
        if firsts and lasts and (firsts[0] < lasts[-1] or fault.at.time == fault.other.time):
            return True
    return False


def by_trial(subject: Subject) -> Outcome:
    shapes = trial_shapes(subject)
    if shape := _fitting(subject, shapes):
        outcome = with_shape(subject, shape)
        if better := _refuting_writes(subject, shapes, outcome):
            outcome = with_shape(subject, better)
        faults = [each for each in outcome.faults if _holds_for_other_sizes(subject, shapes, outcome.tried, each)]
        return outcome._replace(faults=faults)
    misfits = [subject.run(plain_scenario(subject, each)) for each in (*shapes, trial((2,)))]
    # What goes wrong at every size is the kernel's fault, and not the size's.
    everywhere = [
        Found(fault, misfits[0], 0)
        for key, fault in misfits[0].faults.items()
        if fault.kind is Kind.OVERRUN or _is_of_a_blank_array(fault)
        if all(key in each.faults for each in misfits)
    ]
    return Outcome(None, everywhere, [], shapes[0])


def _is_of_a_blank_array(fault: Fault) -> bool:
    """Nothing had written any cell of it."""
    return fault.kind is Kind.UNWRITTEN and not fault.taint & OPAQUE


def _fits(record: Record) -> bool:
    return not (record.misfits or record.strays)


def _fitting(subject: Subject, shapes: list[Shape]) -> Shape | None:
    """The first trial size that fits, or else one whose only flaw is that indexes leave their rows."""
    records = ((each, subject.run(plain_scenario(subject, each))) for each in shapes)
    best = next((shape for shape, record in records if _fits(record)), None)
    return best or next((each for each in shapes if not subject.run(plain_scenario(subject, each)).misfits), None)


def is_two_writes(fault: Fault) -> bool:
    is_race = fault.kind in (Kind.RACE, Kind.LOCKSTEP)
    return is_race and fault.other is not None and fault.at.action is fault.other.action is Action.WRITE


def _refuting_writes(subject: Subject, shapes: list[Shape], outcome: Outcome) -> Shape | None:
    """A size without the write-write races, which are the usual sign of too large a group."""
    keys = {each.fault.key for each in outcome.faults if is_two_writes(each.fault) and not each.variant}
    for shape in shapes if keys else ():
        if shape.threads >= _LEAST_REFUTING_SIZE:
            record = subject.run(plain_scenario(subject, shape))
            if _fits(record) and keys.isdisjoint(record.faults):
                return shape
    return None


def _holds_for_other_sizes(subject: Subject, shapes: list[Shape], own: Shape, found: Found) -> bool:
    fault = found.fault
    if fault.kind is Kind.WIDE_MASK or _is_of_a_blank_array(fault):
        return True
    if fault.kind in (Kind.OVERRUN, Kind.UNWRITTEN, Kind.ABSENT_SOURCE):
        return False  # Other arguments showed that the size does not fit after all.
    if fault.region and fault.region.space is Space.GLOBAL and (fault.kind is not Kind.CROWDED or fault.number == 1):
        pair = trial((*(1,) * min(subject.group_axes, default=0), 2))
        if fault.key not in subject.run(_variants(subject, pair)[found.variant]._replace(is_trial=False)).faults:
            return False
    if own.threads in subject.strides and not is_two_writes(fault):
        return True  # The kernel's own loops name this size.
    # A group of one warp needs no barrier, but a kernel that has one is meant for more.
    is_for_a_warp = subject.uses_warps and not subject.program.barrier_blocks
    least = _LEAST_REFUTING_SIZE if is_two_writes(fault) else subject.warp * (1 if is_for_a_warp else 2)
    for shape in shapes:
        if shape.threads >= least and shape != own and _fits(subject.run(plain_scenario(subject, shape))):
            record = subject.run(_variants(subject, shape)[found.variant])
            if fault.key not in record.faults and _has_opportunity(record, fault):
                return False
    return True
