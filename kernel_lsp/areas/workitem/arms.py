"""Branches that are divergent, and whose barriers work all the same on a GPU, which runs whole warps."""

from collections import Counter
from math import inf

from kernel_lsp.areas.workitem.body import Body, View
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.frontends.llvm_ir.model import Instruction


def is_balanced(view: View, label: str, call: Instruction) -> bool:
    """Whether every arm of a divergent branch has as many barriers with the id of this one.

    The turns of a loop are not counted: an arm with a barrier in a loop matches any arm that has one.
    """
    graph, dependence, calls = view.graph, view.uniformity.divergent[label], view.body.synchronizations
    if dependence.loops:
        return False
    wanted, loop = calls[call].barrier_id, graph.loop_of.get(label)
    own = Counter(each.block for each, found in calls.items() if wanted is None or found.barrier_id in (wanted, None))
    most: dict[str, float] = {}
    for block in filter(dependence.controls, reversed(graph.position)):
        inner = graph.loop_of.get(block)
        if inner is None or inner is loop:
            most[block] = own[block] + max((most.get(each, 0) for each in graph.successors[block]), default=0)
        elif block == inner.header:
            after = max((most.get(target, 0) for _, target in inner.exits), default=0)
            most[block] = inf if any(own[each] for each in inner.blocks) else after
    counts = {most.get(arm, 0) for arm in graph.successors[label]}
    return 0 not in counts and len(counts - {inf}) <= 1


def parts_whole_warps(body: Body, label: str) -> bool:
    """The first axis of the block is taken to hold whole warps."""
    return not body.view(Scope.SUB_GROUP).uniformity.is_varying(body.graph.terminator(label))


def member_masks(body: Body, call: Instruction) -> list[int] | None:
    """For each thread, the lanes that a warp's barrier waits for. None if they are up to the data."""
    everyone, mask = (1 << body.warp_size) - 1, body.synchronizations[call].mask
    masks = body.threads.numbers(mask) if mask else [everyone] * body.threads.everyone.bit_length()
    return masks and [each & everyone for each in masks]


def parts_members(body: Body, label: str, call: Instruction) -> bool | None:
    """Whether a thread at a warp's barrier waits for one that the branch sent another way. None if that is unknown."""
    threads = body.threads
    masks, ways = member_masks(body, call), threads.ways(label)
    if masks is None or ways is None:
        return None
    reaching = threads.reaching(body.graph.entry, threads.everyone)
    at_branch, at_call = reaching.get(label, 0), reaching.get(call.block, 0)
    for thread, mask in enumerate(masks):
        if (at_branch & at_call) >> thread & 1:
            together = next(way for way in ways.values() if way >> thread & 1)
            if mask << thread - thread % body.warp_size & at_branch & ~together:
                return True
    return False
