"""Compares a call with the standard's signatures, and finds the names and overloads that come nearest."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from kernel_lsp.areas.builtin.catalogue import INTEGERS, REALS, Overload, builtins, overloads_of
from kernel_lsp.areas.builtin.mangling import bare
from kernel_lsp.model.spelling import distance

_MOST_SUGGESTIONS = 3
_NUMBER = re.compile(rf"({'|'.join(REALS + INTEGERS)})(\d*)( \*)?")
_IR_TYPES = {"char": "i8", "short": "i16", "int": "i32", "long": "i64"}


def standard_overload(name: str, parameters: Sequence[str]) -> Overload | None:
    return next((each for each in overloads_of(name) if _cost(parameters, each.parameters) == 0), None)


def nearest_overloads(name: str, given: Sequence[str], candidates: Iterable[Sequence[str]] | None = None) -> str:
    """A list for a message, out of `candidates` or else the standard's."""
    if candidates is None:
        if builtins()[name].is_sketch:
            return ", ".join(f"`{signature.spelled(name)}`" for signature in builtins()[name].signatures)
        candidates = (overload.parameters for overload in overloads_of(name))
    ranked = sorted(dict.fromkeys(map(tuple, candidates)), key=lambda parameters: _cost(given, parameters))
    return ", ".join(f"`{name}({', '.join(parameters)})`" for parameters in ranked[:_MOST_SUGGESTIONS])


def _cost(given: Sequence[str], wanted: Sequence[str]) -> int:
    return sum(_gap(bare(one), bare(other)) for one, other in zip_longest(given, wanted, fillvalue=""))


def _gap(given: str, wanted: str) -> int:
    if given == wanted or (wanted == "size_t" and given in ("uint", "ulong")):
        return 0
    one, other = _NUMBER.fullmatch(given), _NUMBER.fullmatch(wanted.replace("size_t", "ulong"))
    if not (one and other):
        return 8 if given and wanted else 20
    element = 0 if one[1] == other[1] else 2 + ((one[1] in REALS) != (other[1] in REALS))
    is_common = other[1] in ("float", "int", "uint")
    steps = abs(int(one[2] or 1).bit_length() - int(other[2] or 1).bit_length())
    return element + (element > 0 and not is_common) + (4 + steps) * (one[2] != other[2]) + 8 * (one[3] != other[3])


def nearest_name(name: str, most_edits: int) -> str | None:
    near = (known for known in builtins() if abs(len(known) - len(name)) <= most_edits)
    letters = set(name)
    scored = [(distance(name, known), known) for known in near if len(letters ^ set(known)) <= 2 * most_edits]
    edits, known = min(scored, default=(most_edits + 1, ""))
    return known if edits <= most_edits else None


def ir_type(name: str) -> str | None:
    """How SPIR passes a scalar or a vector; None for any other type."""
    number = _NUMBER.fullmatch(name)
    if number is None or number[3]:
        return "void" if name == "void" else None
    element = _IR_TYPES.get(number[1].lstrip("u"), number[1])
    return f"<{number[2]} x {element}>" if number[2] else element
