"""Finds the barriers that only some members of a group reach, and says how that comes about."""

from collections.abc import Iterator
from functools import cache

from kernel_lsp.areas.workitem.facts import Divergence
from kernel_lsp.areas.workitem.program import Body, Site
from kernel_lsp.areas.workitem.queries import source_name
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.dependence import slice_of
from kernel_lsp.flow.sync_dependence import split_at
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.model.finding import Related
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

_MOST_STEPS = 6
_MOST_OTHERS = 4
# What clang names the blocks that test the right side of `&&` and `||`.
_SHORT_CIRCUITS = ("%land.", "%lor.")


def judge_barriers(body: Body) -> Iterator[Divergence | Cause]:
    """A divergence for each branch that is the gravest cause for some barrier, and what could not be checked."""
    for scope in Scope:
        calls = [call for call, found in body.synchronizations.items() if found.scope is scope]
        if calls:
            yield from _Judge(body, scope).divergences(calls)


class _Judge:
    def __init__(self, body: Body, scope: Scope) -> None:
        self._body = body
        self._program = body.program
        self._graph = body.graph
        self._scope = scope
        self._launch = body.launch(scope)
        self._uniformity = body.uniformity(scope)
        self._is_up_to_data = cache(self._depends_on_data)
        self._member = "work-item" if body.program.is_opencl else "thread"

    def divergences(self, calls: list[Instruction]) -> Iterator[Divergence | Cause]:
        splits = self._uniformity.splits
        in_order = sorted(splits, key=self._graph.position.__getitem__)
        blamed: dict[tuple[str, bool], list[Instruction]] = {}
        for call in calls:
            causes = [label for label in in_order if call.block in splits[label].region]
            proven = [label for label in causes if not self._unknown_callee(label)]
            if proven:
                certain = next((label for label in proven if self._is_certain(label, call)), None)
                blamed.setdefault((certain or proven[0], certain is not None), []).append(call)
            elif causes:
                yield Cause(
                    self._body.span(call),
                    f"whether all {self._member}s reach this `{self._body.synchronizations[call].name}` was not "
                    f"checked: it depends on {self._unknown_callee(causes[0])}, whose result cannot be followed",
                )
        for (label, is_certain), reached in blamed.items():
            yield self._describe(label, reached, is_certain)

    def _unknown_callee(self, label: str) -> str | None:
        origin = self._uniformity.path_to(self._graph.terminator(label))[0]
        return source_name(origin, None) if origin.callee_name in self._launch.opaque else None

    def _depends_on_data(self, label: str) -> bool:
        made_of = slice_of(self._graph.terminator(label), self._graph, self._body.memory)
        return bool(made_of.parameters) or any(map(self._is_data, made_of.instructions))

    def _is_data(self, instruction: Instruction) -> bool:
        if instruction.opcode == "load" and not self._launch.query(instruction):
            return not self._body.memory.is_private(instruction.operands[0])
        return instruction.opcode in ("atomicrmw", "cmpxchg") or self._launch.is_data(instruction)

    def _is_certain(self, label: str, call: Instruction) -> bool:
        graph, split = self._graph, self._uniformity.splits[label]
        if self._is_up_to_data(label):
            return False
        # All may pass a barrier in the turns that they share, and none in the others.
        loops = (loop for loop in split.loops if call.block in loop.blocks and label in loop.exiting_blocks)
        if any(not graph.dominates(call.block, latch) for loop in loops for latch in loop.latches):
            return False
        return not any(map(self._is_up_to_data, self._fellow_conditions(label, call)))

    def _fellow_conditions(self, label: str, call: Instruction) -> Iterator[str]:
        """The other branches that have a say in who reaches the call. A loop's trip count has none."""
        graph = self._graph
        earlier = label
        while earlier.startswith(_SHORT_CIRCUITS):
            earlier = graph.immediate_dominators[earlier]
            if len(graph.successors[earlier]) > 1:
                yield earlier
        for other in self._uniformity.splits[label].region:
            loop = graph.loop_of.get(other)
            is_between = graph.position[label] < graph.position[other] < graph.position[call.block]
            is_branch = len(graph.successors[other]) > 1 and not (loop and other == loop.header)
            if is_between and is_branch and call.block in split_at(graph, other).region:
                yield other

    def _describe(self, label: str, calls: list[Instruction], is_certain: bool) -> Divergence:
        branch, (call, *others) = self._graph.terminator(label), calls
        path = self._uniformity.path_to(branch)
        name = self._body.synchronizations[call].name
        sites, depth = self._seen_from(branch, call)
        subject = f"the `{name}` in `{sites[depth - 1].function}`" if depth and sites[0].function else f"this `{name}`"
        source = source_name(path[0], self._launch.query(path[0]))
        condition = self._body.span(path[-2] if self._body.sites(path[-2]) and path[-2].block == label else branch)
        related = [
            *self._steps(path, source, condition),
            *(Related(site.span, f"the `{name}` is reached from here") for site in sites[1:depth][::-1]),
            *([Related(sites[0].span, f"the `{name}`")] if depth else []),
            *(Related(site.span, "in this call") for site in sites[depth + 1 :]),
            *(Related(self._body.span(other), "this call has the same fault") for other in others[:_MOST_OTHERS]),
        ]
        return Divergence(
            span=sites[depth].span,
            subject=subject,
            member=self._member,
            group=self._scope if self._program.is_opencl else "block",
            source=f"data that differs by {source}" if self._goes_through_data(path) else source,
            condition=condition,
            is_loop=any(label in loop.exiting_blocks and call.block in loop.blocks for loop in self._graph.loops),
            is_certain=is_certain,
            related=tuple(dict.fromkeys(related)),
        )

    def _goes_through_data(self, path: list[Instruction]) -> bool:
        return any(step.opcode == "load" and self._is_data(step) for step in path[1:])

    def _seen_from(self, branch: Instruction, call: Instruction) -> tuple[list[Site], int]:
        """The call's sites, and which of them stands in the same function as the branch."""
        sites = self._body.sites(call) or [Site("", self._body.span(call))]
        outer, of_branch = sites[::-1], self._body.sites(branch)[:0:-1]
        shared = 0
        while shared < min(len(outer) - 1, len(of_branch)) and outer[shared] == of_branch[shared]:
            shared += 1
        return sites, len(sites) - 1 - shared

    def _steps(self, path: list[Instruction], source: str, condition: Span) -> list[Related]:
        """One step for each line that the difference passes through."""
        first = self._body.span(path[0])
        steps: dict[tuple[str, int], Related] = {}
        for step in path[1:-1]:
            if sites := self._body.sites(step):
                span = sites[0].span
                steps.setdefault((span.path, span.line), Related(span, self._role(step)))
        for end in (first, condition):
            steps.pop((end.path, end.line), None)
        between = list(steps.values())
        if len(between) > _MOST_STEPS:
            between = between[: _MOST_STEPS // 2] + between[-_MOST_STEPS // 2 :]
        return [
            Related(first, f"{source} differs between {self._member}s"),
            *between,
            Related(condition, f"so {self._member}s take different ways here"),
        ]

    def _role(self, step: Instruction) -> str:
        if step.labels and step.opcode != "phi":
            return f"{self._member}s part here, so what is assigned on either way differs"
        if step.opcode == "load" and self._is_data(step):
            return f"each {self._member} loads from another address"
        return "the difference passes through here"
