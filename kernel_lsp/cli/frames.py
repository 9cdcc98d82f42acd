"""Code frames: a finding's lines, with marks under its span."""

import unicodedata

from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.terminal import safe, styled
from kernel_lsp.model.span import Span

_MOST_LINES = 4
_MOST_CHARACTERS = 100
"""Before the span, in it, and after it."""


class Frames:
    def __init__(self, sources: Sources) -> None:
        self._text = sources.text

    def around(self, span: Span, style: str) -> list[str]:
        if not span.line or not (source := self._text(span.path)).data or b"\0" in source.data[:4096]:
            return []
        last = max(span.line, span.end_line - (span.end_column == 1))
        numbers = range(span.line, min(last, span.line + _MOST_LINES - 1) + 1)
        width = len(str(numbers[-1])) + 2
        empty_margin = styled(f"{'':{width}} |", "margin")
        rows = []
        for number in numbers:
            line = source.line(number)
            start = span.column - 1 if number == span.line else len(line) - len(line.lstrip())
            end = span.end_column - 1 if number == span.end_line else len(line)
            before, marked, after = _pieces(line, start, max(start, end))
            rows.append(f"{styled(f'{number:{width}} |', 'margin')} {before}{marked}{after}".rstrip())
            if marked or number == span.line:
                rows.append(f"{empty_margin} {' ' * _width(before)}{styled('^' * max(_width(marked), 1), style)}")
        return rows if last in numbers else [*rows, f"{empty_margin} ..."]


def _pieces(line: str, start: int, end: int) -> list[str]:
    first = max(start - _MOST_CHARACTERS, 0)
    end = min(end, start + _MOST_CHARACTERS)
    last = end + _MOST_CHARACTERS
    pieces = "..." * (first > 0) + line[first:start], line[start:end], line[end:last] + "..." * (last < len(line))
    return [safe(piece.replace("\t", "    ")) for piece in pieces]


def _width(text: str) -> int:
    """In terminal cells."""
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)
