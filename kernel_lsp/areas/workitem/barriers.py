"""Finds the barriers that only some members of a group reach, and decides on the severity.

A *suspect* is a divergent branch that controls a barrier. It is *certain*, and so an error, if its condition depends
only on ids and constants. Each barrier is blamed on one branch: the first certain one, or else the first.
"""

from collections.abc import Iterator
from functools import cache

from kernel_lsp.areas.workitem import arms
from kernel_lsp.areas.workitem.body import Body, View
from kernel_lsp.areas.workitem.exits import skips_to_shared_memory
from kernel_lsp.areas.workitem.explanation import Suspect, explain, is_data, name_of_barrier
from kernel_lsp.areas.workitem.facts import Divergence
from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.dependence import slice_of
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.model.unchecked import Cause

# What clang names the blocks that test the right side of `&&` and `||`.
_SHORT_CIRCUITS = ("%land.", "%lor.")


def judge_barriers(body: Body) -> Iterator[Divergence | Cause]:
    """A divergence for each branch that some barrier is blamed on, and a cause for what could not be checked."""
    by_view: dict[View, list[Instruction]] = {}
    for call, found in body.synchronizations.items():
        if found.is_predicated and found.waits:
            yield Cause(body.span(call), f"this `{found.name}` was not checked: it has a predicate in the assembly")
        elif found.waits:
            by_view.setdefault(body.view(found.scope, _tile_width(body, call)), []).append(call)
            # Too few warps arrive, so those that wait at a block barrier instead make this one hang.
            if found.expected and arms.lacks_arrivals(body, call):
                by_view.setdefault(body.view(Scope.GROUP), []).append(call)
    for view, calls in by_view.items():
        if view.graph.is_reducible:
            yield from _Judge(view).judge(calls)
        else:
            yield body.program.not_checked(body.original, "a `goto` there enters a loop")
            return


def _tile_width(body: Body, call: Instruction) -> int | None:
    is_tile = body.synchronizations[call].mask and body.is_of_a_group(call)
    masks = arms.member_masks(body, call) if is_tile else None
    return masks[0].bit_count() or None if masks else None


