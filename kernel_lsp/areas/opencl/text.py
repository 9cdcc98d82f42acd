"""What the text alone tells of a place, for code that is half typed and does not parse."""

import re

from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText

_NOT_CODE = re.compile(
    r"""//[^\r\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\r\n])*"?|'(?:\\.|[^'\\\r\n])*'?""",
    re.DOTALL,
)
_WORD = re.compile(r"\w+")


def code_before(source: SourceText, at: Position) -> str:
    """With comments blanked, and literals turned into zeros."""
    before = source.text[: source.offset(at)]
    return _NOT_CODE.sub(lambda found: (" " if found[0][0] == "/" else "0") * len(found[0]), before)


def is_in_code(source: SourceText, at: Position) -> bool:
    """Whether a letter typed here would be outside comments and literals."""
    probe = source.text[: source.offset(at)] + "x"
    return all(found.end() < len(probe) for found in _NOT_CODE.finditer(probe))


def word_around(source: SourceText, at: Position) -> Span | None:
    for word in _WORD.finditer(source.line(at.line)):
        if word.start() < at.column <= word.end() + 1:
            return Span(source.path, at.line, word.start() + 1, at.line, word.end() + 1)
    return None
