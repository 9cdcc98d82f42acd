"""Spares the rules most of a large bytecode file.

Objects for all its attributes and operations would take seconds to make. So each rule has a sifter, which looks at
columns of numbers and keeps all that the rule might object to. The rules then judge what was kept, as they judge any
file. A sifter may keep too much, and must never keep too little.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.areas.rule import Rule

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.sieve.sieve import Sieve

Sifter = Callable[["Sieve"], None]
SIFTERS: dict[str, Sifter] = {}
"""By the code of their rule."""


def sifter(rule: Rule[Facts]) -> Callable[[Sifter], Sifter]:
    return lambda sift: SIFTERS.setdefault(rule.code, sift)
