"""What a value is made from: def-use chains, followed backward through phis and private memory."""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, reached
from kernel_lsp.flow.memory import Memory
from kernel_lsp.frontends.llvm_ir.model import Instruction


class Slice(NamedTuple):
    instructions: set[Instruction]
    parameters: set[str]
    """As `%name`."""


def slice_of(instruction: Instruction, graph: Graph, memory: Memory) -> Slice:
    """A phi depends on the branches that choose between its operands, except for those that repeat a loop."""
    definitions = graph.function.definitions

    def sources(user: Instruction) -> Iterator[Instruction]:
        made = (definitions.get(operand.text) for operand in user.operands)
        yield from (source for source in made if source and source in graph.index)
        yield from memory.writers_for(user)
        if user.opcode == "phi":
            yield from map(graph.terminator, _choosers(user.block, graph))

    instructions = reached([instruction], sources)
    used = {operand.text for user in instructions for operand in user.operands}
    return Slice(instructions, used & {parameter.text for parameter in graph.function.signature.parameters})


def _choosers(label: str, graph: Graph) -> list[str]:
    top = graph.immediate_dominators[label]
    earlier = [source for source in graph.predecessors[label] if not graph.dominates(label, source)]
    between = reached(earlier, lambda block: () if block == top else graph.predecessors[block])
    return [block for block in between if len(graph.successors[block]) > 1]
