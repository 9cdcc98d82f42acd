"""Atomic operations that are only loads: `atomic_add(count, 0)`, where the kernel never changes `count`."""

import re

from kernel_lsp.flow.graph import Graph
from kernel_lsp.frontends.llvm_ir.model import Instruction

_NEUTRAL_CALL = re.compile(r"_Z\d+atom(?:ic)?_(?:add|sub|or|xor)P")
_NEUTRAL_WORDS = frozenset({"add", "sub", "or", "xor"})
_DERIVES = frozenset({"getelementptr", "bitcast", "addrspacecast"})


def mere_loads(graph: Graph) -> set[Instruction]:
    """One in a loop is left out, since it waits for somebody else's write."""
    found: set[Instruction] = set()
    if not any(map(_adds_nothing, graph.instructions)):
        return found
    for parameter in graph.function.signature.parameters:
        pointers, uses = [parameter.text], []
        for pointer in pointers:
            for user in graph.function.users.get(pointer, ()):
                if user.opcode in _DERIVES and user.result and user.result not in pointers:
                    pointers.append(user.result)
                elif user.opcode != "load":
                    uses.append(user)
        if all(map(_adds_nothing, uses)):
            found.update(each for each in uses if not graph.loop_of.get(each.block))
    return found


def _adds_nothing(instruction: Instruction) -> bool:
    if instruction.opcode == "atomicrmw":
        is_neutral = not _NEUTRAL_WORDS.isdisjoint(instruction.words)
    else:
        is_neutral = bool(_NEUTRAL_CALL.match(instruction.callee_name or ""))
    return is_neutral and len(instruction.operands) > 1 and instruction.operands[1].integer == 0
