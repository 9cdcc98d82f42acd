"""Counts what is in optimized code, and ties it to the source."""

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
_FARTHEST_USE = 8
_NO_CODE = ("llvm.assume", "llvm.experimental.noalias")


class SourceLoop(NamedTuple):
    start: Location
    end: Location

    def holds(self, place: Location) -> bool:
        return place.path == self.start.path and self.start <= place <= self.end


class Census:
    """Of a function and of the callees that were not inlined."""

    def __init__(self, module: Module, symbol: str, is_own: Callable[[str], bool]) -> None:
        self.module = module
        self._is_own = is_own
        self._places: dict[str, list[Location]] = {}
        reached = (module.functions.get(name) for name in reachable(module, [symbol]))
        self.functions = [function for function in reached if function and function.is_definition]
        self.code: dict[str, Counter[Location]] = defaultdict(Counter)
        """For each kind of instruction, how many stand at each place."""
        self.moved: Counter[str] = Counter()
        """How many of those have lost their own place, and are counted where their result is used."""
        self.loops: Counter[SourceLoop] = Counter()
        self.vectorized: set[SourceLoop] = set()
        self.unnamed_loops: list[list[Location]] = []
        """For each loop that has lost its metadata, the places of its own branches."""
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
            if place == NOWHERE and kind in ("load", "division", "constant division"):
                self.moved[kind] += 1
                place = self._place_of_use(function, instruction)
            self.code[kind][place] += 1
            if instruction.opcode not in ("br", "phi"):
                self.work.update(self.places_of(instruction))
        graph = Graph(function)
        for loop in graph.loops:
            self._note(graph, loop)

    def _note(self, graph: Graph, loop: Loop) -> None:
        module = self.module
        for latch in map(graph.terminator, loop.latches):
            node = module.node(latch.metadata.get("llvm.loop"))
            parts = [(each, module.node(each)) for each in node.elements[1:]] if node else []
            marks = (each for each, part in parts if part and part.text == "!DILocation")
            ends = [place for mark in marks if (place := module.location({"dbg": mark}))]
            if ends and ends[0].line:
                self.loops[found := SourceLoop(ends[0], max(ends))] += 1
                code = (each for label in loop.blocks for each in graph.blocks[label].instructions)
                tags = (part.elements[0].text for _, part in parts if part and part.elements)
                if '!"llvm.loop.isvectorized"' in tags and any(each.type.startswith("<") for each in code):
                    self.vectorized.add(found)
                return
        branches = map(graph.terminator, [*loop.latches, *loop.exiting_blocks])
        self.unnamed_loops.append([place for branch in branches for place in module.locations(branch.metadata)])

    @property
    def counts(self) -> Counts:
        instructions, branches, divisions, loads = (
            self.code[kind].total() for kind in ("instruction", "branch", "division", "load")
        )
        return Counts(instructions, self.loops.total() + len(self.unnamed_loops), branches, divisions, loads)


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
