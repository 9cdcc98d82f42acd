"""Local variables in unoptimized IR, read without running any pass."""

import re
import struct

from kernel_lsp.flow import integers
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function

_DEEPEST = 32


def is_marker(instruction: Instruction) -> bool:
    return (instruction.callee_name or "").startswith(("llvm.lifetime.", "llvm.dbg."))


class Variables:
    def __init__(self, function: Function) -> None:
        self.function = function
        self._stores: dict[str, list[Instruction] | None] = {}
        self._constants: dict[str, int | float | None] = {}

    def stores(self, address: str) -> list[Instruction] | None:
        """All that write a variable; None if this is no variable, or its address is handed out."""
        if address not in self._stores:
            made = self.function.definitions.get(address)
            users = [user for user in self.function.users.get(address, ()) if not is_marker(user)]
            stores = [user for user in users if user.opcode == "store" and user.operands[0].text != address]
            accesses = stores + [user for user in users if user.opcode == "load"]
            is_plain = made is not None and made.opcode == "alloca" and len(accesses) == len(users)
            is_plain = is_plain and all(made and each.type == made.type for each in accesses)
            is_plain = is_plain and not any("volatile" in each.words for each in accesses)
            self._stores[address] = stores if is_plain else None
        return self._stores[address]

    def only_store(self, load: Instruction) -> Instruction | None:
        stores = self.stores(load.operands[0].text) if load.opcode == "load" else None
        return stores[0] if stores and len(stores) == 1 else None

    def constant(self, value: Value, depth: int = 0) -> int | float | None:
        """Through variables that are set once, conversions and integer arithmetic. Integers are signed."""
        made = self.function.definitions.get(value.text)
        if made is None:
            return number_in(value.type, value.text)
        if value.text not in self._constants:
            self._constants[value.text] = self._computed(made, depth + 1) if depth < _DEEPEST else None
        return self._constants[value.text]

    def _computed(self, made: Instruction, depth: int) -> int | float | None:
        if made.opcode == "load":
            store = self.only_store(made)
            return self.constant(store.operands[0], depth) if store else None
        if made.opcode in ("call", "invoke", "phi") or not made.operands:
            return None
        first, *rest = (self.constant(operand, depth) for operand in made.operands)
        if isinstance(first, float):
            return first if made.opcode in ("fpext", "fptrunc") else None
        if first is None:
            return None
        if made.opcode in ("sext", "trunc"):
            return wrapped(first, made.type)
        if made.opcode in ("zext", "uitofp", "sitofp"):
            number = first if made.opcode == "sitofp" else first % (1 << bits_of(made.operands[0].type))
            return number if made.opcode == "zext" else float(number)
        if len(rest) != 1 or not isinstance(second := rest[0], int):
            return None
        if made.opcode not in integers.OPERATIONS or not bits_of(made.type):
            return None
        result = integers.operate(made.opcode, first, second, bits_of(made.type))
        return None if result is None else wrapped(result, made.type)


def bits_of(ir_type: str) -> int:
    """0 for what is no integer."""
    return int(ir_type[1:]) if re.fullmatch(r"i\d{1,4}", ir_type) else 0


def wrapped(number: int, ir_type: str) -> int:
    """As LLVM prints it: signed, except for a single bit."""
    bits = bits_of(ir_type)
    return integers.read_as(number, bits, bits > 1)


def number_in(ir_type: str, literal: str) -> int | float | None:
    """An integer, `float` or `double` as LLVM prints it."""
    if bits_of(ir_type):
        return Value(ir_type, literal, 0, 0).integer
    if ir_type not in ("float", "double"):
        return None
    if re.fullmatch(r"0x[0-9A-Fa-f]{1,16}", literal):
        return float(struct.unpack(">d", int(literal, 16).to_bytes(8))[0])
    return float(literal) if re.fullmatch(r"-?\d+\.\d*(e[-+]?\d+)?", literal) else None
