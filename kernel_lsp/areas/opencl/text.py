"""What the text alone tells of a place, for code that is half typed and does not parse."""

import re

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.lexer import NOT_CODE, is_comment, open_at_end
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText, decode

_WORD = re.compile(r"\w+")


def code_before(unit: Unit, at: Position) -> str:
    """With each comment turned into a space, and each literal into a zero."""
    return decode(NOT_CODE.sub(lambda token: b" " if is_comment(token) else b"0", _text_before(unit, at)))


def is_in_code(unit: Unit, at: Position) -> bool:
    return open_at_end(_text_before(unit, at)) is None


def _text_before(unit: Unit, at: Position) -> bytes:
    """As the compiler gets it, since the file itself may be one string."""
    return unit.texts[unit.path][: unit.source.byte_offset(at)]


def word_around(source: SourceText, at: Position) -> Span | None:
    for word in _WORD.finditer(source.line(at.line)):
        if word.start() < at.column <= word.end() + 1:
            return Span(source.path, at.line, word.start() + 1, at.line, word.end() + 1)
    return None
