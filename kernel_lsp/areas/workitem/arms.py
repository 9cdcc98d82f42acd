"""Decides when a divergent branch harms a barrier on a GPU, which runs whole warps and counts their arrivals."""

from collections import Counter
from math import inf

from kernel_lsp.areas.workitem.body import Body, View
from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.threads import Row
from kernel_lsp.frontends.llvm_ir.model import Instruction


def is_balanced(view: View, label: str, call: Instruction) -> bool:
    """Whether every arm of a divergent branch has as many barriers with the id of this one.

    Loop iterations are not counted: an arm with a barrier in a loop matches any arm that has one.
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


def splits_whole_warps(body: Body, label: str) -> bool:
    """Whether the branch is uniform within each warp. The block's first axis is assumed to hold whole warps."""
    return not body.view(Scope.SUB_GROUP).uniformity.is_varying(body.graph.terminator(label))


def lacks_arrivals(body: Body, call: Instruction) -> bool:
    """Whether too few warps can get to any barrier with this id to make up its count, in a block with one row."""
    barrier, launch = body.synchronizations[call], body.view(Scope.GROUP).launch
    if barrier.expected is None or barrier.barrier_id is None or not body.program.is_kernel(body.original):
        return False
    if not body.program.is_simt:
        return False  # OpenCL may have inline PTX too, but it fixes neither a warp's size nor a limit on the group's.
    made = body.graph.function.definitions.get(barrier.expected.text)
    is_whole_block = made is not None and launch.query(made) is Query.LOCAL_SIZE
    expected = launch.thread_count if is_whole_block else barrier.expected.integer
    if expected is None or any(isinstance(launch.numbers(each), Row) for each in body.graph.instructions):
        return False
    reaching, arriving = body.threads.arriving, 0
    for other, found in body.synchronizations.items():
        arriving |= reaching.get(other.block, 0) if found.barrier_id in (barrier.barrier_id, None) else 0
    warps = {thread // body.warp_size for thread in range(launch.thread_count) if arriving >> thread & 1}
    return len(warps) * body.warp_size < expected


def member_masks(body: Body, call: Instruction) -> list[int] | None:
    """For each thread, the lanes that a warp's barrier waits for. None if they depend on data."""
    everyone, mask = (1 << body.warp_size) - 1, body.synchronizations[call].mask
    masks = body.threads.numbers(mask) if mask else [everyone] * body.threads.everyone.bit_length()
    return masks and [each & everyone for each in masks]


def splits_members(body: Body, label: str, call: Instruction) -> bool | None:
    """Whether a thread at a warp's barrier waits for one that the branch sent another way. None if that is unknown."""
    threads = body.threads
    masks, ways = member_masks(body, call), threads.ways(label)
    if masks is None or ways is None:
        return None
    at_branch, at_call = threads.arriving.get(label, 0), threads.arriving.get(call.block, 0)
    for thread, mask in enumerate(masks):
        if (at_branch & at_call) >> thread & 1:
            together = next(way for way in ways.values() if way >> thread & 1)
            if mask << thread - thread % body.warp_size & at_branch & ~together:
                return True
    return False
