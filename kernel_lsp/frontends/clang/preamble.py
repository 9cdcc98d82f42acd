"""The directives that a file starts with, which are most of the time that it takes to compile."""

import codecs
import re
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import COMMENT, NOT_CODE, SPLICE, blank

READ_FIRST = ("-include", "-imacros")
# These read the text as it is saved, so that only the start of a file is lexed.
_SKIPPED = re.compile(rb"(?:\s++|%b)*+" % COMMENT, re.DOTALL)
_DIRECTIVE = re.compile(rb"#[ \t]*(\w+)(?:%b|%b|[^\r\n])*+(?=[\r\n])" % (SPLICE, NOT_CODE.pattern), re.DOTALL)
_PLAIN = frozenset({b"include", b"define", b"undef", b"else", b"elif"})
_OPENING = frozenset({b"if", b"ifdef", b"ifndef"})
_DEPENDS_ON_PLACE = re.compile(rb"__(?:LINE|FILE|FILE_NAME|INCLUDE_LEVEL|BASE_FILE)__")


class Preamble(NamedTuple):
    directives: bytes
    """Without the comments between them, so that files which start alike share it."""
    rest: bytes
    """The file with them blanked. All else keeps its place."""


def split_preamble(data: bytes) -> Preamble:
    """Up to the last `#include` that only includes, macros and whole conditionals lead to."""
    start = at = end = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
    found: list[bytes] = []
    depth = kept = 0
    has_new_include = False
    while (skipped := _SKIPPED.match(data, at)) and (directive := _DIRECTIVE.match(data, skipped.end())):
        name = directive[1]
        depth += (name in _OPENING) - (name == b"endif")
        if depth < 0 or not (name in _PLAIN or name in _OPENING or name == b"endif"):
            break
        if name != b"define" and _DEPENDS_ON_PLACE.search(directive[0]):
            break
        found.append(directive[0] + b"\n")
        at, has_new_include = directive.end(), has_new_include or name == b"include"
        if has_new_include and not depth:
            end, kept, has_new_include = at, len(found), False
    return Preamble(b"".join(found[:kept]), data[:start] + blank(data[start:end]) + data[end:])


def including_head(data: bytes) -> bytes | None:
    """The start of a file, if that alone decides what it includes."""
    rest = split_preamble(data).rest.removeprefix(codecs.BOM_UTF8).lstrip()
    return None if re.search(rb"#[^\r\n]*(?:include|import|%b)" % SPLICE, rest) else data[: len(data) - len(rest)]


def after_preamble(arguments: tuple[str, ...]) -> list[str]:
    """For a file whose preamble is precompiled: macros and forced includes must not be applied a second time."""
    kept: list[str] = []
    words = iter(arguments)
    for word in words:
        if word in READ_FIRST:
            is_forwarded = kept[-1:] == ["-Xclang"]
            del kept[len(kept) - is_forwarded :]
            for _ in range(1 + is_forwarded):
                next(words)
        elif not word.startswith(("-D", "-U")):
            kept.append(word)
    return kept
