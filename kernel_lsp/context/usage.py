"""What the code around an unknown name says about it: the role that it plays, and whether it is a typo."""

import os
import re
from collections import Counter
from enum import Enum, auto
from functools import cache, cached_property

from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.needs import errors_of, own_codes
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of, words_of
from kernel_lsp.frontends.clang.arguments import HEADERS
from kernel_lsp.model.spelling import distance
from kernel_lsp.model.text import decode, encode

_RESERVED = ("CLK_", "FLT_", "DBL_", "HALF_M", "CL_")
_KEYWORDS = "kernel global local constant private const void unsigned return float double short struct typedef"
_AS_A_TYPE = (
    rb"\bNAME[ \t]+[A-Za-z_]|(?:global|local|constant|const)\s+NAME\s*\*|typedef\s+NAME\b"
    rb"|(?:[=(,*/+-]|return)\s*\(\s*NAME\s*\)\s*[\w(]"
)
_AS_A_STATEMENT = (
    rb"(?:[;}]|(?<!=)(?<!=\s)\{|\belse|\b(?:if|for|while)\s*\((?:[^()]|\([^()]*\))*\))"
    rb"\s*NAME[ \t]*(?:;|[\r\n]\s*[\w{}])"
    # Some parameters, before one that is whole without them.
    rb"|[(,]\s*NAME\s+(?:const\s+)?(?:__)?(?:global|local|constant)\s+(?:const\s+)?(?!const)\w"
)
_AS_A_VARIABLE = (
    rb"(?:\b(?!(?:return|else|case|do|goto|sizeof)\b)[A-Za-z_]\w*\s+(?:\w+(?:\[\w+\])*(?:\s*=[^;(){}]+)?,[\w\s,]*\b)?"
    rb"|(?:const|global|local|constant)\s+\w+\s*\*\s*)"
    rb"NAME\s*[=;,\[)]"
)
_VENDOR = r"(?:qcom|img|arm|amd|intel|nv|xcl|altera)"
_VENDORS_PRAGMA = re.compile(rf"EXTENSION\s+cl_{_VENDOR}_".encode())
_VENDORS_NAME = re.compile(
    rf"(?P<function>_*{_VENDOR}_\w+)|(?P<constant>CLK?_\w+_{_VENDOR.upper()})"
    r"|(?:\w+_)?u?(?:char|short|int|long|half|float|double)(?:32|64)"
)


class Role(Enum):
    NUMBER = auto()
    TYPE = auto()
    """Or a qualifier."""
    FUNCTION = auto()
    STATEMENT = auto()
    """Or any other run of tokens that the code can do without."""


class Usage:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._code = b"\n".join(own_codes(unit).values())

    @cached_property
    def _bare(self) -> bytes:
        return DIRECTIVE.sub(b"", self._code)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter({decode(word): count for word, count in Counter(WORD.findall(self._code)).items()})

    def _occurs_as(self, pattern: bytes, name: str, code: bytes) -> bool:
        """Looks only around the name's first uses, since the patterns are slow."""
        word = re.escape(encode(name))
        uses = [found.start() for found in re.finditer(rb"%b\b(?<!\w%b)" % (word, word), code)][:40]
        compiled = re.compile(pattern.replace(b"NAME", word))
        return any(compiled.search(code, max(at - 160, 0), at + 160) for at in uses)

    def role_of(self, name: str) -> Role:
        if self._occurs_as(_AS_A_STATEMENT, name, self._bare):
            return Role.STATEMENT
        messages = {error.message for error in errors_of(self._unit)}
        if f"unknown type name '{name}'" in messages or self._occurs_as(_AS_A_TYPE, name, self._bare):
            return Role.TYPE
        if self._occurs_as(rb"\bNAME\s*\(", name, self._code):
            return Role.FUNCTION
        if self._occurs_as(rb"\bNAME[ \t]*\*[ \t]*\)|sizeof\s*\(\s*NAME\s*\)", name, self._code):
            return Role.TYPE
        return Role.NUMBER if any(f"'{name}'" in each for each in messages) else Role.STATEMENT

    def is_a_variable(self, name: str) -> bool:
        """Whether the name is declared as a variable, and so is only out of scope or of an unknown type."""
        return self._occurs_as(_AS_A_VARIABLE, name, self._bare)

    def is_vendor_name(self, name: str) -> bool:
        """A built-in or a type of an extension that we do not know."""
        if not (found := _VENDORS_NAME.fullmatch(name)):
            return False
        if found["function"]:
            return self.role_of(name) is Role.FUNCTION and not self.is_a_typo(name, [name])
        return bool(found["constant"] or _VENDORS_PRAGMA.search(self._code))

    def is_a_typo(self, name: str, unknown: list[str]) -> bool:
        """Whether the name is rare and close to a known one. `TILE_M` beside `TILE_N`, or `n` beside `N`, is not."""
        if name.startswith(_RESERVED):
            return True
        if len(name) < 4 or self.counts[name] > 2:
            return False
        most, letters = 1 if len(name) < 10 else 2, set(name)
        for other in (self.counts.keys() - unknown) | _standard_names():
            if other.isupper() != name.isupper() or (name[-2] == "_" and name[:-2] == other.removesuffix(other[-2:])):
                continue
            if other.startswith(name) and not name.isupper():
                return True
            is_close = abs(len(other) - len(name)) <= most and len(letters ^ set(other)) <= 2 * most
            if is_close and distance(name, other) <= most:
                return True
        return False


@stage
def usage_in(unit: Unit) -> Usage:
    return Usage(unit)


@cache
def _standard_names() -> frozenset[str]:
    folder = os.path.join(HEADERS, "opencl")
    names = set(_KEYWORDS.split())
    for name in os.listdir(folder):
        with open(os.path.join(folder, name), "rb") as file:
            names |= words_of(code_of(file.read()))
    return frozenset(names)
