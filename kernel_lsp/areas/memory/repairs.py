"""Groups races into one finding for each missing barrier, with a fix if the kernel checks clean after it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kernel_lsp.areas.memory import naming
from kernel_lsp.areas.memory.gaps import Gaps, Missing, insertion
from kernel_lsp.areas.memory.search import RACES, Found, Outcome, by_trial, is_two_writes, with_shape
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.areas.workitem.barriers import judge_barriers
from kernel_lsp.areas.workitem.body import Body
from kernel_lsp.areas.workitem.program import program_of
from kernel_lsp.flow.flatten import TooLarge
from kernel_lsp.interpreter.events import Action, Kind
from kernel_lsp.interpreter.values import CHOSEN, Space
from kernel_lsp.model.coverage import Origin
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

_MOST_RACES = 48
_MOST_EDITS = 6
_LOCAL_FENCE = "CLK_LOCAL_MEM_FENCE"


class Repair(NamedTuple):
    race: Found
    """The clearest of the races that it fixes."""
    after: Span | None = None
    fixes: tuple[Fix, ...] = ()


def repairs(subject: Subject, outcome: Outcome) -> list[Repair]:
    races = sorted((each for each in outcome.faults if each.fault.kind in RACES), key=_clearest_first)
    # Where threads store to one cell in one step, their other races on that array follow from it.
    updates = [each for each in races if each.fault.is_update]
    races = [each for each in races if all(each.fault.region is not update.fault.region for update in updates)]
    steps = {naming.place(subject, each.fault.at.site)[:2]: each for each in reversed(updates)}
    fenced = {each.fault.fence: each for each in reversed(races) if each.fault.fence}
    others = [each for each in races if not each.fault.fence][:_MOST_RACES]
    gaps, fixes = Gaps(subject), tuple[Fix, ...]()
    groups = gaps.grouped(others)
    fence_edits = [edit for site in fenced if site and (edit := _fence_edit(subject, naming.places(subject, site)[0]))]
    if not steps and len(fence_edits) == len(fenced) and len(others) < _MOST_RACES and len(groups) <= _MOST_EDITS:
        fixes = _fixes(subject, outcome, groups, fence_edits)
        if not fixes and len(groups) == 1 and groups[0].gap:
            second = gaps.grouped(others, avoided=[groups[0].gap])
            if len(second) == 1 and (fixes := _fixes(subject, outcome, second, fence_edits)):
                groups = second
    found = [Repair(each) for each in steps.values()]
    found += (Repair(each, fixes=fixes) for each in fenced.values())
    for gap, members in _distinct(groups):
        after = gap and subject.unit.files.text(gap.path).span_of_line(gap.after)
        found.append(Repair(members[0], after, fixes))
    return found


def _clearest_first(found: Found) -> tuple[object, ...]:
    fault = found.fault
    is_chosen = bool((fault.taint | fault.control) & CHOSEN)
    has_read = fault.other is not None and Action.READ in (fault.at.action, fault.other.action)
    return fault.kind is Kind.LOCKSTEP, found.variant, is_chosen, not has_read, fault.at.time


def _distinct(groups: list[Missing]) -> list[Missing]:
    """Lockstep races, write-write races and races with no gap are reported only if the array has no other race."""
    kept: list[Missing] = []
    for group in sorted(groups, key=lambda each: (each.races[0].fault.kind is Kind.LOCKSTEP, each.gap is None)):
        fault = group.races[0].fault
        is_told = any(race.fault.region is fault.region for each in kept for race in each.races)
        if not is_told or (group.gap and fault.kind is not Kind.LOCKSTEP and not is_two_writes(fault)):
            kept.append(group)
    return kept


def _fence_edit(subject: Subject, barrier: Span) -> Edit | None:
    line = subject.unit.files.text(barrier.path).line(barrier.line)
    call = re.compile(r"(?:work_group_)?barrier\s*\(\s*(0(?=\s*[,)]))?").match(line, barrier.column - 1)
    if call is None:
        return None
    start = call.start(1) if call[1] else call.end()
    span = Span(barrier.path, barrier.line, start + 1, barrier.line, call.end() + 1)
    return Edit(span, _LOCAL_FENCE if call[1] else f"{_LOCAL_FENCE} | ")


def _fixes(subject: Subject, outcome: Outcome, groups: Sequence[Missing], fences: list[Edit]) -> tuple[Fix, ...]:
    unit = subject.unit
    gaps = [each.gap for each in groups if each.gap]
    edits = [insertion(unit.source, each.gap, _barrier(subject, each)) for each in groups if each.gap] + fences
    if not (edits and unit.language.is_source) or len(gaps) < len(groups):
        return ()
    # What is compiled may be a rewritten copy, as of a kernel in a string. An edit must suit both.
    compiled = SourceText(unit.path, unit.texts[unit.path])
    lines = [line for each in edits for line in (each.span.line - 1, each.span.line)]
    if any(each.span.path != unit.path for each in edits) or any(
        compiled.line(at) != unit.source.line(at) for at in lines
    ):
        return ()
    if not _is_clean(subject, outcome, compiled.edited(edits)):
        return ()
    title = f"Insert a barrier after line {gaps[0].after}" if gaps else f"Add `{_LOCAL_FENCE}`"
    return (Fix(title if len(edits) == 1 else f"Mend all {len(edits)} barriers of the kernel", tuple(edits)),)


def _barrier(subject: Subject, missing: Missing) -> str:
    if not subject.unit.language.is_opencl:
        return "__syncthreads()"
    spaces = {each.fault.region.space for each in missing.races if each.fault.region}
    flags = [(Space.SHARED, _LOCAL_FENCE), (Space.GLOBAL, "CLK_GLOBAL_MEM_FENCE")]
    return f"barrier({' | '.join(flag for space, flag in flags if space in spaces)})"


def _is_clean(subject: Subject, outcome: Outcome, text: bytes) -> bool:
    """No race is left in the kernel, and all threads reach each of its barriers."""
    unit, name = subject.unit, subject.body.original.name
    changed = unit.with_data(text)
    changed.context = replace(unit.context, reduced={**unit.context.reduced, unit.path: text})
    program, side = program_of(changed), unit.sides[-1]
    if program is None or name not in program.defined or len(changed.ir(side).errors) > len(unit.ir(side).errors):
        return False
    try:
        mended = Subject(Body(program, name))
    except TooLarge:
        return False
    if any(judge_barriers(mended.body)):
        return False
    again = by_trial(mended) if outcome.tried.size.origin is Origin.TRIAL else with_shape(mended, outcome.tried)
    return again.shape is not None and not any(each.fault.kind in RACES for each in again.faults)
