"""The names and numbers of SPIR-V's instructions and enumerants, and the operands that each takes."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

VENDOR_NUMBERS = range(4096, 8192)
"""Where extensions put their opcodes and enumerants. An unknown number here may just be newer than our table."""


class Parameter(NamedTuple):
    kinds: tuple[str, ...]
    """One kind, or two for a pair. Literals and ids are in lower case; any other kind names a vocabulary."""
    repeat: str = ""
    """`?`, `*` or nothing."""
    label: str = ""


class Entry(NamedTuple):
    number: int
    name: str
    """Empty for a number that assembly has no word for."""
    parameters: tuple[Parameter, ...]


@dataclass
class Vocabulary:
    is_mask: bool = False
    by_number: dict[int, Entry] = field(default_factory=dict)
    by_name: dict[str, Entry] = field(default_factory=dict)

    def entries(self, value: int) -> list[Entry] | None:
        """The enumerant, or each bit of a mask from the lowest. None if one is unknown."""
        numbers = [1 << bit for bit in range(32) if value >> bit & 1] if self.is_mask and value else [value]
        found = [self.by_number[number] for number in numbers if number in self.by_number]
        return found if len(found) == len(numbers) else None

    def spell(self, value: int) -> str | None:
        return "|".join(entry.name for entry in self.entries(value) or ()) or None


@cache
def vocabularies() -> dict[str, Vocabulary]:
    """By operand kind. `Op` has the instructions, and an extended instruction set goes by its own name."""
    found: dict[str, Vocabulary] = {}
    current = Vocabulary()
    with open(os.path.join(os.path.dirname(__file__), "grammar.txt"), encoding="utf-8") as table:
        for line in table:
            first, *rest = line.strip("[]\n").split()
            if line[0] == "[":
                current = found[first] = Vocabulary(is_mask=bool(rest))
            elif line[0] != "#":
                names = [] if rest[0] == "-" else rest[0].split("/")
                entry = Entry(int(first), names[0] if names else "", tuple(map(_parameter, rest[1:])))
                current.by_number.setdefault(entry.number, entry)
                current.by_name.update(dict.fromkeys(names, entry))
    return found


@cache
def _parameter(word: str) -> Parameter:
    spelled, _, label = word.partition("=")
    kinds = spelled.rstrip("?*")
    return Parameter(tuple(kinds.split("+")), spelled[len(kinds) :], label.replace("_", " "))
