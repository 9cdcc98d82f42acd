"""Tells a divergence in the source's terms: the barrier, the condition, and the way from an id to that condition."""

from typing import NamedTuple

from kernel_lsp.areas.workitem.body import Body, View
from kernel_lsp.areas.workitem.facts import Divergence
from kernel_lsp.areas.workitem.program import Site
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.model.finding import Related
from kernel_lsp.model.span import Span

_MOST_STEPS = 6
_MOST_OTHERS = 4


class Suspect(NamedTuple):
    branch: str
    """The label of a block that ends in a divergent branch."""
    is_certain: bool = True
    is_balanced: bool = False
    access: Instruction | None = None
    """Set if the threads that skip the barrier reach no other, but do reach this access to shared memory."""


def is_data(view: View, instruction: Instruction) -> bool:
    """Whether the instruction's result depends on the launch or on memory."""
    if instruction.opcode == "load" and not view.launch.query(instruction):
        return not view.memory.is_private(instruction.operands[0])
    return instruction.opcode in ("atomicrmw", "cmpxchg") or view.launch.is_data(instruction)


def name_of_barrier(body: Body, call: Instruction) -> str:
    library = body.library_call(call)
    if library and library.function and not body.is_of_a_group(call):
        return f"the barrier in `{library.function.partition('<')[0]}`"
    return f"this `{_spelling(body, call)}`"


def _spelling(body: Body, call: Instruction) -> str:
    return "sync" if body.is_of_a_group(call) else body.synchronizations[call].name


def explain(view: View, suspect: Suspect, calls: list[Instruction]) -> Divergence:
    body, graph, label = view.body, view.graph, suspect.branch
    branch, (call, *others) = graph.terminator(label), calls
    path = view.uniformity.path_to(branch)
    name = _spelling(body, call)
    sites, depth = _seen_from(body, branch, call)
    is_in_callee = depth and sites[0].function
    source = view.launch.name_of(path[0])
    condition = body.span(path[-2] if body.own_span(path[-2]) and path[-2].block == label else branch)
    other_spans = [span for span in dict.fromkeys(map(body.span, others[: _MOST_OTHERS * 4])) if span != sites[0].span]
    related = [
        *_steps(view, path, source, condition),
        *(Related(site.span, f"the `{name}` is reached from here") for site in sites[1:depth][::-1]),
        *([Related(sites[0].span, f"the `{name}`")] if depth else []),
        *(Related(site.span, "in this call") for site in sites[depth + 1 :]),
        *([Related(body.span(suspect.access), "the others go on to shared memory here")] if suspect.access else []),
        *(Related(span, "this call has the same fault") for span in other_spans[:_MOST_OTHERS]),
    ]
    goes_through_data = any(step.opcode == "load" and is_data(view, step) for step in path[1:])
    return Divergence(
        span=sites[depth].span,
        subject=f"the `{name}` in `{sites[depth - 1].function}`" if is_in_callee else name_of_barrier(body, call),
        member=body.program.member,
        group=view.scope if body.program.is_opencl else view.scope.in_cuda,
        source=f"data that differs by {source}" if goes_through_data else source,
        condition=condition,
        is_loop=any(call.block in loop.blocks and label in loop.exiting_blocks for loop in body.graph.loops),
        is_certain=suspect.is_certain,
        related=tuple(dict.fromkeys(related)),
        is_balanced=suspect.is_balanced,
        races=suspect.access is not None,
    )


def _seen_from(body: Body, branch: Instruction, call: Instruction) -> tuple[list[Site], int]:
    """The call's sites, and which of them stands in the same function as the branch."""
    sites = body.sites(call) or [Site("", body.span(call))]
    outer, of_branch = sites[::-1], body.sites(branch)[:0:-1]
    shared = 0
    while shared < min(len(outer) - 1, len(of_branch)) and outer[shared] == of_branch[shared]:
        shared += 1
    return sites, len(sites) - 1 - shared


def _steps(view: View, path: list[Instruction], source: str, condition: Span) -> list[Related]:
    """One step for each line that the difference passes through, of the first and the last few."""
    body, member = view.body, view.body.program.member
    first = body.span(path[0])
    told = {(first.path, first.line), (condition.path, condition.line)}

    def some(steps: list[Instruction]) -> list[Related]:
        found: list[Related] = []
        for step in steps:
            span = body.own_span(step)
            if span and (span.path, span.line) not in told:
                told.add((span.path, span.line))
                found.append(Related(span, _role(view, step)))
            if len(found) == _MOST_STEPS // 2:
                break
        return found

    return [
        Related(first, f"{source} differs between {member}s"),
        *some(path[1:-1]),
        *some(path[-2:0:-1])[::-1],
        Related(condition, f"so {member}s take different ways here"),
    ]


def _role(view: View, step: Instruction) -> str:
    member = view.body.program.member
    if step.labels and step.opcode != "phi":
        return f"{member}s part here, so what is assigned on either way differs"
    if step.opcode == "load" and is_data(view, step):
        return f"each {member} loads from another address"
    return "the difference passes through here"
