"""Threads that skip their last barrier. In CUDA and HIP they may exit, but not go on to shared memory.

The accesses that count are those which the barrier leads to, since it is there to order them. A thread that stores or
reads something of its own on its way out has simply exited.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.workitem.body import View
from kernel_lsp.flow.graph import reached
from kernel_lsp.frontends.llvm_ir.model import Instruction


class Skip(NamedTuple):
    branch: str
    """The divergent branch that is why."""
    call: Instruction
    access: Instruction
    is_sure: bool
    """Some of the threads cannot avoid the access."""


def skips_to_shared_memory(view: View, calls: list[Instruction]) -> Iterator[Skip]:
    body, graph, whole = view.body, view.graph, view.body.graph
    ways_out = [(label, to) for label in graph.position for to in whole.successors[label] if to not in graph.blocks]
    ways_out = [(label, target) for label, target in ways_out if graph.successors[label]]
    if not ways_out:
        return
    late = sorted(
        (each for each in body.shared_accesses if each.block not in graph.blocks), key=whole.index.__getitem__
    )
    toward = whole.leading_to(each.block for each in late)
    for label, target in ways_out:
        if target not in toward or not (branch := _cause(view, label)):
            continue
        ahead = reached(graph.successors[label], graph.successors.__getitem__)
        threads, skipping, outcomes = body.threads, _taking(view, label, target), _outcomes(view, label, target)
        met = threads.reaching(target, skipping, (), outcomes)
        for call in (call for call in calls if call.block in ahead):
            after = reached([call.block], whole.successors.__getitem__)
            if accesses := [each for each in late if each.block in after and met.get(each.block)]:
                stops, escaping = {each.block for each in accesses}, 0
                for end, some in threads.reaching(target, skipping, stops, outcomes).items():
                    escaping |= some if end not in stops and whole.terminator(end).opcode == "ret" else 0
                yield Skip(branch, call, accesses[0], branch == label and escaping != skipping)


def _cause(view: View, label: str) -> str | None:
    """The branch itself, or a divergent one that lets only some threads get to it."""
    if view.uniformity.is_varying(view.graph.terminator(label)):
        return label
    return next((other for other, found in view.uniformity.divergent.items() if found.controls(label)), None)


def _taking(view: View, label: str, target: str) -> int:
    threads = view.body.threads
    arriving, ways = threads.reaching(view.graph.entry, threads.everyone).get(label, 0), threads.ways(label)
    return arriving & ways[target] if ways else arriving


def _outcomes(view: View, label: str, target: str) -> dict[int, int]:
    """A later test of the same condition comes out as this one did."""
    return {view.body.threads.test_of(label): view.graph.terminator(label).labels.index(target)}
