"""A function's control flow: edges, dominators and loops."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function

Node = TypeVar("Node", bound=Hashable)


@dataclass(eq=False)
class Loop:
    header: str
    latches: list[str]
    parent: "Loop | None"
    blocks: set[str] = field(default_factory=set)
    """Those of inner loops too."""
    exits: list[tuple[str, str]] = field(default_factory=list)
    """The edges that leave it."""

    @property
    def exiting_blocks(self) -> list[str]:
        return list(dict.fromkeys(source for source, _ in self.exits))

    @property
    def outermost(self) -> "Loop":
        loop = self
        while loop.parent:
            loop = loop.parent
        return loop


class Graph:
    """Of the blocks that the entry reaches, named by their labels. Blocks in `without` are taken not to exist."""

    def __init__(self, function: Function, without: Collection[str] = ()) -> None:
        self.function = function
        every = {block.label: block for block in function.blocks if block.instructions}
        self.entry = function.blocks[0].label
        targets = {
            label: [each for each in dict.fromkeys(block.instructions[-1].labels) if each not in without]
            for label, block in every.items()
        }
        self._rank = {label: rank for rank, label in enumerate(reverse_postorder(self.entry, targets.__getitem__))}
        self.blocks = {label: every[label] for label in self._rank}
        self.successors = {label: targets[label] for label in self.blocks}
        self.predecessors: dict[str, list[str]] = {label: [] for label in self.blocks}
        for label, successors in self.successors.items():
            for successor in successors:
                self.predecessors[successor].append(label)

    def terminator(self, label: str) -> Instruction:
        return self.blocks[label].instructions[-1]

    def leading_to(self, labels: Iterable[str]) -> set[str]:
        """These blocks, and those that they can be reached from."""
        return reached(labels, self.predecessors.__getitem__)

    @cached_property
    def immediate_dominators(self) -> dict[str, str]:
        """By the iteration of Cooper, Harvey and Kennedy. The entry is its own."""
        above, rank = {self.entry: self.entry}, self._rank
        changed = True
        while changed:
            changed = False
            for label in list(self.blocks)[1:]:
                # From the last to the first, so that many edges to one block climb the tree once.
                common, *others = (each for each in reversed(self.predecessors[label]) if each in above)
                for other in others:
                    while common != other:
                        if rank[common] > rank[other]:
                            common = above[common]
                        else:
                            other = above[other]
                changed |= above.get(label) != common
                above[label] = common
        return above

    def dominates(self, upper: str, lower: str) -> bool:
        while self._rank[lower] > self._rank[upper]:
            lower = self.immediate_dominators[lower]
        return lower == upper

    @cached_property
    def is_reducible(self) -> bool:
        """No cycle is entered at two places, so `loops` has them all."""
        return all(self.dominates(label, source) for label in self.blocks for source in self._sources_after(label))

    def _sources_after(self, label: str) -> list[str]:
        return [source for source in self.predecessors[label] if self._rank[source] >= self._rank[label]]

    @cached_property
    def loops(self) -> list[Loop]:
        """Each before the loops inside it."""
        loops = []
        innermost: dict[str, Loop] = {}
        for header in self.blocks:
            if latches := [source for source in self._sources_after(header) if self.dominates(header, source)]:
                loops.append(loop := self._loop(header, latches, innermost.get(header)))
                innermost.update(dict.fromkeys(loop.blocks, loop))
        return loops

    def _loop(self, header: str, latches: list[str], parent: Loop | None) -> Loop:
        blocks = reached(latches, lambda label: () if label == header else self.predecessors[label])
        ordered = sorted(blocks, key=self._rank.__getitem__)
        exits = [(label, target) for label in ordered for target in self.successors[label] if target not in blocks]
        return Loop(header, latches, parent, blocks, exits)

    @cached_property
    def loop_of(self) -> dict[str, Loop]:
        """The innermost loop of each block that is in one."""
        return {label: loop for loop in self.loops for label in loop.blocks}

    @cached_property
    def position(self) -> dict[str, int]:
        """An order in which only back edges lead backward, and all of a loop comes before its exits."""
        headed = {loop.header: loop for loop in self.loops}

        def following(node: str | Loop) -> list[str | Loop]:
            # A loop stands for its own end: back edges lead there, and its exits start there.
            edges = node.exits if isinstance(node, Loop) else [(node, target) for target in self.successors[node]]
            return [headed[to] if to in headed and source in headed[to].blocks else to for source, to in edges]

        first: str | Loop = self.entry
        order = (node for node in reverse_postorder(first, following) if isinstance(node, str))
        return {label: position for position, label in enumerate(order)}

    @cached_property
    def instructions(self) -> list[Instruction]:
        """In the order of `position`."""
        return [instruction for label in self.position for instruction in self.blocks[label].instructions]

    @cached_property
    def index(self) -> dict[Instruction, int]:
        return {instruction: index for index, instruction in enumerate(self.instructions)}

    def may_precede(self, first: Instruction, second: Instruction) -> bool:
        """False only if no path leads from the first to the second."""
        loop = self.loop_of.get(first.block)
        return self.index[first] < self.index[second] or (loop is not None and second.block in loop.outermost.blocks)


def reached(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> set[Node]:
    found = set(starts)
    pending = list(found)
    while pending:
        for node in following(pending.pop()):
            if node not in found:
                found.add(node)
                pending.append(node)
    return found


def reverse_postorder(start: Node, following: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Where it has the choice, a node's first successor comes first."""
    finished, seen = [], {start}
    stack = [(start, list(following(start)))]
    while stack:
        node, rest = stack[-1]
        if not rest:
            finished.append(node)
            stack.pop()
        elif (child := rest.pop()) not in seen:
            seen.add(child)
            stack.append((child, list(following(child))))
    return finished[::-1]
