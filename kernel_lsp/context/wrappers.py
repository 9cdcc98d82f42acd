"""OpenCL that is shipped as a C++ string: in literals, or as the argument of a stringify macro."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.context import literals
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import COMMENT, DIRECTIVE, NOT_CODE, blank, closing, code_of
from kernel_lsp.model.text import encode

# Comments, directives, and perhaps `static const char *source =`.
_LEAD = rb"(?:\xef\xbb\xbf)?(?:\s|%b|#[^\r\n]*)*+(?:[\w\s:*\[\]]{1,200}=\s*)?" % COMMENT
_OPENS_RAW = re.compile(_LEAD + rb'(?:u8)?R"[^\s()\\"]{0,16}\(', re.DOTALL)
_OPENS_LITERAL = re.compile(
    rb'(?:\xef\xbb\xbf)?(?:\s|%b)*+(?:(?:static )?const char[\w\s*\[\]]{1,200}=[\s\\{]*)?"' % COMMENT, re.DOTALL
)
_OPEN_QUOTE = re.compile(rb'char\b[\w \t*\[\]]{1,200}=\s*"[ \t]*\r?\n')
_OPENS_MACRO = re.compile(_LEAD + rb"([A-Za-z_]\w*)\s*\(", re.DOTALL)
_CLOSES_MACRO = re.compile(rb"\)[\s;]*\Z")
_STRINGIFY = re.compile(rb"\b(\w*(?:STRINGI[FZ]|stringi[fz]|KERNEL_S|TO_STR)\w*)\s*\(")
_STRINGIFIES = re.compile(r"\((?:\.\.\.|(\w+)(?:\.\.\.)?)\)[\s\w:(]*#\s*(?:__VA_ARGS__|\1)[\s)]*\Z")
_CALL = re.compile(rb"\b(\w+)\s*\(")
_FUNCTION = re.compile(rb"\btypedef\b|\w[\s*]+\w+\s*\([^;{}]{0,2000}\)\s*\{")
_NEWLINE_ESCAPE = re.compile(rb"\\n")
_ESCAPED_DIRECTIVE = re.compile(rb"\\n\s*(#.*?)(?=\\n|\Z)", re.DOTALL)
_UNCONTINUED = re.compile(rb"(?<![\\\r])(\r?\n)[ \t]")


class Piece(NamedTuple):
    """The bytes between the delimiters."""

    start: int
    end: int
    is_stringified: bool = False
    is_escaped: bool = False
    """It is a run of ordinary literals."""


def unwrapped(data: bytes) -> bytes | None:
    """The OpenCL of a kernel file that is one string; None for a plain file."""
    if b'R"' in data and _OPENS_RAW.match(data):
        return only(data, raw_strings(data))
    if _OPENS_LITERAL.match(data):
        runs = list(literals.runs(data))
        if all(literals.reads_alike_in_place(data[start:end]) for start, end in runs) and not open_quote(data):
            return only(data, [Piece(start, end, is_escaped=True) for start, end in runs])
    opening = _OPENS_MACRO.match(data)
    if opening is None or opening[1] == b"__attribute__":
        return None
    code = code_of(data)
    last = _CLOSES_MACRO.search(code, max(len(code.rstrip()) - 200, 0))
    if last is None or not _is_one_string(code, opening, last.start()):
        return None
    return only(data, [Piece(opening.end(), last.start(), is_stringified=True)])


def open_quote(data: bytes) -> re.Match[bytes] | None:
    """A string that runs over lines, which no compiler takes: the build must rewrite it."""
    return _OPEN_QUOTE.search(data)


def _is_one_string(code: bytes, opening: re.Match[bytes], end: int) -> bool:
    """A plain file may also begin and end with a macro: one that it defines or includes, and that generates code."""
    before, inside = code[: opening.start(1)], code[opening.end() : end]
    if _STRINGIFY.match(code, opening.start(1)) or _ESCAPED_DIRECTIVE.search(inside):
        return True
    is_declared = b"include" in before or opening[1] in before
    if is_declared and not re.search(rb"define[ \t]+%b\([^)]*\)\s*#\w" % opening[1], before):
        return False
    return closing(code, opening.end()) in (end, None) and bool(_FUNCTION.search(inside))


def raw_strings(data: bytes) -> Iterator[Piece]:
    return (Piece(*found.span("raw")) for found in NOT_CODE.finditer(data) if found["raw"] is not None)


def stringified(data: bytes, headers: Iterable[bytes] = ()) -> Iterator[Piece]:
    """The arguments of the macros that make a string of theirs: by their definition, or else by their name."""
    definitions = (each for text in (data, *headers) for each in conditionals_of(text).definitions)
    names = {encode(name) for name, value, _ in definitions if _STRINGIFIES.match(value)}
    code, done = DIRECTIVE.sub(_without_a_definitions_head, code_of(data)), 0
    for opening in _CALL.finditer(code):
        is_wanted = opening.start() >= done and (opening[1] in names or _STRINGIFY.match(opening[0]))
        if is_wanted and (end := closing(code, opening.end())):
            done = end
            yield Piece(opening.end(), end, is_stringified=True)


def _without_a_definitions_head(directive: re.Match[bytes]) -> bytes:
    return directive[0].replace(b"(", b";", directive[1] == b"define" and bool(_CALL.match(directive[2].lstrip())))


def text_of(data: bytes, piece: Piece) -> bytes:
    text = data[piece.start : piece.end]
    if piece.is_escaped:
        return literals.in_place(text)
    return _as_the_driver_reads(text) if piece.is_stringified else text


def only(data: bytes, pieces: Iterable[Piece]) -> bytes:
    """Blanks all but the pieces, so that each byte keeps its place."""
    kept = bytearray(blank(data))
    for piece in pieces:
        kept[piece.start : piece.end] = text_of(data, piece)
    return bytes(kept)


def _as_the_driver_reads(text: bytes) -> bytes:
    """In a stringified text only `\\n` ends a line, so a directive runs on until the next one."""
    code, result = code_of(text), bytearray(text)
    for directive in _ESCAPED_DIRECTIVE.finditer(code):
        start, end = directive.start(1), directive.start(1) + len(directive[1].rstrip())
        if b"//" not in text[start:end]:
            result[start:end] = _UNCONTINUED.sub(rb"\\\1", text[start:end])
    for escape in _NEWLINE_ESCAPE.finditer(code):
        result[escape.start() : escape.end()] = b"  "
    return bytes(result)
