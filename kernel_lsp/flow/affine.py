"""Affine expressions: what is known of an integer across the threads of a group.

An expression is a *shared part*, the same for all threads, plus multiples of *atoms*, which differ between them.
Knowing that the shared part is a multiple of the group's size is what shows `global_id / 64` or
`for (i = local_id; i < 256; i += 64)` to be uniform in a group of 64. A size that nothing fixes is a symbol.

These are integers without a width; `arithmetic` builds LLVM's operations from them. A result of None means that the
value varies in no known way.
"""

from itertools import permutations
from math import gcd, inf
from typing import NamedTuple

_LARGEST = 1 << 128
_MOST_TERMS = 8
_NONE: frozenset[str] = frozenset()


class Atom(NamedTuple):
    name: str
    low: float = -inf
    high: float = inf
    sizes: frozenset[str] = _NONE
    """If not empty, the atom is an id: at least 0, and less than the product of these sizes."""
    stride: frozenset[str] = _NONE
    """The sizes that it is a multiple of, while it is only the upper part of a linear id."""


Terms = frozenset[tuple[Atom, int]]
_NO_TERMS: Terms = frozenset()


class Affine(NamedTuple):
    """`residue + k * modulus * Π sizes + Σ factor * atom`, with one unknown `k` for all threads."""

    residue: int = 0
    modulus: int = 1
    terms: Terms = _NO_TERMS
    sizes: frozenset[str] = _NONE
    least: float = -inf
    """A lower bound of the shared part."""
    capacity: float = 0
    """Set only for the product of `sizes` itself, where `k` is 1: the most threads that a group can have."""

    @property
    def constant(self) -> int | None:
        return None if self.modulus or self.terms else self.residue

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = _bounds_of(self.terms)
        return self.least + low, inf if self.modulus else self.residue + high


UNIFORM = Affine()
NATURAL = Affine(least=0)


def _bounds_of(terms: Terms) -> tuple[float, float]:
    low: float = 0
    high: float = 0
    for atom, factor in terms:
        low += factor * (atom.low if factor > 0 else atom.high)
        high += factor * (atom.high if factor > 0 else atom.low)
    return low, high


def exactly(number: int) -> Affine:
    return Affine(number, 0, _NO_TERMS, _NONE, number) if abs(number) < _LARGEST else UNIFORM


def varying(name: str, low: float = -inf, high: float = inf, sizes: frozenset[str] = _NONE) -> Affine:
    if low == high:
        return exactly(int(low))
    return Affine(0, 0, frozenset({(Atom(name, low, high, sizes), 1)}), _NONE, 0)


def normalized(
    residue: int, modulus: int, terms: Terms = _NO_TERMS, sizes: frozenset[str] = _NONE, least: float = -inf
) -> Affine:
    if abs(residue) >= _LARGEST or modulus >= _LARGEST:
        return Affine(0, 1, terms)
    if not modulus:
        return Affine(residue, 0, terms, _NONE, residue)
    return Affine(residue if sizes else residue % modulus, modulus, terms, sizes, least if least < _LARGEST else 0)


def is_unwieldy(value: Affine) -> bool:
    return len(value.terms) > _MOST_TERMS or any(abs(factor) >= _LARGEST for _, factor in value.terms)


def _common_sizes(one: Affine, other: Affine) -> frozenset[str]:
    return one.sizes & other.sizes if one.modulus and other.modulus else one.sizes | other.sizes


def add(one: Affine, other: Affine) -> Affine:
    terms = one.terms or other.terms
    if one.terms and other.terms:
        factors = dict(one.terms)
        for atom, factor in other.terms:
            factors[atom] = factors.get(atom, 0) + factor
        terms = _with_linear_id(frozenset(term for term in factors.items() if term[1]))
    modulus = gcd(one.modulus, other.modulus)
    return normalized(one.residue + other.residue, modulus, terms, _common_sizes(one, other), one.least + other.least)


def _with_linear_id(terms: Terms) -> Terms:
    """`y * size_x` and `x` make one id, which is less than `size_x * size_y`."""
    for upper, lower in permutations([atom for atom, factor in terms if factor == 1 and atom.sizes], 2):
        if upper.stride == lower.sizes:
            merged = upper._replace(name=f"{upper.name} + {lower.name}", stride=lower.stride)
            return terms - {(upper, 1), (lower, 1)} | {(merged, 1)}
    return terms


