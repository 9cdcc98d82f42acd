"""What is known of a number across the threads of a group: a part that they share, plus terms that differ.

Knowing that the shared part is a multiple of the group's size is what shows `global_id / 64` or
`for (i = local_id; i < 256; i += 64)` to be the same in a group of 64. Overflow is taken not to happen.
"""

from math import gcd
from typing import NamedTuple

_LARGEST = 1 << 128


class Atom(NamedTuple):
    """A number that differs between threads."""

    name: str
    bounds: tuple[int, int] | None = None


class Form(NamedTuple):
    """`residue + k * modulus + Σ factor * atom`, with one unknown `k` for all threads."""

    residue: int = 0
    modulus: int = 1
    terms: frozenset[tuple[Atom, int]] = frozenset()

    @property
    def constant(self) -> int | None:
        return None if self.modulus or self.terms else self.residue

    @property
    def bounds(self) -> tuple[int, int] | None:
        """For `k` = 0."""
        low = high = self.residue
        for atom, factor in self.terms:
            if atom.bounds is None:
                return None
            ends = [factor * end for end in atom.bounds]
            low, high = low + min(ends), high + max(ends)
        return low, high


UNIFORM = Form()
_MOST_TERMS = 8


def exactly(number: int) -> Form:
    return Form(number, 0) if abs(number) < _LARGEST else UNIFORM


def varying(name: str, bounds: tuple[int, int] | None = None) -> Form:
    if bounds and bounds[0] == bounds[1]:
        return exactly(bounds[0])
    return Form(0, 0, frozenset({(Atom(name, bounds), 1)}))


def _form(residue: int, modulus: int, terms: frozenset[tuple[Atom, int]] = frozenset()) -> Form:
    if max(abs(residue), modulus) >= _LARGEST:
        return Form(0, 1, terms)
    return Form(residue % modulus if modulus else residue, modulus, terms)


def add(one: Form, other: Form) -> Form:
    factors = dict(one.terms)
    for atom, factor in other.terms:
        factors[atom] = factors.get(atom, 0) + factor
    terms = frozenset(term for term in factors.items() if term[1])
    return _form(one.residue + other.residue, gcd(one.modulus, other.modulus), terms)


def scale(form: Form, by: int) -> Form:
    terms = frozenset((atom, factor * by) for atom, factor in form.terms if by)
    return _form(form.residue * by, abs(form.modulus * by), terms)


def join(one: Form, other: Form) -> Form | None:
    """What holds if all threads have the one, or all have the other. None, here and below: it just varies."""
    if one.terms != other.terms:
        return None
    return _form(one.residue, gcd(one.modulus, other.modulus, one.residue - other.residue), one.terms)


def calculate(opcode: str, left: Form, right: Form) -> Form | None:
    """The result of one of LLVM's binary operations."""
    result = _calculate(opcode, left, right)
    if result is None or len(result.terms) > _MOST_TERMS or any(abs(term[1]) >= _LARGEST for term in result.terms):
        return None if left.terms or right.terms else UNIFORM
    return result


def _calculate(opcode: str, left: Form, right: Form) -> Form | None:
    if opcode in ("add", "sub"):
        return add(left, scale(right, 1 if opcode == "add" else -1))
    if opcode in ("mul", "and") and left.constant is not None:
        left, right = right, left
    number = right.constant
    if number is None:
        if opcode != "mul" or left.terms or right.terms:
            return None
        modulus = gcd(left.modulus * right.modulus, left.modulus * right.residue, right.modulus * left.residue)
        return _form(left.residue * right.residue, modulus)
    if opcode in ("shl", "lshr", "ashr") and 0 <= number < 64:
        opcode, number = "mul" if opcode == "shl" else "udiv", 1 << number
    if opcode == "mul":
        return scale(left, number)
    if opcode in ("udiv", "sdiv") and number > 0:
        return _quotient(left, number)
    if opcode in ("urem", "srem") and number > 0:
        return _remainder(left, number)
    if opcode == "and" and number >= 0 and number & (number + 1) == 0:
        return _remainder(left, number + 1)
    if opcode == "and" and number != 0 and (quotient := _quotient(left, number & -number)):
        return Form(0, number & -number) if not quotient.terms else None
    return None


def _block(form: Form, width: int) -> int | None:
    """Which run of `width` numbers all threads lie in, for `k` = 0."""
    bounds = form.bounds
    return bounds[0] // width if bounds and bounds[0] // width == bounds[1] // width else None


def _quotient(form: Form, by: int) -> Form | None:
    step = gcd(form.modulus, by)
    if (block := _block(form, step)) is None:
        return None
    return _form(block, form.modulus // by) if step == by else UNIFORM


def _remainder(form: Form, by: int) -> Form | None:
    if form.modulus % by:
        return None
    terms = frozenset(term for term in form.terms if term[1] % by)
    rest = Form(form.residue, 0, terms)
    block = _block(rest, by)
    return None if block is None else rest._replace(residue=rest.residue - block * by)


def agree(predicate: str, left: Form, right: Form) -> bool:
    """Whether an `icmp` has the same result in all threads."""
    if not (left.terms or right.terms):
        return True
    if predicate[0] == "u" and any(not side.modulus and (side.bounds or (-1,))[0] < 0 for side in (left, right)):
        return False
    difference = add(left, scale(right, -1))
    if not difference.terms:
        return True
    if predicate in ("eq", "ne"):
        return _keeps_sign(difference) and _keeps_sign(add(difference, exactly(-1)))
    return _keeps_sign(add(difference, exactly(-1)) if predicate[1:] in ("le", "gt") else difference)


def _keeps_sign(form: Form) -> bool:
    """Either all threads have a negative number, or none has."""
    if form.modulus:
        return _block(form, form.modulus) is not None
    return form.bounds is not None and (form.bounds[0] < 0) == (form.bounds[1] < 0)
