"""Follows each hint from its pointer to the accesses that take it, and to those that it is lost before."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.areas.decoration.consumers import Consumer, consumer_of
from kernel_lsp.areas.decoration.options import Direction
from kernel_lsp.areas.decoration.program import Program, Ref, Site, Subject, ref_of
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, is_pointer

_DERIVING = CASTS | {"getelementptr", "phi", "select"}
_ARITHMETIC = frozenset({"add", "sub", "and", "or", "xor", "freeze"})
_KEEPS_A_LOAD = frozenset({"volatile", "monotonic", "acquire", "seq_cst"})
_HARMLESS_CALLS = ("llvm.lifetime.", "llvm.dbg.", "llvm.assume", "llvm.var.annotation", "llvm.invariant.")


class Route(NamedTuple):
    """How a value comes from a decorated pointer."""

    lost_at: Site | None = None
    """The first step, which the hint does not survive."""
    is_plain: bool = True
    """Through GEPs, casts, phis and selects alone, in one function."""
    in_constant: bool = False
    """The first step is a constant cast or offset inside `lost_at`."""


class Reach(NamedTuple):
    subject: Subject
    site: Site
    consumer: Consumer | None
    """None where the pointer goes out of sight."""
    route: Route = Route()


@dataclass
class Flow:
    taken: list[Reach] = field(default_factory=list)
    lost: list[Reach] = field(default_factory=list)
    opposed: list[Reach] = field(default_factory=list)
    """Accesses of the other direction, for pointers whose controls reach none of their own."""
    escaped: list[Reach] = field(default_factory=list)
    """For pointers whose controls reach no access at all."""
    served: set[tuple[Subject, Direction]] = field(default_factory=set)
    """The hints that some access takes."""


def follow(program: Program) -> Flow:
    return _Follower(program).flow


def can_be_pointer(subject: Subject) -> bool:
    return not subject.type or is_pointer(subject.type)


class _Follower:
    def __init__(self, program: Program) -> None:
        self.flow = Flow()
        self._program = program
        self._uses: dict[Ref, list[tuple[Site, int, bool]]] = {}
        self._own: set[tuple[Instruction, int, Direction]] = set()
        self._hinted: set[tuple[Ref, Direction]] = set()
        self._reached: set[Subject] = set()
        self._strays: dict[Subject, list[Reach]] = {}
        self._seen: dict[tuple[Ref, Direction], Subject] = {}
        self._crossed: set[tuple[Ref, Direction]] = set()
        """The slots in memory, and the returns, that a hint has already been followed through."""
        subjects = [subject for subject in program.subjects if subject.listing.given and can_be_pointer(subject)]
        for subject in subjects:
            if subject.role == "operand" and subject.site:
                self._take_on_access(subject, subject.site)
        hints = [(each, direction) for each in subjects if each.role != "operand" for direction in each.listing.given]
        self._hinted.update((subject.ref, direction) for subject, direction in hints)
        hints = [hint for hint in hints if self._take_directly(*hint)]
        # A value is visited once, so start with the hints that no access takes: losing those matters most.
        hints.sort(key=lambda hint: hint in self.flow.served)
        detours = [(*hint, self._spread(*hint, [(hint[0].ref, Route())], plain=True)) for hint in hints]
        for subject, direction, pending in detours:
            self._spread(subject, direction, pending, plain=False)
        for subject, strays in self._strays.items():
            if subject not in self._reached:
                opposed = [stray for stray in strays if stray.consumer]
                (self.flow.opposed if opposed else self.flow.escaped).append((opposed or strays)[0])

    def _users(self, ref: Ref) -> list[tuple[Site, int, bool]]:
        if ref not in self._uses:
            self._uses[ref] = list(self._program.users(ref)) if ref[1][:1] in ("%", "@") else []
        return self._uses[ref]

    def _take(self, subject: Subject, site: Site, consumer: Consumer) -> None:
        self.flow.served.add((subject, consumer.direction))
        self._reached.add(subject)
        if not consumer.is_matrix:
            self.flow.taken.append(Reach(subject, site, consumer))

    def _take_on_access(self, subject: Subject, site: Site) -> None:
        consumer = consumer_of(site.instruction)
        consumer = consumer if consumer and consumer.pointer == subject.operand else None
        if consumer and (consumer.direction in subject.listing.given or consumer.is_matrix):
            self._own.add((site.instruction, subject.operand, consumer.direction))
            if cast := self._folding_cast(site):
                self._reached.add(subject)
                self.flow.lost.append(Reach(subject, site, consumer, Route(cast)))
            else:
                self._take(subject, site, consumer)
        else:
            self._strays[subject] = [Reach(subject, site, consumer)]
            if consumer:  # The translator's own GEP now stands between the pointer and the access.
                self._own.add((site.instruction, subject.operand, consumer.direction.other))

    def _folding_cast(self, site: Site) -> Site | None:
        """InstCombine merges a load with its only use, a bitcast, and drops the metadata that it does not know."""
        load = site.instruction
        if (
            load.opcode != "load"
            or not load.result
            or is_pointer(load.type)
            or not _KEEPS_A_LOAD.isdisjoint(load.words)
        ):
            return None
        uses = [use for use, _, _ in self._users(ref_of(site.function, load.result))]
        is_cast = len(uses) == 1 and uses[0].instruction.opcode == "bitcast" and uses[0].instruction.type != load.type
        return uses[0] if is_cast else None

    def _take_directly(self, subject: Subject, direction: Direction) -> bool:
        """Says whether the pointer has any other use."""
        has_more = False
        for site, index, in_constant in self._users(subject.ref):
            consumer = consumer_of(site.instruction)
            is_access = consumer and consumer.pointer == index and consumer.direction is direction and not in_constant
            if consumer and is_access and not (self._own and self._is_shielded(site, index)):
                self._take(subject, site, consumer)
            else:
                has_more = True
        return has_more

    def _is_shielded(self, site: Site, index: int) -> bool:
        return any((site.instruction, index, direction) in self._own for direction in Direction)

    def _spread(
        self, subject: Subject, direction: Direction, start: list[tuple[Ref, Route]], *, plain: bool
    ) -> list[tuple[Ref, Route]]:
        """With `plain`, stops at the values behind calls, memory and arithmetic, and returns them."""
        pending, detours = deque(start), []
        while pending:
            ref, route = pending.popleft()
            if route.lost_at and (ref, direction) in self._hinted:
                self._reached.add(subject)
            elif plain and not route.is_plain:
                detours.append((ref, route))
            elif (ref, direction) in self._seen:
                if (
                    self._seen[ref, direction] is not subject
                ):  # Later accesses are reported for the pointer that has its own hint.
                    self._reached.add(subject)
            else:
                self._seen[ref, direction] = subject
                for site, index, in_constant in self._users(ref):
                    onward = Route(site, True, True) if in_constant and not route.lost_at else route
                    pending += self._step(Reach(subject, site, None, onward), index, direction)
        return detours

    def _step(self, reach: Reach, index: int, direction: Direction) -> Iterator[tuple[Ref, Route]]:
        subject, site, _, route = reach
        function, instruction = site
        consumer = consumer_of(instruction)
        if consumer and consumer.pointer == index:
            self._arrive(reach._replace(consumer=consumer), consumer, direction)
            return
        onward = route._replace(lost_at=route.lost_at or site)
        opcode = instruction.opcode
        if opcode in _DERIVING or opcode in _ARITHMETIC:
            if instruction.result and not (opcode == "getelementptr" and index):
                yield (
                    ref_of(function, instruction.result),
                    onward._replace(is_plain=route.is_plain and opcode in _DERIVING),
                )
            return
        is_harmless = opcode == "icmp" or (instruction.callee_name or "").startswith(_HARMLESS_CALLS)
        if is_harmless or (instruction, index, direction) in self._own:
            return
        beyond = self._beyond(site, index, direction)
        if beyond is None:
            self._strays.setdefault(subject, []).append(reach)
        yield from ((ref, onward._replace(is_plain=False)) for ref in beyond or ())

    def _arrive(self, reach: Reach, consumer: Consumer, direction: Direction) -> None:
        subject, site, _, route = reach
        if consumer.is_matrix or (site.instruction, consumer.pointer, direction) in self._own:
            self._reached.add(subject)
        elif consumer.direction is not direction:
            if len(subject.listing.given) == 1:
                self._strays.setdefault(subject, []).append(reach)
        elif route.lost_at or self._is_shielded(site, consumer.pointer):
            self._reached.add(subject)
            self.flow.lost.append(reach if route.lost_at else reach._replace(route=Route(site)))

    def _beyond(self, site: Site, index: int, direction: Direction) -> list[Ref] | None:
        """The values that a pointer comes back as after a call, a return or a store. None if it goes out of sight."""
        function, instruction = site
        if instruction.callee:
            callee = instruction.callee_name or ""
            parameters = self._program.parameters(callee)
            return [(callee, parameters[index])] if parameters and index < len(parameters) else None
        is_store = instruction.opcode == "store" and len(instruction.operands) > 1
        if not is_store and instruction.opcode != "ret":
            return None
        slot = ref_of(function, instruction.operands[1]) if is_store else (function, "")
        if (slot, direction) in self._crossed:
            return []
        self._crossed.add((slot, direction))
        if is_store:
            makers = [use for use, _, _ in self._users(slot) if use.instruction.opcode == "load"]
        else:
            makers = list(self._program.calls_to(function))
        return [(maker.function, maker.instruction.result) for maker in makers if maker.instruction.result] or None