def _times_size(value: Affine, size: Affine) -> Affine | None:
    """The product of a symbolic size with an id or a size along other axes."""
    if value.capacity and value.sizes.isdisjoint(size.sizes):
        return size._replace(sizes=value.sizes | size.sizes)
    if value.modulus or value.residue or len(value.terms) != 1:
        return None
    ((atom, factor),) = value.terms
    if factor != 1 or not atom.sizes or not atom.sizes.isdisjoint(size.sizes):
        return None
    name = f"({atom.name}) * {sorted(size.sizes)}"
    upper = Atom(name, 0, size.capacity - 1, atom.sizes | size.sizes, atom.stride | size.sizes)
    return value._replace(terms=frozenset({(upper, 1)}))


def scale(value: Affine, by: int) -> Affine:
    terms = frozenset((atom, factor * by) for atom, factor in value.terms if by)
    least = value.least * by if by > 0 else -inf
    return normalized(value.residue * by, abs(value.modulus * by), terms, value.sizes, least)


def subtract(one: Affine, other: Affine) -> Affine:
    return add(one, scale(other, -1))


def multiply(one: Affine, other: Affine) -> Affine | None:
    if other.constant is not None:
        return scale(one, other.constant)
    if one.constant is not None:
        return scale(other, one.constant)
    for value, size in ((one, other), (other, one)):
        if size.capacity and (product := _times_size(value, size)):
            return product
    if one.terms or other.terms:
        return None
    modulus = gcd(one.modulus * other.modulus, one.modulus * other.residue, other.modulus * one.residue)
    sizes = (_NONE if one.residue else one.sizes) | (_NONE if other.residue else other.sizes)
    least = one.least * other.least if min(one.least, other.least) >= 0 else -inf
    return normalized(one.residue * other.residue, modulus, _NO_TERMS, sizes, least)


def join(one: Affine, other: Affine) -> Affine | None:
    """The least upper bound: all threads have `one`, or all have `other`. The lower bound widens, so loops converge."""
    if one.terms != other.terms:
        return None
    if one == other:
        return one
    least = one.least if one.least == other.least else 0 if min(one.least, other.least) >= 0 else -inf
    sizes = _common_sizes(one, other) if one.residue == other.residue else _NONE
    return normalized(
        one.residue, gcd(one.modulus, other.modulus, one.residue - other.residue), one.terms, sizes, least
    )


def run_of(value: Affine, width: int) -> int | None:
    """The index of the aligned block of `width` numbers that holds all threads' values for `k` = 0, if one does."""
    low, high = _bounds_of(value.terms)
    if high - low >= width:
        return None
    first = int(value.residue + low) // width
    return first if first == int(value.residue + high) // width else None


def period_of(value: Affine) -> Affine | None:
    """The least multiple of a symbolic size whose aligned blocks hold all threads' values, as for the global id."""
    if len(value.terms) != 1:
        return None
    ((atom, factor),) = value.terms
    is_aligned = not value.modulus or (atom.sizes <= value.sizes and not value.modulus % factor)
    is_inside = min(factor, 0) <= value.residue < max(factor, 0)
    return Affine(0, abs(factor), _NO_TERMS, atom.sizes) if atom.sizes and is_aligned and is_inside else None


def floored(bound: float, by: int) -> float:
    return bound if abs(bound) == inf else bound // by


def quotient(value: Affine, by: int, name: str) -> Affine:
    """Rounded down, for a positive divisor. `name` names the new atom, if one is needed."""
    if by == 1:
        return value
    low, high = (floored(bound, by) for bound in value.bounds)
    if value.modulus % by:
        is_uniform = run_of(value, gcd(value.modulus, by)) is not None
        return Affine(least=low) if is_uniform else varying(name, low, high)
    whole, rest = divmod(value.residue, by)
    shared = normalized(whole, value.modulus // by, _NO_TERMS, value.sizes, floored(value.least, by))
    if not any(factor % by for _, factor in value.terms):
        return shared._replace(terms=frozenset((atom, factor // by) for atom, factor in value.terms))
    low, high = (floored(rest + bound, by) for bound in _bounds_of(value.terms))
    return add(shared, varying(name, low, high))


def remainder(value: Affine, by: int, name: str) -> Affine:
    """Never negative, for a positive divisor."""
    step = gcd(value.modulus, by)
    rest = normalized(value.residue, 0, frozenset(term for term in value.terms if term[1] % by))
    if (run := run_of(rest, step)) is None:
        return varying(name, 0, by - 1)
    residue = rest.residue - run * step
    return normalized(residue, 0 if step == by else step, rest.terms, _NONE, residue)


def keeps_sign(value: Affine) -> bool:
    """Either all threads have a negative number, or none has."""
    low, high = value.bounds
    if low >= 0 or high < 0 or not value.terms:
        return True
    return bool(value.modulus and run_of(value, value.modulus) is not None) or period_of(value) is not None
