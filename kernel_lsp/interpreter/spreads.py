"""Value ranges for unknown data: the numbers that it can be after the operations that make an index of it."""

from math import gcd

import numpy as np

from kernel_lsp.interpreter.values import Masking, Spread, Val, wrapped

_LONGEST = 1 << 32


def after(opcode: str, left: Val, right: Val, width: int) -> Spread | None:
    if opcode in ("add", "mul", "and", "xor") and left.unknown is False and right.unknown is not False:
        left, right = right, left
    spread = left.spread if left.unknown is True or opcode in ("and", "urem", "srem") else None
    if right.unknown is not False:
        if opcode == "add" and spread and right.unknown is True and right.spread:
            return _sum(spread, right.spread)
        is_a_length = opcode == "sub" and _is_any(right.spread) and not np.any(left.bits == right.bits)
        return spread if (opcode == "xor" or is_a_length) and _is_any(spread) else None
    if opcode in ("add", "sub"):
        return spread and spread._replace(base=wrapped(spread.base + (right.bits if opcode == "add" else -right.bits)))
    number = right.bits
    if type(number) is not int or (opcode in ("shl", "lshr", "ashr") and not 0 <= number < width):
        return None
    if opcode == "mul" and spread and spread.length is None and number % 2 and abs(number) > 1 << 16:
        return spread  # A hash function.
    if number <= 0:
        return None
    if opcode in ("mul", "shl"):
        factor = number if opcode == "mul" else 1 << number
        if spread is None or spread.step * factor > _LONGEST:
            return None
        return spread._replace(base=wrapped(spread.base * factor), step=spread.step * factor)
    if opcode == "and":
        step = number & -number
        return _bounded(spread, step, number // step + 1, is_dense=not (number + step) & number)
    if opcode in ("urem", "srem"):
        return _bounded(spread, 1, number, is_dense=True)
    if opcode in ("lshr", "ashr", "udiv", "sdiv"):
        return _quotient(spread, number if opcode.endswith("div") else 1 << number, width, opcode in ("lshr", "udiv"))
    return None


def after_cast(opcode: str, spread: Spread | None, source: int, target: int) -> Spread | None:
    ends = limits(spread)
    if opcode == "trunc":
        half = 1 << target - 1
        return spread if _is_any(spread) or (target >= 32 and not ends) or _within(ends, -half, half) else None
    if source >= 32 or (ends and (source > 1 if opcode == "sext" else ends[0] >= 0)):
        return spread
    return Spread(0 if opcode == "zext" else -1 << source - 1, 1, 1 << source, _is_any(spread))


def limits(spread: Spread | None) -> tuple[int, int] | None:
    """The least and the greatest, where all lanes have the same."""
    if spread is None or spread.length is None or type(spread.base) is not int:
        return None
    return spread.base, spread.base + spread.step * (spread.length - 1)


def _within(ends: tuple[int, int] | None, start: int, stop: int) -> bool:
    return ends is not None and start <= ends[0] and ends[1] < stop


def _is_any(spread: Spread | None) -> bool:
    return spread is not None and spread.is_free and spread.length is None and spread.step == 1


def _sum(first: Spread, second: Spread) -> Spread:
    step, length = gcd(first.step, second.step), None
    if first.length is not None and second.length is not None:
        length = (first.step * (first.length - 1) + second.step * (second.length - 1)) // step + 1
    return Spread(wrapped(first.base + second.base), step, length, False)


def _bounded(source: Spread | None, step: int, length: int, *, is_dense: bool) -> Spread:
    if source and step == 1 and is_dense and _within(limits(source), 0, length):
        return source
    is_wide = source is not None and source.step % 2 == 1 and (source.step == 1 or not source.length)
    is_wide = is_wide and source is not None and (source.length or _LONGEST) >= step * length
    is_free = is_dense and is_wide and source is not None and source.is_free
    return Spread(0, step, length, is_free, Masking() if source is None or is_wide else None)


def _quotient(source: Spread | None, divisor: int, width: int, is_unsigned: bool) -> Spread | None:
    if source and (ends := limits(source)) and ends[0] >= 0:
        least, is_free = ends[0] // divisor, source.is_free and source.step == 1
        return Spread(least, 1, ends[1] // divisor - least + 1, is_free, source.masking)
    if is_unsigned and (1 << width) // divisor < 1 << 16:
        return Spread(0, 1, ((1 << width) - 1) // divisor + 1, _is_any(source))
    return source if _is_any(source) else None
