"""Finds threads that skip their last barrier and then access shared memory. In CUDA and HIP they may only exit.

Only the accesses that follow the barrier count, since it is there to order them. A thread that makes some other access
on its way out has simply exited.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.workitem.body import View
from kernel_lsp.flow.graph import reached
from kernel_lsp.frontends.llvm_ir.model import Instruction


class Skip(NamedTuple):
    branch: str
    """The divergent branch that causes the skip."""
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
    causes = {label: _cause(view, label) for label, target in ways_out if target in toward}
    ways_out = [(label, target) for label, target in ways_out if target in toward and causes[label]]
    for call in calls if ways_out else ():
        before = graph.leading_to(graph.predecessors[call.block])
        after = reached([call.block], whole.successors.__getitem__)
        accesses, is_found = [each for each in late if each.block in after], False
        for label, target in ways_out if accesses else ():
            # Once one is found, only a condition on ids alone can be more severe.
            if label not in before or (is_found and not body.threads.ways(label)):
                continue
            if met := _first_met(view, label, target, accesses):
                is_found, is_sure = True, met[1] and causes[label] == label
                yield Skip(causes[label] or label, call, met[0], is_sure)
                if is_sure and body.threads.ways(label):
                    break


def _first_met(view: View, label: str, target: str, accesses: list[Instruction]) -> tuple[Instruction, bool] | None:
    """The first access that the threads on an edge may get to, and whether some of them cannot avoid all."""
    whole, threads = view.body.graph, view.body.threads
    ways = threads.ways(label)
    skipping = threads.arriving.get(label, 0) & (ways[target] if ways else -1)
    # A later test of the same condition comes out as this one did.
    outcomes = {threads.test_of(label): whole.terminator(label).labels.index(target)}
    stops = {each.block for each in accesses}
    met, escaping = threads.reaching(target, skipping, stops, outcomes), 0
    for end in met.keys() - stops:
        escaping |= met[end] if whole.terminator(end).opcode == "ret" else 0
    return next(((each, escaping != skipping) for each in accesses if met.get(each.block)), None)


def _cause(view: View, label: str) -> str | None:
    """The branch itself, or a divergent one that lets only some threads get to it."""
    if view.uniformity.is_varying(view.graph.terminator(label)):
        return label
    return next((other for other, found in view.uniformity.divergent.items() if found.controls(label)), None)
