"""What follows if threads take different ways at one branch: where they run apart, and where they meet again."""

import heapq
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, Loop


@dataclass
class Split:
    region: set[str] = field(default_factory=set)
    """The blocks that run for some of the threads only."""
    joins: dict[str, set[str]] = field(default_factory=dict)
    """The blocks where parted threads meet, each with the blocks that they come from."""
    loops: list[Loop] = field(default_factory=list)
    """The loops that some threads leave while others go round again."""


class _Edge(NamedTuple):
    source: str
    target: str
    party: Hashable
    """The same for threads that have not been parted from each other."""


def split_at(graph: Graph, label: str) -> Split:
    """The graph must be reducible. Parties are followed through one loop at a time, from the inside out."""
    split = Split()
    edges = [_Edge(label, target, target) for target in graph.successors[label]]
    loop = graph.loop_of.get(label)
    while edges:
        again, edges = _follow(graph, edges, loop, split)
        if loop is None:
            break
        _note_join(split, again)
        if again and edges:
            split.loops.append(loop)
            split.region |= loop.blocks
            edges = [_Edge(source, target, (source, target)) for source, target in loop.exits]
        loop = loop.parent
    return split


def _follow(graph: Graph, edges: list[_Edge], loop: Loop | None, split: Split) -> tuple[list[_Edge], list[_Edge]]:
    """The edges by which parties go round `loop` and leave it; none if they all meet before."""
    again: list[_Edge] = []
    leaving: list[_Edge] = []
    waiting: dict[str, list[_Edge]] = {}
    queue: list[tuple[int, str]] = []
    has_ended = False
    while True:
        for edge in edges:
            if loop and edge.target not in loop.blocks:
                leaving.append(edge)
            elif loop and edge.target == loop.header:
                again.append(edge)
            elif graph.position[edge.target] > graph.position[edge.source]:
                if edge.target not in waiting:
                    heapq.heappush(queue, (graph.position[edge.target], edge.target))
                waiting.setdefault(edge.target, []).append(edge)
        if not queue:
            return again, leaving
        label = heapq.heappop(queue)[1]
        arrivals = waiting.pop(label)
        party = (label,) if _note_join(split, arrivals) else arrivals[0].party
        if not (queue or again or leaving or has_ended):
            return [], []
        split.region.add(label)
        edges = [_Edge(label, target, party) for target in graph.successors[label]]
        has_ended |= not edges


def _note_join(split: Split, arrivals: list[_Edge]) -> bool:
    is_join = len({edge.party for edge in arrivals}) > 1
    if is_join:
        split.joins.setdefault(arrivals[0].target, set()).update(edge.source for edge in arrivals)
    return is_join
