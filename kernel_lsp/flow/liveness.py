"""Which values are still needed after an instruction."""

from collections.abc import Collection, Iterator

from kernel_lsp.flow.graph import Graph, reached
from kernel_lsp.flow.memory import Memory
from kernel_lsp.frontends.llvm_ir.model import Instruction


def live_across(graph: Graph, value: Instruction, points: Collection[Instruction]) -> list[Instruction]:
    """Those of `points` that lie between the definition of an SSA value and a use of it."""
    index = graph.index
    last_use: dict[str, int] = {}
    for block, at in _uses(graph, value):
        last_use[block] = max(at, last_use.get(block, -1))
    if last_use.keys() <= {value.block}:
        live_out: set[str] = set()
    else:
        sources = (source for block in last_use if block != value.block for source in graph.predecessors[block])
        live_out = reached(sources, lambda block: () if block == value.block else graph.predecessors[block])
    return [
        point
        for point in points
        if (point.block in live_out or index[point] < last_use.get(point.block, -1))
        and (point.block != value.block or index[point] > index[value])
    ]


def _uses(graph: Graph, value: Instruction) -> Iterator[tuple[str, int]]:
    """A phi uses its operand at the end of the block that it comes from."""
    for user in graph.function.users.get(value.result or "", ()):
        if user not in graph.index:
            continue
        if user.opcode != "phi":
            yield user.block, graph.index[user]
            continue
        for operand, label in zip(user.operands, user.labels, strict=True):
            if operand.text == value.result and label in graph.blocks:
                yield label, graph.index[graph.terminator(label)]


def held_across(
    graph: Graph, memory: Memory, alloca: Instruction, points: Collection[Instruction]
) -> list[Instruction]:
    """Those of `points` that a write to an `alloca` may come before, and a read after."""
    return [
        point
        for point in points
        if any(graph.may_precede(write.instruction, point) for write in memory.writes.get(alloca, ()))
        and any(graph.may_precede(point, read.instruction) for read in memory.reads.get(alloca, ()))
    ]
