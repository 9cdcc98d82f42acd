"""Puts the faults of a kernel's runs into the source's terms."""

from kernel_lsp.areas.memory import naming
from kernel_lsp.areas.memory.builtins import name_of
from kernel_lsp.areas.memory.facts import Facts, Garbage, MaskFault, Overrun, Race, UnequalCopy, Witness
from kernel_lsp.areas.memory.repairs import Repair, repairs
from kernel_lsp.areas.memory.search import RACES, Found, Outcome
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.interpreter.events import Action, Kind, Touch
from kernel_lsp.interpreter.values import CHOSEN, Space
from kernel_lsp.model.coverage import Origin
from kernel_lsp.model.finding import Related

_VERBS = {Action.READ: "reads", Action.WRITE: "writes"}
_COPY_ARGUMENTS = ("destination", "source", "count")


def _verb(touch: Touch) -> str:
    return _VERBS.get(touch.action, "atomically updates")


class Witnesses:
    def __init__(self, subject: Subject, outcome: Outcome) -> None:
        self._subject = subject
        self._outcome = outcome
        self._shape = outcome.tried

    def add_to(self, facts: Facts) -> None:
        faults = self._outcome.faults
        raced = {each.fault.region for each in faults if each.fault.kind in RACES}
        if raced:
            facts.races += map(self._race, repairs(self._subject, self._outcome))
        overrun = {each.fault.region for each in faults if each.fault.kind is Kind.OVERRUN}
        told: set[object] = set()
        for found in faults:
            kind, region = found.fault.kind, found.fault.region
            # One wrong size shows at every access to the array, and a race or an overrun leaves cells unwritten.
            topic = (kind, region) if region else naming.place(self._subject, found.fault.at.site)
            if kind in RACES or topic in told or (kind is Kind.UNWRITTEN and region in raced | overrun):
                continue
            told.add(topic)
            self._add(found, facts)

    def _add(self, found: Found, facts: Facts) -> None:
        subject, fault = self._subject, found.fault
        witness, later = self._witness(found, fault.at), fault.other and naming.place(subject, fault.other.site)
        function = name_of(fault.at.site.callee_name or "")
        if fault.region:
            cell = naming.cell_name(subject, fault.region, fault.number, fault.at.site)
            if later:
                is_certain = witness.is_certain and not found.record.depends_on_choices
                facts.garbage.append(Garbage(witness._replace(is_certain=is_certain), cell, later))
            else:
                extent = naming.extent_of(subject, fault.region, self._shape.lengths.get(fault.region.name))
                facts.overruns.append(Overrun(witness, _verb(fault.at), cell, extent, fault.kind is Kind.WIDE_MASK))
        elif fault.kind is Kind.UNEQUAL and fault.other and fault.number is not None:
            argument = (*_COPY_ARGUMENTS, f"argument {fault.number + 1}")[min(fault.number, 3)]
            facts.copies.append(UnequalCopy(witness, function, argument, self._thread(fault.other.lane)))
        elif fault.kind is Kind.ABSENT_SOURCE and fault.number is not None:
            is_missing = fault.number >= self._shape.threads
            source = f"lane {fault.number % subject.warp}" if is_missing else self._thread(fault.number)
            facts.masks.append(MaskFault(witness, self._called(fault.at), None, source, later, is_missing))
        else:
            absent = self._thread(fault.other.lane) if fault.other else ""
            mask = (fault.number or 0) % (1 << subject.warp)
            facts.masks.append(MaskFault(witness, self._called(fault.at), mask, absent, later))

    def _called(self, touch: Touch) -> str:
        frame, name = self._subject.body.library_call(touch.site), name_of(touch.site.callee_name or "")
        return frame.function if frame else "__syncwarp" if name.endswith("bar.warp.sync") else name or "bar.warp.sync"

    def _thread(self, lane: int) -> str:
        return naming.thread_name(self._subject, self._shape.size.extents, lane)

    def _witness(self, found: Found, touch: Touch) -> Witness:
        subject, fault, size = self._subject, found.fault, self._shape.size
        span, spans = naming.place(subject, touch.site), naming.places(subject, touch.site)
        at = spans.index(span)
        related = [Related(each, "it happens here, in a function that is called") for each in spans[:at][:1]]
        related += (Related(each, "called from here") for each in spans[at + 1 :])
        is_chosen = found.variant or (fault.taint | fault.control) & CHOSEN or size.origin is Origin.TRIAL
        member = subject.body.program.member
        return Witness(span, size, member, self._thread(touch.lane), not is_chosen, tuple(related))

    def _race(self, repair: Repair) -> Race:
        subject, fault = self._subject, repair.race.fault
        assert fault.other and fault.region
        is_earlier_shown = fault.other.action is Action.READ and not fault.is_update
        here, there = (fault.other, fault.at) if is_earlier_shown else (fault.at, fault.other)
        witness, is_crowded = self._witness(repair.race, here), fault.kind is Kind.CROWDED
        calls = naming.places(subject, there.site)
        if calls[1:] and calls[-1] != naming.places(subject, here.site)[-1]:
            note = Related(calls[-1], f"{self._thread(there.lane)} comes from this call")
            witness = witness._replace(related=(*witness.related, note))
        return Race(
            witness,
            _verb(here),
            naming.cell_name(subject, fault.region, None if is_crowded else fault.number, here.site),
            self._thread(there.lane),
            _verb(there),
            naming.place(subject, there.site),
            self._when(fault.other, fault.at, "next" if is_earlier_shown else "previous"),
            fault.is_update,
            fault.region.space is Space.GLOBAL,
            fault.kind is Kind.LOCKSTEP and self._has_warps(),
            fault.number or 0 if is_crowded else 0,
            naming.place(subject, fault.fence) if fault.fence else None,
            repair.after,
            repair.fixes,
        )

    def _has_warps(self) -> bool:
        """OpenCL has no warps. A kernel may rely on them only if its group is larger and its races stay within one."""
        return not self._subject.body.program.is_opencl or self._shape.threads > self._subject.warp

    def _when(self, earlier: Touch, later: Touch, which: str) -> str:
        subject, index = self._subject, self._subject.body.graph.index
        if earlier.time < later.time and index[earlier.site] >= index[later.site]:
            return f"in the loop's {which} turn"
        first, second = naming.places(subject, earlier.site), naming.places(subject, later.site)
        frames = [subject.body.sites(each.site) for each in (earlier, later)]
        is_one_function = all(frames) and frames[0][0].function == frames[1][0].function
        return f"in the {which} call" if is_one_function and first[1:] != second[1:] else ""
