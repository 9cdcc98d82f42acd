"""Which instructions touch the memory that a block shares: address space 3, for NVIDIA's and AMD's GPUs."""

import re

from kernel_lsp.flow.graph import Graph, reached
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Value, Variable
from kernel_lsp.frontends.llvm_ir.module import Module

_SHARED = "addrspace(3)"
_IN_SHARED = re.compile(r"= [^\[{<%\n]*?addrspace\(3\) (?:externally_initialized )?global")
_DERIVES = CASTS | {"getelementptr", "phi", "select", "freeze"}
_ACCESSES = frozenset({"load", "store", "atomicrmw", "cmpxchg", "call"})


def shared_accesses(module: Module, graph: Graph) -> set[Instruction]:
    """A call that is given such a pointer counts. A pointer that was itself stored in memory is lost from sight."""
    if _SHARED not in module.text:
        return set()
    users = graph.function.users
    direct = [each for each in graph.instructions if any(map(_is_shared, each.operands))]
    touching = reached(direct, lambda each: users.get(each.result or "", ()) if each.opcode in _DERIVES else ())
    return {each for each in touching if each.opcode in _ACCESSES and each in graph.index}


def is_shared_variable(module: Module, variable: Variable) -> bool:
    return _IN_SHARED.search(module.text, variable.start, variable.end) is not None


def _is_shared(value: Value) -> bool:
    return _SHARED in value.type or any(map(_is_shared, value.elements))
