"""Counts what is in optimized code, and ties it to the source."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from kernel_lsp.actions.preview.result import Counts
from kernel_lsp.flow.graph import Graph, Loop
from kernel_lsp.flow.variables import is_marker
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.frontends.llvm_ir.slicing import reachable

NOWHERE = Location("", 0)
"""The optimizer takes the place from code that it hoists or merges."""
_INTEGER_DIVISIONS = frozenset({"sdiv", "udiv", "srem", "urem"})
_LOOP_MARK = re.compile(r"!llvm\.loop (!\d+)")
_FARTHEST_USE = 8
_NO_CODE = ("llvm.assume", "llvm.experimental.noalias")


class SourceLoop(NamedTuple):
    start: Location
    end: Location

    def holds(self, place: Location) -> bool:
        return place.path == self.start.path and self.start <= place <= self.end


def source_loops(module: Module) -> set[SourceLoop]:
    """Of unoptimized code, where clang has marked each."""
    return {found for mark in set(_LOOP_MARK.findall(module.text)) if (found := _source_loop(module, mark))}


def _source_loop(module: Module, mark: str) -> SourceLoop | None:
    node = module.node(mark)
    ends = [place for each in (node.elements[1:] if node else ()) if (place := module.location({"dbg": each}))]
    return SourceLoop(ends[0], max(ends)) if ends and ends[0].line else None


class Statistics:
    """Of a function and of the callees that were not inlined."""

    def __init__(self, module: Module, symbol: str, is_own: Callable[[str], bool], written: set[SourceLoop]) -> None:
        self._written = written
        self.module = module
        self._is_own = is_own
        self._places: dict[str, list[Location]] = {}
        reached = (module.functions.get(name) for name in reachable(module, [symbol]))
        self.functions = [function for function in reached if function and function.is_definition]
        self.code: dict[str, Counter[Location]] = defaultdict(Counter)
        """For each kind of instruction, how many stand at each place."""
        self.loops: Counter[SourceLoop] = Counter()
        self.vectorized: set[SourceLoop] = set()
        self.unnamed_loops = 0
        self.work: set[Location] = set()
        """Where code is left, with the calls that it was inlined at."""
        for function in self.functions:
            self._count(function)

    def places_of(self, instruction: Instruction) -> list[Location]:
        """In the user's files, from the innermost outward."""
        reference = instruction.metadata.get("dbg")
        if reference is None:
            return []
        if reference.text not in self._places:
            places = self.module.locations(instruction.metadata)
            self._places[reference.text] = [place for place in places if self._is_own(place.path)]
        return self._places[reference.text]

    def place_of(self, instruction: Instruction) -> Location:
        places = self.places_of(instruction)
        return places[0] if places and places[0].line else NOWHERE

    def _place_of_use(self, function: Function, instruction: Instruction) -> Location:
        for _ in range(_FARTHEST_USE):
            if not (users := function.users.get(instruction.result or "")):
                break
            if place := next((place for place in map(self.place_of, users) if place != NOWHERE), None):
                return place
            instruction = users[0]
        return NOWHERE

    def _count(self, function: Function) -> None:
        for instruction in function.instructions:
            if instruction.callee and (is_marker(instruction) or (instruction.callee_name or "").startswith(_NO_CODE)):
                continue
            place = self.place_of(instruction)
            self.code["instruction"][place] += 1
            kind = _kind(instruction)
            if place == NOWHERE and kind == "division":
                self.code["moved division"][self._place_of_use(function, instruction)] += 1
            self.code[kind][place] += 1
            if instruction.opcode not in ("br", "phi"):
                self.work.update(self.places_of(instruction))
        graph = Graph(function)
        for loop in graph.loops:
            self._note(graph, loop)

    def _note(self, graph: Graph, loop: Loop) -> None:
        latches = list(map(graph.terminator, loop.latches))
        marks = [latch.metadata["llvm.loop"] for latch in latches if "llvm.loop" in latch.metadata]
        named = (found for mark in marks if (found := _source_loop(self.module, mark.text)))
        # A loop may lose its metadata, as the vectorizer's do; its own branches then tell which it is.
        branches = (*latches, *map(graph.terminator, loop.exiting_blocks))
        places = (place for branch in branches for place in self.module.locations(branch.metadata) if place.line)
        around = (max(held) for place in places if (held := [each for each in self._written if each.holds(place)]))
        found = next(named, None) or next(around, None)
        if found is None:
            self.unnamed_loops += 1
            return
        self.loops[found] += 1
        code = (each for label in loop.blocks for each in graph.blocks[label].instructions)
        if any(each.opcode in ("load", "store", "phi") and each.type.startswith("<") for each in code):
            self.vectorized.add(found)

    @property
    def counts(self) -> Counts:
        instructions, branches, divisions, loads = (
            self.code[kind].total() for kind in ("instruction", "branch", "division", "load")
        )
        return Counts(instructions, self.loops.total() + self.unnamed_loops, branches, divisions, loads)


def _kind(instruction: Instruction) -> str:
    opcode = instruction.opcode
    if opcode in ("switch", "select") or (opcode == "br" and len(instruction.labels) > 1):
        return "branch"
    if opcode in _INTEGER_DIVISIONS:
        return "division" if instruction.operands[1].text.startswith("%") else "constant division"
    if opcode in ("fdiv", "frem"):
        return "division"
    if opcode == "load" or (instruction.callee_name or "").startswith(("llvm.masked.load", "llvm.masked.gather")):
        return "load"
    return "comparison" if opcode in ("icmp", "fcmp") else "other"
