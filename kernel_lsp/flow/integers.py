"""LLVM's integer operations on known numbers. They are C's: division truncates, and results wrap around."""

import operator
from collections.abc import Callable


def _truncated(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "sdiv": _truncated,
    "urem": operator.mod,
    "srem": lambda dividend, divisor: dividend - divisor * _truncated(dividend, divisor),
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "ashr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
SHIFTS = frozenset({"shl", "lshr", "ashr"})
DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})
SIGNED = frozenset({"sdiv", "srem", "ashr"})
PREDICATES = frozenset({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})


def read_as(number: int, bits: int, is_signed: bool) -> int:
    """The value of the number's low bits."""
    half = 1 << (bits - 1) if is_signed else 0
    return (number + half) % (1 << bits) - half


def operate(opcode: str, left: int, right: int, bits: int) -> int | None:
    """Signed, as LLVM prints it. None for a division by zero and for a shift past the width."""
    left, right = read_as(left, bits, opcode in SIGNED), read_as(right, bits, opcode in SIGNED)
    if (opcode in DIVISIONS and not right) or (opcode in SHIFTS and not 0 <= right < bits):
        return None
    return read_as(OPERATIONS[opcode](left, right), bits, True)


def compare(predicate: str, left: int, right: int, bits: int) -> bool:
    is_signed = predicate[0] == "s"
    return bool(getattr(operator, predicate[-2:])(read_as(left, bits, is_signed), read_as(right, bits, is_signed)))
