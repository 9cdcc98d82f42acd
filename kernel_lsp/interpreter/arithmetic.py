"""LLVM's operations on the values of all lanes. Those on floating-point numbers give unknown values."""

import operator
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from kernel_lsp.flow import integers
from kernel_lsp.interpreter import spreads
from kernel_lsp.interpreter.values import (
    COUNTER,
    GRID,
    OPAQUE,
    Bits,
    Val,
    either,
    hashed,
    hashed_unordered,
    salt_of,
    simplified,
    stirred,
    undefined_in,
    wrapped,
)

Binary = Callable[[Val, Val], Val]
_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "min", "max", "eq", "ne"})
# These are most of a kernel's steps. Hashes are as good as random, so plain arithmetic on them mixes well enough.
_FLOAT_HASHES: dict[str, Callable[[Bits, Bits], Bits]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": lambda left, right: (left | 1) * (right | 1),
}
_BOUNDING = frozenset({"and", "urem", "srem"})


def signed(bits: Bits, width: int) -> Bits:
    if width == 1:
        return bits & 1
    if type(bits) is int:
        half = 1 << width - 1
        return bits if -half <= bits < half else (bits + half) % (half + half) - half
    return bits if width >= 64 else bits << 64 - width >> 64 - width


def unsigned(bits: Bits, width: int) -> Bits:
    """An array of 64-bit numbers stays as it is."""
    return bits & (1 << width) - 1 if width < 64 else bits


def _computation(opcode: str, width: int) -> Callable[[Bits, Bits], Bits]:
    """What LLVM leaves undefined gives some number: it is mostly computed for lanes that are switched off."""
    plain: Callable[[Bits, Bits], Bits] = integers.OPERATIONS[opcode]
    if opcode in ("and", "or", "xor"):
        return plain
    if opcode in ("add", "sub", "mul"):
        return lambda left, right: signed(plain(left, right), width)

    def compute(left: Bits, right: Bits) -> Bits:
        if type(left) is int and type(right) is int:
            return signed(integers.operate(opcode, left, right, width) or 0, width)
        if opcode in integers.SHIFTS:
            if opcode == "lshr" and width == 64:
                return (np.asarray(left).view(np.uint64) >> np.asarray(right & 63).view(np.uint64)).view(np.int64)
            return signed(plain(unsigned(left, width) if opcode == "lshr" else left, right & 63), width)
        right = right + (right == 0)
        if opcode in integers.SIGNED:
            remainder = np.fmod(left, right)
            return remainder if opcode == "srem" else (left - remainder) // right
        if width == 64:
            return plain(np.asarray(left).view(np.uint64), np.asarray(right).view(np.uint64)).view(np.int64)
        return signed(plain(unsigned(left, width), unsigned(right, width)), width)

    return compute


@cache
def binary(opcode: str, width: int) -> Binary:
    """`width` is 0 for what is no integer."""
    if opcode not in integers.OPERATIONS or not 0 < width <= 64:
        return uncomputed(opcode)
    compute, general = _computation(opcode, width), partly_known(opcode, _computation(opcode, width))
    is_bounding, is_division = opcode in _BOUNDING, opcode in integers.DIVISIONS
    absorbing = 0 if opcode in ("and", "mul") else 1 if opcode == "or" and width == 1 else None

    def operate(left: Val, right: Val) -> Val:
        if left.unknown is False and right.unknown is False:
            result = Val(compute(left.bits, right.bits), False, left.taint | right.taint)
            if is_division and type(right.bits) is int and not right.bits:
                return Val(stirred(left.bits, 0), True, result.taint | OPAQUE)
            if is_bounding and (left.spread or (left.taint & GRID and type(left.bits) is not int)):
                result.spread = spreads.after(opcode, left, right, width)
        else:
            result = general(left, right)
            if result.unknown is True:
                result.spread = spreads.after(opcode, left, right, width)
            if absorbing is not None:
                _absorb(result, left if left.unknown is False else right, absorbing)
        if is_bounding and type(right.bits) is int and 0 < right.bits < 8:
            result.taint &= ~COUNTER | right.taint  # As for the page of a double buffer.
        if left.region is not right.region:
            result.region = left.region or right.region
        return result

    return operate


def _absorb(result: Val, operand: Val, absorbing: int) -> None:
    if operand.unknown is not False:
        return
    fixed = operand.bits == absorbing
    fixed = fixed if type(fixed) is bool else simplified(fixed)
    if fixed is True:
        result.bits, result.unknown, result.spread, result.undefined = absorbing, False, None, None
    elif fixed is not False:
        result.bits, result.unknown = np.where(fixed, absorbing, result.bits), simplified(~fixed & result.unknown)
        result.spread = None
        result.undefined = None if result.undefined is None else result.undefined * ~fixed


def partly_known(name: str, compute: Callable[[Bits, Bits], Bits]) -> Binary:
    """Computes in the lanes where both operands are known."""
    unknown_result = uncomputed(name)

    def operate(left: Val, right: Val) -> Val:
        unknown = either(left.unknown, right.unknown)
        if unknown is False:
            return Val(compute(left.bits, right.bits), False, left.taint | right.taint)
        result = unknown_result(left, right)
        if unknown is not True:
            result.bits, result.unknown = np.where(unknown, result.bits, compute(left.bits, right.bits)), unknown
        return result

    return operate


@cache
def uncomputed(name: str) -> Binary:
    mix = _FLOAT_HASHES.get(name) or partial(hashed_unordered if name in _COMMUTATIVE else hashed, salt_of(name))
    return lambda left, right: Val(
        wrapped(mix(left.bits, right.bits)), True, left.taint | right.taint, None, None, undefined_in(left, right)
    )


@cache
def comparison(predicate: str) -> Callable[[Bits, Bits], Bits]:
    """Sign extension keeps the unsigned order, so the width does not matter."""
    test, flip = getattr(operator, predicate[-2:]), -1 << 63 if predicate[0] == "u" else 0

    def compare(left: Bits, right: Bits) -> Bits:
        outcome = test(left ^ flip, right ^ flip) if flip else test(left, right)
        return int(outcome) if type(outcome) is bool else outcome.astype(np.int64)

    return compare


@cache
def extreme(name: str, is_signed: bool) -> Binary:
    """`min` or `max`."""
    is_first = comparison(("s" if is_signed else "u") + ("lt" if name == "min" else "gt"))

    def compute(left: Bits, right: Bits) -> Bits:
        first = is_first(left, right)
        return (left if first else right) if type(first) is int else np.where(first, left, right)

    return partly_known(name, compute)


def unary(name: str, compute: Callable[[Bits], Bits]) -> Callable[[Val], Val]:
    operate = partly_known(name, lambda bits, _: compute(bits))
    return lambda value: operate(value, value)


@cache
def resize(opcode: str, source: int, target: int) -> Callable[[Val], Val]:
    """`trunc`, `zext` or `sext`. An unknown value keeps its hash as it widens."""

    def cast(value: Val) -> Val:
        if opcode == "trunc":
            bits = signed(value.bits, target)
        else:
            bits = unsigned(value.bits, source) if opcode == "zext" else -value.bits if source == 1 else value.bits
        if value.unknown is False:
            return Val(bits, False, value.taint, None, value.spread)
        hashes = stirred(value.bits, target) if opcode == "trunc" else value.bits
        if value.unknown is not True:
            return Val(np.where(value.unknown, hashes, bits), value.unknown, value.taint, undefined=value.undefined)
        spread = spreads.after_cast(opcode, value.spread, source, target)
        return Val(hashes, True, value.taint, None, spread, value.undefined)

    return cast
