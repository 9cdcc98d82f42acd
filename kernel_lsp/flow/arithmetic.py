"""LLVM's integer operations on affine expressions, with C's rules.

An expression denotes a value modulo 2^bits, so sums, products and truncation need no care. Division, right shifts,
extension and comparison first read it as a signed or an unsigned number, which is where it can wrap around.

That is exact for narrow types, for ids with bounds, and for a number that is known to fall below zero. An unknown value
of 32 bits or more, such as an argument or a global id, is assumed not to overflow.
"""

from math import gcd, inf

from kernel_lsp.flow import affine, integers
from kernel_lsp.flow.affine import UNIFORM, Affine, add, exactly, scale, subtract

_WIDE = 32


def read_as(value: Affine, bits: int, is_signed: bool, name: str) -> Affine:
    """The value as a signed or unsigned number of `bits` bits. `name` names the new atom, if one is needed."""
    count = 1 << bits
    first = -count // 2 if is_signed else 0
    low, high = value.bounds
    if first <= low and high < first + count:
        return value
    if high - low < inf:
        wrapped = integers.read_as(int(low), bits, is_signed)
        if wrapped + high - low < first + count:
            return add(value, exactly(wrapped - int(low)))
    elif bits >= _WIDE and (low >= first or low == -inf):
        return value
    elif value.modulus and affine.run_of(value, gcd(value.modulus, count // 2)) is not None:
        least = first - value._replace(least=0).bounds[0]
        return affine.normalized(value.residue, gcd(value.modulus, count), value.terms, least=least)
    return affine.varying(name, first, first + count - 1)


def calculate(opcode: str, left: Affine, right: Affine, bits: int, name: str) -> Affine | None:
    """The result of a binary operation."""
    if left.constant is not None and right.constant is not None:
        number = integers.operate(opcode, left.constant, right.constant, bits)
        return UNIFORM if number is None else exactly(number)
    result = _calculate(opcode, left, right, bits, name)
    if result is None or affine.is_unwieldy(result):
        return None if left.terms or right.terms else UNIFORM
    return result


def _calculate(opcode: str, left: Affine, right: Affine, bits: int, name: str) -> Affine | None:
    if opcode in ("add", "sub"):
        return add(left, right) if opcode == "add" else subtract(left, right)
    if opcode == "mul":
        return affine.multiply(left, right)
    if opcode in integers.DIVISIONS:
        is_signed = opcode in integers.SIGNED
        left, right = read_as(left, bits, is_signed, f"{name} left"), read_as(right, bits, is_signed, f"{name} right")
        return _divide(left, right, is_signed, opcode.endswith("rem"), name)
    if opcode not in integers.SHIFTS:
        left, right = (left, right) if left.constant is None else (right, left)
    if right.constant is None:
        return None
    number = integers.read_as(right.constant, bits, True)
    if opcode not in integers.SHIFTS:
        return _bitwise(opcode, left, number, name)
    if not 0 <= number < bits:
        return None
    if opcode == "shl":
        return scale(left, 1 << number)
    return affine.quotient(read_as(left, bits, opcode == "ashr", f"{name} left"), 1 << number, name)


def _divide(left: Affine, right: Affine, is_signed: bool, is_remainder: bool, name: str) -> Affine | None:
    """C rounds toward zero, so only a dividend with a known sign divides as `affine` does."""
    low, high = left.bounds
    by = right.constant
    if by and by < 0:
        result = _divide(left, exactly(-by), is_signed, is_remainder, name)
        return result if is_remainder or result is None else scale(result, -1)
    if is_signed and low < 0:
        if high <= 0:
            result = _divide(scale(left, -1), right, is_signed, is_remainder, name)
            return result and scale(result, -1)
        if not by:
            return None
        if -by < low and high < by:
            return left if is_remainder else exactly(0)
        if affine.remainder(left, by, name).constant != 0:
            return affine.varying(name, 1 - by, by - 1) if is_remainder and left.terms else None
    if by:
        return (affine.remainder if is_remainder else affine.quotient)(left, by, name)
    unknown = affine.NATURAL if is_remainder or not is_signed or right.least >= 0 else UNIFORM
    if not (left.terms or right.terms):
        return unknown
    period = affine.period_of(left)
    if not period or right.terms or right.residue or right.modulus % period.modulus or not period.sizes <= right.sizes:
        return None
    least = 0 if left.residue >= 0 else -inf
    return affine.normalized(left.residue, period.modulus, left.terms, period.sizes, least) if is_remainder else unknown


def _bitwise(opcode: str, value: Affine, mask: int, name: str) -> Affine | None:
    if opcode == "or":
        kept = _bitwise("and", value, ~mask, name)
        return kept and add(kept, exactly(mask))
    if opcode == "xor":
        shared = _bitwise("and", value, mask, name)
        if shared and shared.constant is not None:
            return add(value, exactly(mask - 2 * shared.constant))
        if mask < 0:
            return _bitwise("xor", subtract(exactly(-1), value), ~mask, name)
        # Only the bits below the mask's highest one change.
        return add(_cleared(value, 1 << mask.bit_length(), name), _low_bits(value, mask, f"{name} low"))
    if mask in (0, -1):
        return scale(value, -mask)
    lowest = mask & -mask
    if mask > 0:
        value = affine.remainder(value, 1 << mask.bit_length(), f"{name} low")
    kept = _cleared(value, lowest, name)
    # Adding its lowest bit to a mask with no gap leaves none of its bits.
    if not (mask + lowest) & mask:
        return kept
    if kept.constant is not None:
        return exactly(kept.constant & mask)
    if kept.terms:
        return affine.varying(name, 0, mask) if mask > 0 else None
    return Affine(0, lowest, least=0 if mask > 0 else -inf)


def _cleared(value: Affine, power: int, name: str) -> Affine:
    """Without the bits below a power of two."""
    return scale(affine.quotient(value, power, name), power)


def _low_bits(value: Affine, mask: int, name: str) -> Affine:
    return affine.varying(name, 0, (1 << mask.bit_length()) - 1) if value.terms else affine.NATURAL


def agree(predicate: str, left: Affine, right: Affine, bits: int) -> bool:
    """Whether an `icmp` has the same result in all threads."""
    if not (left.terms or right.terms):
        return True
    if predicate in ("eq", "ne"):
        difference = read_as(subtract(left, right), bits, True, "difference")
        step = gcd(difference.modulus, *(factor for _, factor in difference.terms))
        is_never_zero = step and difference.residue % step
        return bool(is_never_zero) or (affine.keeps_sign(difference) and affine.keeps_sign(scale(difference, -1)))
    is_signed = predicate[0] == "s"
    left, right = read_as(left, bits, is_signed, "left"), read_as(right, bits, is_signed, "right")
    return affine.keeps_sign(subtract(left, right) if predicate[1:] in ("lt", "ge") else subtract(right, left))
