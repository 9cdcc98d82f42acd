"""The value of a register in all lanes."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

Bits = Any
"""An `int` for all lanes, or an array of int64. Integers are sign-extended, except for a single bit."""
Mask = Any
"""An array of bool, with one for each lane."""

# Taints are plain ints, since each step joins them.
ARGUMENT = 1
"""The value depends on an argument or on data that we chose."""
COUNTER = 2
"""It changes in a loop whose number of turns we chose."""
GRID = 4
"""It depends on the group's id."""
OPAQUE = 8
"""Different hashes may belong to equal values."""
POLLED = 16
"""It comes from an atomic or volatile read."""
TIED = 32
"""A test whose outcome may be tied to facts that we do not know, as when it picks one lane."""
# These describe the conditions that an instruction stands under.
VARYING = 64
"""A chosen condition that can split the lanes."""
DIVERGED = 128
"""A chosen condition that did split them."""
LIMITED = 256
"""A chosen bound on a lane's own id, which real launches may keep lower."""
CHOSEN = ARGUMENT | COUNTER

_HALF, _ALL = 1 << 63, (1 << 64) - 1
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


class Space(Enum):
    GLOBAL = auto()
    SHARED = auto()
    PRIVATE = auto()
    CONSTANT = auto()
    """Its contents are known: a table with an initializer, or what the launch passes by value."""


@dataclass(eq=False, slots=True)
class Region:
    name: str
    """In the IR, with the sigil."""
    space: Space
    base: int
    size: int | None = None
    type: str = ""


@dataclass(eq=False, slots=True)
class Masking:
    """A mask or a remainder that bounds a value."""

    is_tested: bool = False


class Spread(NamedTuple):
    """`base + step * k`, for `k` from 0 up to `length`; for any integer `k` if that is None."""

    base: Bits
    step: int
    length: int | None
    is_free: bool
    """The input can make it any of them."""
    masking: Masking | None = None


@dataclass(eq=False, slots=True)
class Val:
    """Never changed once it is in a register."""

    bits: Bits
    """In a lane where it is unknown, a hash."""
    unknown: Mask | bool = False
    taint: int = 0
    region: Region | None = None
    """What a pointer points into."""
    spread: Spread | None = None
    undefined: Bits | None = None
    """For each lane: 0, or the number of the read that gave garbage."""


Operand = Any
"""A `Val`, or a tuple of them for the scalars of a vector or a struct. One unknown `Val` may stand for a tuple."""
INPUT = Spread(0, 1, None, True)
ANYWHERE = Spread(0, 1, None, False)


def salt_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def wrapped(bits: Bits) -> Bits:
    return ((bits + _HALF) & _ALL) - _HALF if type(bits) is int else bits


def stirred(bits: Bits, salt: int) -> Bits:
    mixed = wrapped((bits + salt) * _ODD)
    return mixed ^ (mixed >> 29)


def hashed(salt: int, first: Bits, second: Bits) -> Bits:
    return stirred(wrapped(first * _OTHER_ODD) + second, salt)


def hashed_unordered(salt: int, first: Bits, second: Bits) -> Bits:
    return hashed(salt, first ^ second, wrapped(first + second))


def either(first: Mask | bool, second: Mask | bool) -> Mask | bool:
    if first is True or second is False:
        return first
    return second if first is False or second is True else first | second


def simplified(mask: Mask) -> Mask | bool:
    count = np.count_nonzero(mask)
    return False if not count else True if count == mask.size else mask


def undefined_in(first: Val, second: Val) -> Bits | None:
    if first.undefined is None or second.undefined is None:
        return second.undefined if first.undefined is None else first.undefined
    return np.maximum(first.undefined, second.undefined)


def derived(salt: int, operands: Sequence[Operand]) -> Val:
    """The unknown result of a pure function."""
    result = Val(salt, True)
    for each in scalars(operands):
        bits = hashed(salt, result.bits, each.bits)
        result = Val(bits, True, result.taint | each.taint, undefined=undefined_in(result, each))
    return result


def scalars(operands: Sequence[Operand]) -> list[Val]:
    return [each for operand in operands for each in (operand if type(operand) is tuple else (operand,))]


def parts(value: Operand, count: int) -> tuple[Val, ...]:
    if type(value) is tuple and len(value) == count:
        return value
    whole = derived(0, value) if type(value) is tuple else value
    return tuple(Val(stirred(whole.bits, index), True, whole.taint) for index in range(count))


def tainted(value: Operand, taint: int) -> Operand:
    if type(value) is tuple:
        return tuple(tainted(each, taint) for each in value)
    if not taint & ~value.taint:
        return value
    return Val(value.bits, value.unknown, value.taint | taint, value.region, value.spread, value.undefined)


def blended(mask: Mask, chosen: Operand, other: Operand, lose: Callable[[Region], None]) -> Operand:
    """`chosen` in the lanes of the mask, else `other`.

    `lose` is called for each region that the result loses track of.
    """
    if chosen is other:
        return chosen
    if type(chosen) is tuple or type(other) is tuple:
        count = len(chosen if type(chosen) is tuple else other)
        pairs = zip(parts(chosen, count), parts(other, count), strict=True)
        return tuple(blended(mask, one, another, lose) for one, another in pairs)
    taint, region = chosen.taint | other.taint, chosen.region or other.region
    is_same = type(chosen.bits) is int and type(other.bits) is int and chosen.bits == other.bits
    bits = chosen.bits if is_same else np.where(mask, chosen.bits, other.bits)
    if chosen.region is not other.region and not (_is_null(chosen) or _is_null(other)):
        for each in filter(None, (chosen.region, other.region)):
            lose(each)
        return Val(bits, True, taint | OPAQUE)
    unknown = chosen.unknown
    if unknown is not other.unknown:
        unknown = simplified(np.where(mask, unknown, other.unknown))
    undefined = None
    if chosen.undefined is not None or other.undefined is not None:
        undefined = np.where(mask, *(0 if each.undefined is None else each.undefined for each in (chosen, other)))
    return Val(bits, unknown, taint, region, chosen.spread if chosen.spread is other.spread else None, undefined)


def one_of(condition: Bits, first: Operand, second: Operand, lose: Callable[[Region], None]) -> Operand:
    """The value that an unknown condition selects, given the condition's hash."""
    if first is second:
        return first
    if type(first) is tuple or type(second) is tuple:
        count = len(first if type(first) is tuple else second)
        pairs = zip(parts(first, count), parts(second, count), strict=True)
        return tuple(one_of(condition, one, other, lose) for one, other in pairs)
    bits, taint = hashed(1, hashed(2, first.bits, second.bits), condition), first.taint | second.taint
    if first.region is not second.region:
        for each in filter(None, (first.region, second.region)):
            lose(each)
        return Val(bits, True, taint | OPAQUE)
    same = first.bits == second.bits
    same = same if type(same) is bool else simplified(same)
    if same is True:
        return tainted(first, taint)
    if same is False:
        return Val(bits, True, taint, first.region)
    return Val(np.where(same, first.bits, bits), simplified(~same | first.unknown), taint, first.region)


def _is_null(value: Val) -> bool:
    return value.region is None and value.unknown is False and type(value.bits) is int and not value.bits


def in_lane(bits: Bits, lane: int) -> int:
    return bits if type(bits) is int else int(bits[lane])


def in_lanes(bits: Bits, lanes: Bits) -> Bits:
    return np.full(len(lanes), bits) if type(bits) is int else bits[lanes]


def is_known_in(value: Val, mask: Mask) -> bool:
    return value.unknown is False or (value.unknown is not True and not np.count_nonzero(value.unknown & mask))
