"""What a handler has to do: run the code between barriers for each work-item, and save what lives across them."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.workitem.body import Body
from kernel_lsp.areas.workitem.facts import Region, Saved
from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.graph import reached
from kernel_lsp.flow.liveness import held_across, live_across
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Location
from kernel_lsp.model.span import Span

_COMPARISONS = frozenset({"icmp", "fcmp"})


def barriers_of(body: Body) -> dict[Instruction, Span]:
    return {call: body.span(call) for call, found in body.synchronizations.items() if found.ends_region}


def regions_of(body: Body, barriers: dict[Instruction, Span]) -> tuple[Region, ...]:
    graph = body.view(Scope.GROUP).graph
    in_block: dict[str, list[Instruction]] = {}
    for barrier in barriers:
        in_block.setdefault(barrier.block, []).append(barrier)

    def ends_from(labels: list[str]) -> tuple[Span | None, ...]:
        blocks = reached(labels, lambda label: () if label in in_block else graph.successors[label])
        stops = (label for label in blocks if label in in_block or not graph.successors[label])
        ends = (in_block.get(label) for label in sorted(stops, key=graph.position.__getitem__))
        return tuple(dict.fromkeys(barriers[end[0]] if end else None for end in ends))

    regions = [Region(None, ends_from([graph.entry]))]
    for label, (*earlier, last) in in_block.items():
        regions += [
            Region(barriers[one], (barriers[following],))
            for one, following in zip(earlier, in_block[label][1:], strict=True)
        ]
        regions.append(Region(barriers[last], ends_from(graph.successors[label]) or (None,)))
    return tuple(regions)


def saved_by(body: Body, barriers: dict[Instruction, Span]) -> tuple[Saved, ...]:
    """A variable needs room for the most that it holds at any one barrier."""
    variables = {} if body.program.unit.language.is_llvm else body.debug_info.variables(body.graph.function)
    held: dict[tuple[str, Span], dict[Instruction, int]] = {}
    for value, size, crossed in _crossing(body, barriers):
        variable = variables.get(value.result or "")
        key = _declared(body, *body.debug_info.declaration(variable)) if variable else _unnamed(body, value)
        sizes = held.setdefault(key, {})
        for barrier in crossed:
            sizes[barrier] = sizes.get(barrier, 0) + size
    saved = (
        Saved(name, span, max(sizes.values()), tuple(dict.fromkeys(barriers[each] for each in sizes)))
        for (name, span), sizes in held.items()
    )
    return tuple(sorted(saved, key=lambda value: (-value.size, value.span.sort_key, value.name)))


def _crossing(body: Body, barriers: dict[Instruction, Span]) -> Iterator[tuple[Instruction, int, list[Instruction]]]:
    view = body.view(Scope.GROUP)
    uniformity = view.uniformity
    for value in view.graph.instructions:
        if value.opcode == "alloca":
            crossed, size = held_across(view.graph, view.memory, value, barriers), view.memory.size_of(value)
        elif value.result and uniformity.is_varying(value) and (crossed := live_across(view.graph, value, barriers)):
            size = 0 if _is_an_id(body, value) else _size_of(body, value)
        else:
            continue
        if crossed and size:
            yield value, size, crossed


def _is_an_id(body: Body, value: Instruction | None) -> bool:
    """The loop over the work-items has it at hand."""
    while value and value.opcode in CASTS:
        value = body.graph.function.definitions.get(value.operands[0].text)
    return value is not None and body.view(Scope.GROUP).launch.query(value) in (Query.LOCAL_ID, Query.GLOBAL_ID)


def _size_of(body: Body, value: Instruction) -> int:
    """`Instruction.type` is not always that of the result."""
    layout, name = body.layout, value.type
    if value.opcode in _COMPARISONS:
        name = re.sub(r"\w+(?=>$)", "i8", name) if name.startswith("<") else "i8"
    elif value.opcode == "getelementptr":
        name = "ptr"
    elif value.opcode == "select":
        name = value.operands[1].type
    elif value.opcode == "extractelement":
        name = layout.shape(name).element
    elif value.opcode == "shufflevector":
        name = re.sub(r"\w+(?=>$)", layout.shape(name).element, value.operands[2].type)
    return layout.shape(name).size


def _declared(body: Body, name: str, location: Location) -> tuple[str, Span]:
    source = body.program.unit.files.text(location.path)
    if found := re.search(rf"\b{re.escape(name)}\b", source.line(location.line)):
        return name, Span(source.path, location.line, found.start() + 1, location.line, found.end() + 1)
    return name, source.span_of_line(location.line)


def _unnamed(body: Body, value: Instruction) -> tuple[str, Span]:
    return value.result or "" if body.program.unit.language.is_llvm else "", body.span(value)
