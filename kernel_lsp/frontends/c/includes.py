"""The files that a text asks the preprocessor for, whatever the conditions around that."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import DIRECTIVE, uncommented
from kernel_lsp.model.text import decode

_NAME = rb'"([^"\r\n\0]+)"|<([^>\r\n\0]+)>'
_OPERAND = re.compile(rb"[\s\\]*(?:%b)?" % _NAME)
_TEST = re.compile(rb"(?<!\w)__has_(?:include(_next)?|embed)\s*\(")
_DEFINES_A_TEST = re.compile(rb"\s*__has_(?:include|embed)")
_REST_OF_LINE = re.compile(rb"(?:/\*.*?\*/|\\\r?\n|[^\r\n])*+", re.DOTALL)
_MAY_LEAD_TO_A_KEYWORD = (b"#", b"__has_", b"*/", b"\\")


class Use(Enum):
    INCLUDE = auto()
    """`#include`, `#include_next` or `#import`."""
    EMBED = auto()
    TEST = auto()
    """`__has_include` or `__has_embed`."""


_USE_OF = {b"include": Use.INCLUDE, b"include_next": Use.INCLUDE, b"import": Use.INCLUDE, b"embed": Use.EMBED}


class Lookup(NamedTuple):
    name: str
    """Empty if it is computed, as in `#include CONFIG`."""
    is_quoted: bool
    start: int
    end: int
    use: Use = Use.INCLUDE
    is_next: bool = False
    """The search goes on after the folder that the text itself was found in."""


def lookups_of(data: bytes) -> tuple[Lookup, ...]:
    """Only the text up to the last of them is lexed, so an edit further down costs next to nothing."""
    last = max(_last_keyword(data, word) for word in (b"include", b"import", b"embed"))
    line = _REST_OF_LINE.match(data, last) if last >= 0 else None
    return _lookups_in(data[: line.end()]) if line else ()


def includes_of(data: bytes) -> list[Lookup]:
    """The headers that are included by name."""
    return [each for each in lookups_of(data) if each.use is Use.INCLUDE and each.name]


def names_in(text: bytes) -> Iterator[Lookup]:
    """All that is spelt like a header's name."""
    return (_lookup(found, found.start(), Use.TEST) for found in re.finditer(_NAME, text))


def _last_keyword(data: bytes, word: bytes) -> int:
    at = data.rfind(word)
    while at >= 0 and not data[max(at - 256, 0) : at].rstrip().endswith(_MAY_LEAD_TO_A_KEYWORD):
        at = data.rfind(word, 0, at)
    return at


@lru_cache(maxsize=4096)
def _lookups_in(head: bytes) -> tuple[Lookup, ...]:
    text = uncommented(head)
    found = []
    for directive in DIRECTIVE.finditer(text):
        start, end = directive.span(2)
        if (use := _USE_OF.get(directive[1])) and (operand := _OPERAND.match(text, start, end)):
            sign = text.index(b"#", directive.start())
            found.append(_lookup(operand, sign, use, is_next=directive[1] == b"include_next"))
        elif not (directive[1] == b"define" and _DEFINES_A_TEST.match(text, start, end)):
            for test in _TEST.finditer(text, start, end):
                if operand := _OPERAND.match(text, test.end(), end):
                    found.append(_lookup(operand, test.start(), Use.TEST, is_next=bool(test[1])))
    return tuple(found)


def _lookup(operand: re.Match[bytes], start: int, use: Use, *, is_next: bool = False) -> Lookup:
    return Lookup(decode(operand[1] or operand[2] or b""), bool(operand[1]), start, operand.end(), use, is_next)
