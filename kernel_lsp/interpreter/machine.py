"""Takes the lanes through a function's blocks.

Blocks run in an order in which all of a loop comes before its exits. After a divergent branch, lanes wait at their
target blocks, and the earliest block with waiting lanes runs next, so they reconverge as soon as they can. A value is
computed for all lanes. That is sound because only a `phi` carries one out of a loop, and those are merged lane by lane.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernel_lsp.flow.graph import Loop
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.events import Record, Stop, Turn, Unseen
from kernel_lsp.interpreter.group import Group
from kernel_lsp.interpreter.lanes import Lanes
from kernel_lsp.interpreter.memory import Memory
from kernel_lsp.interpreter.ordering import Ordering
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.scenario import Scenario
from kernel_lsp.interpreter.values import (
    ARGUMENT,
    CHOSEN,
    COUNTER,
    DIVERGED,
    GRID,
    LIMITED,
    OPAQUE,
    POLLED,
    TIED,
    VARYING,
    Operand,
    Space,
    Val,
    blended,
    is_known_in,
    one_of,
    tainted,
)

# A loop is cut after this many turns: if unknown data controls it, and in any case.
_UNSURE_TURNS, _MOST_TURNS = 3, 300
_STEPS_OF_A_LOOP = 4_000
_STEPS_OF_A_MINOR_LOOP = 500
"""For a loop that touches only global memory, or that has been cut before."""
_STEPS_WITH_FULL_LOOPS = 12_000
"""After this many steps, each loop gets only two turns."""
_MOST_STEPS = 40_000


class Step(NamedTuple):
    result: str
    run: Callable[["Machine"], Operand]


class Block(NamedTuple):
    phis: list[str]
    incoming: dict[str, list[str]]
    """For each predecessor, the keys of the values."""
    steps: list[Step]
    start: int
    """The index of its first instruction."""
    terminator: Instruction
    operands: list[str]


class Registers(dict[str, Operand]):
    def __init__(self, group: Group) -> None:
        self._group = group

    def __missing__(self, key: str) -> Operand:
        value = self[key] = self._group.program.constants.get(key) or self._group.fresh()
        return value


@dataclass(slots=True)
class _Waiting:
    label: str
    lanes: Lanes
    values: list[Operand]


@dataclass(slots=True)
class _Progress:
    began: int
    turns: int = 0
    most_turns: int = _MOST_TURNS
    is_chosen: bool = False


class Machine:
    def __init__(self, program: Program, scenario: Scenario, block: Callable[[str], Block]) -> None:
        self.program = program
        self.group = Group(program, scenario)
        self.memory = Memory(self.group)
        self.ordering = Ordering(self.memory)
        self.registers = Registers(self.group)
        self._block = block
        self._waiting: dict[float, _Waiting] = {}
        self._loops: dict[str, _Progress] = {}
        self._cut_loops: set[str] = set()
        self._scopes: dict[str | None, int] = {}
        """The taints of chosen branches, by the block at which their arms join."""

    def run(self, poll: Callable[[], None]) -> Record:
        group, record = self.group, self.group.record
        self._waiting[0] = _Waiting(self.program.graph.entry, group.everyone, [])
        try:
            while self._waiting:
                position = min(self._waiting)
                self._enter(self._waiting.pop(position), is_next_turn=type(position) is float)
                if record.steps > _MOST_STEPS:
                    raise Stop(Unseen.BUDGET)
                if record.misfits and group.scenario.is_trial:
                    break
                if not len(record.trace) % 64:
                    poll()
        except Stop as stop:
            record.unseen.add(stop.args[0])
        self.ordering.end_epoch()
        record.depends_on_decisions = group.decisions.were_made
        return record

    def barrier(self, site: Instruction, *, fences_shared: bool = True) -> None:
        """Ends the run if some lanes are elsewhere, and can still reach a barrier or write to shared memory."""
        for each in self._waiting.values():
            if np.count_nonzero(each.lanes.sure) and each.label in self.program.before_sharing:
                self.ordering.stop_run(Unseen.DIVERGENCE)
        self.ordering.barrier(site, fences_shared=fences_shared)

    def may_meet_elsewhere(self, site: Instruction) -> bool:
        """Whether lanes wait in another arm that calls the same function."""
        graph, others = self.program.graph, (each.label for each in self._waiting.values())
        arms = (graph.blocks[label] for label in others if len(graph.predecessors[label]) == 1)
        return any(each.callee_name == site.callee_name for arm in arms for each in arm.instructions)

    def trap(self) -> None:
        if np.count_nonzero(self.group.lanes.sure):
            self.group.record.misfits |= not self.group.control & ARGUMENT
            raise Stop(Unseen.TRAP)

    def _enter(self, waiting: _Waiting, *, is_next_turn: bool) -> None:
        group, registers, label, record = self.group, self.registers, waiting.label, self.group.record
        block, lanes, taint = self._block(label), waiting.lanes, 0
        group.lanes = lanes
        if label in self._scopes:
            taint, group.control = self._scopes.pop(label) & ARGUMENT, 0
            for each in self._scopes.values():
                group.control |= each
        if is_next_turn:
            if self._is_spent(progress := self._loops[label], label):
                self._cut(self.program.headed[label], waiting)
                return
            taint |= COUNTER * progress.is_chosen
        elif label in self.program.headed:
            self._loops[label] = _Progress(record.steps)
        for name, value in zip(block.phis, waiting.values, strict=True):
            registers[name] = tainted(value, taint) if taint else value
        record.trace.append(Turn(record.steps, label, lanes.is_full and lanes.is_sure and not group.control & VARYING))
        group.clock = record.steps - block.start
        record.steps += len(block.phis) + len(block.steps) + 1
        for result, run in block.steps:
            registers[result] = run(self)
        self._leave(label, block)

    def _is_spent(self, progress: _Progress, header: str) -> bool:
        progress.turns += 1
        steps = self.group.record.steps
        if progress.turns < 2:
            return False
        is_idle = header in self.program.idle_loops
        most_steps = _STEPS_OF_A_MINOR_LOOP if is_idle or header in self._cut_loops else _STEPS_OF_A_LOOP
        is_long = steps - progress.began > most_steps or steps > _STEPS_WITH_FULL_LOOPS
        # The header runs once more than the body.
        return progress.turns > progress.most_turns or is_long or (is_idle and progress.is_chosen)

    def _cut(self, loop: Loop, waiting: _Waiting) -> None:
        """Forgets what the other turns may change, and sends the lanes to the exits."""
        program, group = self.program, self.group
        group.record.unseen.add(Unseen.LOOP)
        self._cut_loops.add(loop.header)
        written = program.written_in(frozenset(loop.blocks))
        for region in list(program.regions.values()):
            if region.name in written or (None in written and region.space is not Space.CONSTANT):
                self.memory.forget(region)
        if not program.barrier_blocks.isdisjoint(loop.blocks):
            self.ordering.end_epoch()
        self.ordering.awaited = []
        exits = [edge for edge in loop.exits if edge[1] not in program.traps]
        lanes = waiting.lanes
        for source, target in exits:
            for key in self._block(target).incoming.get(source, ()):
                made = program.graph.function.definitions.get(key)
                if made and made.block in loop.blocks:
                    self.registers[key] = self._forgotten(self.registers[key])
            taken = lanes
            if (source, target) != exits[-1]:
                taken, lanes = lanes.split(lanes.mask, lanes.mask, group.new_salt(), is_open=False)
            self._send(source, target, taken)

    def _forgotten(self, value: Operand) -> Val:
        if type(value) is Val and value.region:
            self.memory.lose(value.region)
        return self.group.fresh()

    def _leave(self, label: str, block: Block) -> None:
        site, group = block.terminator, self.group
        labels, lanes = site.labels, group.lanes
        if site.opcode == "unreachable":
            self.trap()
        elif site.opcode == "switch":
            value = self.registers[block.operands[0]]
            for key, target in zip(block.operands[1:], labels[1:], strict=False):
                taken, passed = self._branch(site, group.compare("eq", value, self.registers[key]), target, labels[0])
                self._send(label, target, taken)
                if passed is None or not passed.count:
                    return
                group.lanes = lanes = passed
            self._send(label, labels[0], lanes)
        elif site.opcode == "br" and block.operands:
            taken, passed = self._branch(site, self.registers[block.operands[0]], *labels)
            self._send(label, labels[0], taken)
            self._send(label, labels[1], passed)
        elif labels:
            self._send(label, labels[0], lanes)

    def _branch(self, site: Instruction, condition: Val, first: str, second: str) -> tuple[Lanes | None, Lanes | None]:
        """The lanes for which the condition holds, and the others."""
        group, lanes, traps = self.group, self.group.lanes, self.program.traps
        loop = self.program.graph.loop_of.get(site.block)
        left = loop if loop and not (first in loop.blocks and second in loop.blocks) else None
        if (first in traps) != (second in traps):
            left = None
            if condition.unknown is not False or (condition.taint & CHOSEN and group.decisions.were_made):
                return (None, lanes) if first in traps else (lanes, None)
        if left and condition.taint & POLLED and self.program.may_spin(left):
            self.ordering.note_spin_wait(site, left.blocks, lanes.mask)
        if condition.unknown is not False:
            group.use(site, condition)
            if not condition.taint & TIED:
                decided = group.compare("ne", condition, Val(0))
                condition = decided if decided.unknown is False else condition
        arms: tuple[Lanes | None, Lanes | None]
        if not is_known_in(condition, lanes.mask):
            group.record.unseen.add(Unseen.BRANCH)
            # A test that is the same in all lanes cannot single one out.
            is_alike = lanes.is_full and condition.unknown is True and lanes.common(condition.bits) is not None
            is_open = not left and (is_alike or not condition.taint & (TIED | OPAQUE))
            arms = lanes.split(condition.bits != 0, lanes.mask & condition.unknown, condition.bits, is_open=is_open)
            if left:
                self._loops[left.header].most_turns = _UNSURE_TURNS
            return arms
        if type(condition.bits) is int:
            arms = (lanes, None) if condition.bits else (None, lanes)
        else:
            holds = condition.bits != 0
            count = np.count_nonzero(holds if lanes.is_full else holds & lanes.mask)
            arms = (lanes, None) if count else (None, lanes)
            if 0 < count < lanes.count:
                arms = lanes.where(holds), lanes.where(~holds)
        if condition.taint & CHOSEN:
            self._note_choice(site, condition, {first: arms[0], second: arms[1]}, left)
        return arms

    def _note_choice(self, site: Instruction, condition: Val, arms: dict[str, Lanes | None], left: Loop | None) -> None:
        group, program, taint = self.group, self.program, ARGUMENT
        group.record.depends_on_choices = True
        if type(condition.bits) is not int:
            taint |= VARYING | LIMITED * (not condition.taint & GRID) | DIVERGED * all(arms.values())
        join = program.joins[site.block]
        self._scopes[join] = self._scopes.get(join, 0) | taint
        group.control |= taint
        if left:
            progress = self._loops[left.header]
            progress.is_chosen, progress.most_turns = True, min(progress.most_turns, group.scenario.most_turns)
        for target in (target for target, lanes in arms.items() if lanes is not group.lanes):
            passed_over = program.between(site.block, target)
            written = program.written_in(passed_over)
            for region in program.regions.values() if written else ():
                if region.space is Space.SHARED and (region.name in written or None in written):
                    self.memory.shared(region).is_doubted = True
            if not program.barrier_blocks.isdisjoint(passed_over):
                self.ordering.note_skipped_barrier(group.time_of(site))

    def _send(self, source: str, target: str, lanes: Lanes | None) -> None:
        if lanes is None or not lanes.count:
            return
        program, registers = self.program, self.registers
        position: float = program.graph.position[target]
        if position <= program.graph.position[source]:
            position = program.turn_ends[target]
        values = [registers[key] for key in self._block(target).incoming.get(source, ())]
        if (there := self._waiting.get(position)) is None:
            self._waiting[position] = _Waiting(target, lanes, values)
            return
        lose, both = self.memory.lose, None if lanes.is_sure else lanes.mask & there.lanes.mask
        for index, (new, old) in enumerate(zip(values, there.values, strict=True)):
            if both is not None and np.count_nonzero(both):
                new = blended(both, one_of(lanes.weights, new, old, lose), new, lose)
            there.values[index] = blended(lanes.mask, new, old, lose)
        there.lanes = there.lanes.joined(lanes)
