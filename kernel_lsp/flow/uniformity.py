"""Which values and branches can differ between the threads of a group.

The function should be flattened (`flow.flatten`): in SSA form, with a phi wherever a value leaves a loop. Arguments
are uniform, and so is a load from a uniform address in shared memory, since races are taken not to happen.

A worklist applies the transfer functions until nothing changes. A branch on a varying value makes the phis at its joins
vary, and so the private memory that is written under it.
"""

import heapq
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import takewhile

from kernel_lsp.flow import affine, transfer
from kernel_lsp.flow.affine import UNIFORM, Affine
from kernel_lsp.flow.atomics import mere_loads
from kernel_lsp.flow.graph import Graph
from kernel_lsp.flow.memory import Memory
from kernel_lsp.flow.sync_dependence import Subtrees, SyncDependence, sync_dependence
from kernel_lsp.flow.transfer import State, varies
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value

Oracle = Callable[[Instruction, list[State]], Affine | None]
"""The result of a call, a load or an extension with these operands; None if it follows from the operands alone."""

_MOST_CHANGES = 12


class Uniformity:
    def __init__(self, graph: Graph, memory: Memory, oracle: Oracle) -> None:
        self.graph = graph
        self.divergent: dict[str, SyncDependence] = {}
        """For each block whose branch can split the threads."""
        self._writes = [write.instruction for writes in memory.writes.values() for write in writes]
        self._memory = memory
        self._oracle = oracle
        self._mere_loads = mere_loads(graph)
        self._definitions = graph.function.definitions
        self._states: dict[str, State] = {}
        self._changes: dict[str, int] = {}
        self._causes: dict[Instruction, Instruction | None] = {}
        """What first made each instruction vary."""
        self._forced: dict[Instruction, Instruction] = {}
        """Phis, reads and writes that vary whatever their operands, each with the branch or write that causes it."""
        self._queue = list(range(len(graph.instructions)))
        self._queued = set(self._queue)
        while self._queue:
            index = heapq.heappop(self._queue)
            self._queued.remove(index)
            self._visit(graph.instructions[index])

    @cached_property
    def _subtrees(self) -> Subtrees:
        return Subtrees(self.graph)

    def dependence_of(self, label: str) -> SyncDependence:
        """Of any branch, as if it were divergent."""
        return self.divergent.get(label) or sync_dependence(self.graph, self._subtrees, label)

    def is_varying(self, instruction: Instruction) -> bool:
        return instruction in self._causes

    def path_to(self, instruction: Instruction) -> list[Instruction]:
        """From the call or atomic where the difference arises to a varying instruction."""
        path = [instruction]
        while cause := self._causes[path[-1]]:
            path.append(cause)
        return path[::-1]

    def _revisit(self, instructions: Iterable[Instruction]) -> None:
        for index in map(self.graph.index.get, instructions):
            if index is not None and index not in self._queued:
                self._queued.add(index)
                heapq.heappush(self._queue, index)

    def _force(self, instructions: Iterable[Instruction], cause: Instruction) -> None:
        fresh = [instruction for instruction in instructions if instruction not in self._forced]
        self._forced.update(dict.fromkeys(fresh, cause))
        self._revisit(fresh)

    def _state(self, value: Value) -> State:
        if value.text in self._states:
            return self._states[value.text]
        return UNIFORM if (number := value.integer) is None else affine.exactly(number)

    def _visit(self, instruction: Instruction) -> None:
        if instruction.labels and instruction.opcode in ("br", "switch", "indirectbr"):
            self._visit_branch(instruction)
            return
        operands = self._incoming(instruction) if instruction.opcode == "phi" else instruction.operands
        states = [self._state(operand) for operand in operands]
        name = instruction.result or ""
        state, is_source = self._evaluate(instruction, states)
        if self._changes.get(name, 0) > _MOST_CHANGES:
            state = None if varies(state) or instruction in self._causes else UNIFORM
        if varies(state) and instruction not in self._causes:
            sources = (self._definitions[each.text] for each, its in zip(operands, states, strict=True) if varies(its))
            self._causes[instruction] = None if is_source else next(sources, self._forced.get(instruction))
            self._force(self._memory.readers_for(instruction), instruction)
        if name and self._states.get(name) != (settled := transfer.settled(state, name)):
            self._states[name] = settled
            self._changes[name] = self._changes.get(name, 0) + 1
            self._revisit(self.graph.function.users.get(name, ()))

    def _incoming(self, phi: Instruction) -> list[Value]:
        """The operands that are known so far. Those on back edges are optimistically assumed to agree with them."""
        return [
            operand
            for operand, label in zip(phi.operands, phi.labels, strict=True)
            if label in self.graph.blocks
            and operand.text not in ("undef", "poison")
            and (operand.text in self._states or operand.text not in self._definitions)
        ]

    def _evaluate(self, instruction: Instruction, states: list[State]) -> tuple[State | None, bool]:
        """The state, or None if it varies in no known way, and whether the instruction is a source of divergence."""
        opcode = instruction.opcode
        if instruction in self._mere_loads:
            return transfer.evaluate(instruction, states), False
        if opcode in ("atomicrmw", "cmpxchg") or (opcode == "load" and "atomic" in instruction.words):
            return None, True
        if (instruction.callee or opcode in ("load", "zext")) and (known := self._oracle(instruction, states)):
            return known, bool(known.terms)
        return (None if instruction in self._forced else transfer.evaluate(instruction, states)), False

    def _visit_branch(self, branch: Instruction) -> None:
        if branch in self._causes or not (branch.operands and varies(self._state(branch.operands[0]))):
            return
        self._causes[branch] = self._definitions[branch.operands[0].text]
        if len(self.graph.successors[branch.block]) < 2:
            return
        found = self.divergent[branch.block] = self.dependence_of(branch.block)
        for join in found.joins:
            for phi in self._phis(join):
                if len(_operands_from(phi, {each for each in phi.labels if found.arrives(each, join)})) > 1:
                    self._force([phi], branch)
        for loop in found.loops:
            for phi in (phi for _, target in loop.exits for phi in self._phis(target)):
                made = (self._definitions.get(name) for name in _operands_from(phi, loop.blocks))
                if any(source and source.block in loop.blocks for source in made):
                    self._force([phi], branch)
        self._force((write for write in self._writes if found.controls(write.block)), branch)
        self._writes = [write for write in self._writes if write not in self._forced]

    def _phis(self, label: str) -> list[Instruction]:
        """Those that are not yet forced to vary."""
        phis = takewhile(lambda each: each.opcode == "phi", self.graph.blocks[label].instructions)
        return [phi for phi in phis if phi not in self._forced]


def _operands_from(phi: Instruction, sources: set[str]) -> set[str]:
    """Compound constants share their `text`, so their place tells them apart."""
    return {
        f"{operand.start}" if operand.elements else operand.text
        for operand, label in zip(phi.operands, phi.labels, strict=True)
        if label in sources and operand.text not in ("undef", "poison")
    }