class _Judge:
    def __init__(self, view: View) -> None:
        self._view = view
        self._body = view.body
        self._graph = view.graph
        self._uniformity = view.uniformity
        self._is_data_dependent = cache(self._depends_on_data)
        self._is_user_branch = cache(self._involves_user_code)

    def judge(self, calls: list[Instruction]) -> Iterator[Divergence | Cause]:
        blamed: dict[Suspect, list[Instruction]] = {}
        for call, suspects in self._suspects(calls).items():
            worst, unknown = None, None
            for suspect in filter(None, (self._assessed(each, call) for each in suspects)):
                if callee := self._unknown_callee(suspect.branch):
                    unknown = unknown or callee
                elif suspect.is_certain:
                    worst = suspect
                    break
                else:
                    worst = worst or suspect
            if worst:
                blamed.setdefault(worst, []).append(call)
            elif unknown:
                yield Cause(
                    self._body.span(call),
                    f"whether all {self._body.program.member}s reach {name_of_barrier(self._body, call)} was not "
                    f"checked: it depends on {unknown}, whose result cannot be followed",
                )
        for suspect, reached in blamed.items():
            yield explain(self._view, suspect, reached)

    def _suspects(self, calls: list[Instruction]) -> dict[Instruction, list[Suspect]]:
        divergent = self._uniformity.divergent
        in_order = sorted(divergent, key=self._graph.position.__getitem__)
        found = {call: [Suspect(at) for at in in_order if divergent[at].controls(call.block)] for call in calls}
        for skip in skips_to_shared_memory(self._view, calls) if self._view.allows_exits else ():
            found[skip.call].append(Suspect(skip.branch, skip.is_sure, access=skip.access))
        return found

    def _assessed(self, suspect: Suspect, call: Instruction) -> Suspect | None:
        """The suspect with its certainty. None if the barrier works despite the branch."""
        body, label = self._body, suspect.branch
        if not self._is_user_branch(label):
            return None
        barrier, is_proved = body.synchronizations[call], True
        if barrier.scope is not self._view.scope:
            return suspect._replace(is_certain=False)
        if body.program.is_simt and barrier.scope is Scope.SUB_GROUP:
            # Warp-specialized code knows more about its launch than we do, so a concrete thread must show it.
            parts = arms.splits_members(body, label, call)
            is_proved = bool(parts)
            if not (parts or (parts is None and _tile_width(body, call))):
                return None
        if self._view.allows_exits and not suspect.access and arms.is_balanced(self._view, label, call):
            is_by_warps = arms.splits_whole_warps(body, label)
            if self._may_meet_apart(call) and (is_by_warps or not barrier.is_aligned):
                return None
            if is_by_warps or not barrier.is_aligned:
                return suspect._replace(is_certain=False, is_balanced=True)
        return suspect._replace(is_certain=suspect.is_certain and is_proved and self._is_certain(suspect, call))

    def _may_meet_apart(self, call: Instruction) -> bool:
        """Whether threads may wait at different instances of this barrier.

        The programming guides forbid that for `__syncthreads` and a block's `sync`. PTX's named barriers allow it.
        """
        calls = self._body.synchronizations
        barrier = calls[call]
        if barrier.scope is not Scope.GROUP or barrier.barrier_id != 0:
            return True
        has_counted_partner = any(each.barrier_id == 0 and each.scope is Scope.SUB_GROUP for each in calls.values())
        return has_counted_partner or not (barrier.is_aligned or self._body.is_of_a_group(call))

    def _involves_user_code(self, label: str) -> bool:
        """Whether the user's code has a part in the branch. A library's own test of an id is trusted."""
        body, branch = self._body, self._graph.terminator(label)
        return not body.library_call(branch) or not all(map(body.library_call, self._uniformity.path_to(branch)))

    def _unknown_callee(self, label: str) -> str | None:
        origin, launch = self._uniformity.path_to(self._graph.terminator(label))[0], self._view.launch
        return launch.name_of(origin) if origin.callee_name in launch.opaque else None

    def _depends_on_data(self, label: str) -> bool:
        made_of = slice_of(self._graph.terminator(label), self._graph, self._view.memory)
        data = [each for each in made_of.instructions if is_data(self._view, each)]
        if made_of.parameters or not data:
            return bool(made_of.parameters)
        # A linear id, such as a group's `thread_rank`, is an id, though the block's size goes into it.
        are_sizes = all(self._view.launch.query(each) is Query.LOCAL_SIZE for each in data)
        return not (are_sizes and self._body.program.is_simt and self._body.threads.ways(label))

    def _is_certain(self, suspect: Suspect, call: Instruction) -> bool:
        graph, label = self._graph, suspect.branch
        if self._is_data_dependent(label):
            return False
        # A barrier that some iterations skip may be passed only in those that all threads run.
        loops = self._uniformity.dependence_of(label).loops
        loops = [loop for loop in loops if call.block in loop.blocks and label in loop.exiting_blocks]
        if any(not graph.dominates(call.block, latch) for loop in loops for latch in loop.latches):
            return False
        return not any(map(self._is_data_dependent, self._other_conditions(suspect, call)))

    def _other_conditions(self, suspect: Suspect, call: Instruction) -> Iterator[str]:
        """The other branches that decide who reaches the call. A loop's trip count is not among them."""
        graph, label = self._graph, suspect.branch
        # On the way to shared memory, a branch that leads away from all barriers counts too.
        successors = (self._body.graph if suspect.access else graph).successors
        earlier = label
        while earlier.startswith(_SHORT_CIRCUITS):
            earlier = graph.immediate_dominators[earlier]
            if len(successors[earlier]) > 1:
                yield earlier
        for other in list(graph.position)[graph.position[label] + 1 : graph.position[call.block]]:
            loop = graph.loop_of.get(other)
            if len(successors[other]) < 2 or (loop and other == loop.header):
                continue
            if suspect.access:
                is_way_out = len(graph.successors[other]) < 2 and graph.dominates(other, call.block)
                is_deciding = is_way_out or self._uniformity.dependence_of(other).controls(call.block)
            else:
                is_deciding = self._uniformity.divergent[label].controls(other)
                is_deciding = is_deciding and self._uniformity.dependence_of(other).controls(call.block)
            if is_deciding:
                yield other
