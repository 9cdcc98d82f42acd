"""Whether a call's argument is certain to differ in each iteration of a loop around it. Reads unoptimized IR too."""

from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, Loop
from kernel_lsp.flow.launches import configuration_of
from kernel_lsp.flow.variables import Variables, bits_of
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function

_DEEPEST = 16
_WIDENING = frozenset({"sext", "zext", "sitofp", "uitofp", "fpext"})
_STEPS = frozenset({"add", "sub", "fadd", "fsub"})


class Counter(NamedTuple):
    name: str
    """Empty where the IR does not name it."""
    step: Instruction


class Counters:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._graph = Graph(function)
        self._variables = Variables(function)

    def feeding(self, call: Instruction, argument: Value, *, is_launch: bool = False) -> Counter | None:
        """The counter of a loop that makes this call in every iteration, with a value that follows from it."""
        block = ((is_launch and configuration_of(self._function, call)) or call).block
        loop = self._graph.loop_of.get(block)
        while loop and self._always_runs(block, loop):
            if counter := self._behind(argument, call, loop, 0):
                return counter
            block, loop = loop.header, loop.parent
        return None

    def _always_runs(self, block: str, loop: Loop) -> bool:
        return all(self._graph.dominates(block, latch) for latch in loop.latches)

    def _behind(self, value: Value, user: Instruction, loop: Loop, depth: int) -> Counter | None:
        """Only through operations that keep different values different."""
        made = self._function.definitions.get(value.text)
        if made is None or made.block not in loop.blocks or depth > _DEEPEST:
            return None
        if made.opcode == "phi":
            return self._of_phi(made, loop)
        if made.opcode == "load":
            store = self._variables.only_store(made)
            if store and store.block in loop.blocks and self._graph.dominates(store.block, user.block):
                return self._behind(store.operands[0], store, loop, depth + 1)
            return self._of_variable(made.operands[0].text, loop)
        if made.opcode in _WIDENING or (made.opcode == "trunc" and bits_of(made.type) >= 32):
            return self._behind(made.operands[0], made, loop, depth + 1)
        if made.opcode in (*_STEPS, "mul", "fmul", "shl"):
            for varying, other in (made.operands, made.operands[::-1]):
                keeps = self._is_fixed(other, loop) if made.opcode in _STEPS else self._variables.constant(other)
                if keeps and (counter := self._behind(varying, made, loop, depth + 1)):
                    return counter
        return None

    def _is_fixed(self, value: Value, loop: Loop) -> bool:
        made = self._function.definitions.get(value.text)
        if made is None or made.block not in loop.blocks:
            return True
        stores = self._variables.stores(made.operands[0].text) if made.opcode == "load" else None
        return stores is not None and not any(store.block in loop.blocks for store in stores)

    def _of_variable(self, address: str, loop: Loop) -> Counter | None:
        stores = self._variables.stores(address) or []
        inside = [store for store in stores if store.block in loop.blocks]
        if len(inside) != 1 or not self._always_runs(inside[0].block, loop):
            return None
        loads = {user.result for user in self._function.users[address] if user.opcode == "load"}
        earlier = [store.operands[0] for store in stores if store is not inside[0]]
        return self._counter(address, inside[0].operands[0], loads, earlier, loop)

    def _of_phi(self, phi: Instruction, loop: Loop) -> Counter | None:
        incoming = list(zip(phi.operands, phi.labels, strict=True))
        stepped = [value for value, label in incoming if label in loop.blocks]
        if phi.block != loop.header or len(stepped) != 1:
            return None
        earlier = [value for value, label in incoming if label not in loop.blocks]
        return self._counter(phi.result or "", stepped[0], {phi.result}, earlier, loop)

    def _counter(self, name: str, new: Value, old: set[str | None], firsts: list[Value], loop: Loop) -> Counter | None:
        step = self._function.definitions.get(new.text)
        if step is None or len(step.operands) != 2 or step.operands[0].text not in old:
            return None
        amount = self._variables.constant(step.operands[1])
        first = self._variables.constant(firsts[0]) if len(firsts) == 1 else None
        if step.opcode in _STEPS and amount:
            second = None if first is None else first + (amount if step.opcode.endswith("add") else -amount)
        elif (
            step.opcode in ("mul", "shl") and first and isinstance(amount, int) and (step.opcode == "mul") < amount < 64
        ):
            second = first * (amount if step.opcode == "mul" else 2**amount)
        else:
            return None
        if second is not None and any(self._ends_at(label, second, old, loop) for label in loop.exiting_blocks):
            return None
        written = name[1:].partition(".")[0]
        return Counter("" if written.isdigit() else written, step)

    def _ends_at(self, label: str, value: float, counter: set[str | None], loop: Loop) -> bool:
        """Whether a test against a constant leaves the loop when the counter has this value."""
        branch = self._graph.terminator(label)
        test = self._function.definitions.get(branch.operands[0].text) if branch.opcode == "br" else None
        if test is None or test.opcode not in ("icmp", "fcmp") or test.operands[0].text not in counter:
            return False
        if (bound := self._variables.constant(test.operands[1])) is None:
            return False
        outcomes = {"lt": value < bound, "le": value <= bound, "gt": value > bound, "ge": value >= bound}
        holds = {**outcomes, "eq": value == bound, "ne": value != bound}.get(test.words[-1][-2:])
        return holds is not None and branch.labels[not holds] not in loop.blocks
