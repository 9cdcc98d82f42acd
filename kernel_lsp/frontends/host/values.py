"""The values of a host's expressions, and how they are joined and printed."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, Protocol


class Unknown(Enum):
    """The value is the hole that it leaves in a string."""

    INTEGER = "\x01"
    REAL = "\x02"
    ANY = "\x03"


Value = int | float | str | Unknown
HOLES = "".join(each.value for each in Unknown)
_LARGEST_NUMBER = 1 << 64
_LONGEST_TEXT = 1 << 20
_PERCENT = re.compile(r"%%|%(?:\((?P<key>\w+)\))?[-+#0-9.]*[hlzjtL]*(?P<letter>[a-zA-Z])")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?::[^{}]{0,8}?(?P<letter>[a-z])?)?\}")
_OF_LETTER = dict.fromkeys("diu", Unknown.INTEGER) | dict.fromkeys("feg", Unknown.REAL)
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Pair(NamedTuple):
    """A value under a name, as in `defines["N"] = 4`, `{"N", 4}` or `define("N", 4)`."""

    holder: str
    """The text of the map or the function."""
    value: Value


class Host(Protocol):
    def strings_with(self, word: str) -> Iterator[str]:
        """The whole of each string that a literal with `word` is part of. A choice (`?:`) gives one for each arm."""

    def paired_with(self, name: str) -> Iterator[Pair]: ...

    def literals(self) -> list[str]:
        """In the order of the text."""


def printed(value: Value) -> str:
    return value.value if isinstance(value, Unknown) else str(value)


def has_holes(text: str) -> bool:
    return any(hole in text for hole in HOLES)


def combined(sign: str, left: Value, right: Value) -> Value:
    """`+` and `<<` join strings."""
    if isinstance(left, str) or isinstance(right, str):
        text = printed(left) + printed(right)
        return text if sign in ("+", "<<") and len(text) < _LONGEST_TEXT else Unknown.ANY
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        if Unknown.ANY in (left, right):
            return printed(left) + printed(right) if sign == "<<" and left is Unknown.ANY else Unknown.ANY
        is_real = any(each is Unknown.REAL or isinstance(each, float) for each in (left, right))
        return Unknown.REAL if is_real else Unknown.INTEGER
    try:
        result = _ARITHMETIC[sign](left, min(right, 64) if sign == "<<" else right)
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return Unknown.ANY
    return +result if abs(result) < _LARGEST_NUMBER else Unknown.ANY


def converted(value: Value, kind: Unknown) -> Value:
    """As a cast or a declared type makes it."""
    if kind is Unknown.ANY:
        return value
    if isinstance(value, int | float) and abs(value) < _LARGEST_NUMBER:
        return int(value) if kind is Unknown.INTEGER else float(value)
    return kind


def formatted(template: str, arguments: Sequence[Value], named: Mapping[str, Value] = {}) -> str:
    """In the style of `printf`, or else in that of `std::format` and Python."""
    waiting = iter(arguments)
    known = {**{str(number): each for number, each in enumerate(arguments)}, **named}

    def filled(found: re.Match[str]) -> str:
        if found[0] in ("%%", "{{", "}}"):
            return found[0][0]
        value = known.get(found["key"], Unknown.ANY) if found["key"] else next(waiting, Unknown.ANY)
        return printed(converted(value, _OF_LETTER.get(found["letter"], Unknown.ANY)))

    return (_PERCENT if _PERCENT.search(template) else _BRACES).sub(filled, template)
