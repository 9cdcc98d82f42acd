"""Sync dependence: if threads take different ways at one branch, where they run apart and where they meet again.

Each way out of the branch gets a *mark*, which spreads along the edges in topological order. A block that two marks
reach is a *join*, and gives a mark of its own. The threads have reconverged when one mark is left. Marks are followed
through one loop at a time, from the inside out; a loop that some threads leave while others go round again is
*divergent* as a whole. This is the algorithm of Rosemann, Moll and Hack (POPL 2021). The graph must be reducible.

No second mark can enter the blocks that a marked block dominates, so a mark leaps to the frontier of that subtree. The
cost of a branch is then independent of what is nested in its arms.
"""

import heapq
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, Loop, reverse_postorder


class Subtrees:
    """The dominator tree, with the blocks after a loop hung on its header: no subtree leaves the loop of its root."""

    def __init__(self, graph: Graph) -> None:
        children: dict[str, list[str]] = {label: [] for label in graph.blocks}
        for label, parent in graph.immediate_dominators.items():
            loop = graph.loop_of.get(parent)
            while loop and label not in loop.blocks:
                parent, loop = loop.header, loop.parent
            if label != graph.entry:
                children[parent].append(label)
        # In a tree, this order has each subtree in one piece.
        order = reverse_postorder(graph.entry, children.__getitem__)
        self._first = {label: number for number, label in enumerate(order)}
        self._last: dict[str, int] = {}
        self.frontier: dict[str, list[str]] = {}
        """The blocks outside each subtree that its edges lead to."""
        self.ending: set[str] = set()
        """The subtrees in which a thread can exit or loop forever."""
        for label in reversed(order):
            below = children[label]
            self._last[label] = max((self._last[child] for child in below), default=self._first[label])
            targets = [*graph.successors[label], *(target for child in below for target in self.frontier[child])]
            self.frontier[label] = [each for each in dict.fromkeys(targets) if not self.holds(label, each)]
            loop = graph.loop_of.get(label)
            is_endless = loop and loop.header == label and not loop.exits
            if is_endless or not graph.successors[label] or not self.ending.isdisjoint(below):
                self.ending.add(label)

    def holds(self, root: str, label: str) -> bool:
        return self._first[root] <= self._first.get(label, -1) <= self._last[root]


class Arrival(NamedTuple):
    source: str
    target: str
    mark: Hashable
    is_leap: bool = False
    """The edge starts anywhere in the subtree of `source`, and not just at that block."""


@dataclass
class SyncDependence:
    subtrees: Subtrees
    roots: list[str] = field(default_factory=list)
    """Of the subtrees that run for some of the threads only."""
    joins: dict[str, list[Arrival]] = field(default_factory=dict)
    loops: list[Loop] = field(default_factory=list)
    """The divergent ones."""

    def controls(self, label: str) -> bool:
        """Whether a block runs for some of the threads only."""
        holds = self.subtrees.holds
        return any(holds(root, label) for root in self.roots) or any(label in loop.blocks for loop in self.loops)

    def arrives(self, source: str, join: str) -> bool:
        """Whether threads that the branch has split take the edge from `source` to `join`."""
        return any(
            self.subtrees.holds(each.source, source) if each.is_leap else each.source == source
            for each in self.joins[join]
        )


def sync_dependence(graph: Graph, subtrees: Subtrees, label: str) -> SyncDependence:
    found = SyncDependence(subtrees)
    arrivals = [Arrival(label, target, target) for target in graph.successors[label]]
    loop = graph.loop_of.get(label)
    while arrivals:
        again, arrivals = _spread(graph, arrivals, loop, found)
        if loop is None:
            break
        _note_join(found, again)
        if again and arrivals:
            found.loops.append(loop)
            arrivals = [Arrival(source, target, (source, target)) for source, target in loop.exits]
        loop = loop.parent
    return found


def _spread(
    graph: Graph, arrivals: list[Arrival], loop: Loop | None, found: SyncDependence
) -> tuple[list[Arrival], list[Arrival]]:
    """The marks that go round `loop`, and those that leave it; none if they all meet before."""
    again: list[Arrival] = []
    leaving: list[Arrival] = []
    waiting: dict[str, list[Arrival]] = {}
    queue: list[tuple[int, str]] = []
    has_ended = False
    while True:
        for arrival in arrivals:
            target = arrival.target
            if loop and target not in loop.blocks:
                leaving.append(arrival)
            elif loop and target == loop.header:
                again.append(arrival)
            elif graph.position[target] > graph.position[arrival.source]:
                if target not in waiting:
                    heapq.heappush(queue, (graph.position[target], target))
                waiting.setdefault(target, []).append(arrival)
        if not queue:
            return again, leaving
        label = heapq.heappop(queue)[1]
        met = waiting.pop(label)
        mark = (label,) if _note_join(found, met) else met[0].mark
        if not (queue or again or leaving or has_ended):
            return [], []
        found.roots.append(label)
        arrivals = [Arrival(label, target, mark, True) for target in found.subtrees.frontier[label]]
        has_ended |= label in found.subtrees.ending


def _note_join(found: SyncDependence, arrivals: list[Arrival]) -> bool:
    is_join = len({each.mark for each in arrivals}) > 1
    if is_join:
        found.joins.setdefault(arrivals[0].target, []).extend(arrivals)
    return is_join
