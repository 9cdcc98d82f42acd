"""A file's text, and the conversions between offsets and positions."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Position, Span

# The line ends of LSP and of clang. `str.splitlines` also splits at form feeds.
_LINE_END = re.compile(r"\r\n?|\n")
_WORD = re.compile(r"~?[\w$]+|\S")


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """The one way from bytes to text. It is lossless: a byte that is not UTF-8 becomes one code point of its own."""
    return data.decode(encoding, "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """`text` with the bytes that `decode` kept read as Latin-1, so that any stream accepts it."""
    if text.isascii():
        return text
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)


class SourceText:
    """`data` is the file as saved. `text` has no byte order mark, and offsets count its code points."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""

    @cached_property
    def text(self) -> str:
        return decode(self.data[len(self._mark) :])

    @cached_property
    def _starts(self) -> list[int]:
        if self.data.isascii():
            return self._byte_starts
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]

    @cached_property
    def _byte_starts(self) -> list[int]:
        lines = self.data[len(self._mark) :].splitlines(keepends=True)
        ended = lines if self.data.endswith((b"\n", b"\r")) else lines[:-1]
        return list(accumulate(map(len, ended), initial=len(self._mark)))

    @property
    def line_count(self) -> int:
        return len(self._starts)

    @property
    def newline(self) -> str:
        """The line end that inserted lines should have."""
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    def line(self, number: int) -> str:
        """A line without its end; empty outside the file."""
        if not 1 <= number <= self.line_count:
            return ""
        end = self._starts[number] if number < self.line_count else len(self.text)
        return self.text[self._starts[number - 1] : end].rstrip("\r\n")

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(line, offset - self._starts[line - 1] + 1)

    def position_of_byte(self, offset: int) -> Position:
        """`offset` counts bytes of `data`, as libclang does."""
        line = max(bisect_right(self._byte_starts, offset), 1)
        return Position(line, len(decode(self.data[self._byte_starts[line - 1] : offset])) + 1)

    def byte_at(self, line: int, byte_column: int) -> int:
        """The offset in `data` of a place as clang prints it, whose first line includes the byte order mark."""
        if line > len(self._byte_starts):
            return len(self.data)
        start = self._byte_starts[line - 1] if line > 1 else 0
        return min(start + max(byte_column - 1, 0), len(self.data))

    def offset(self, position: Position) -> int:
        """A column past the end of its line means that end, as in LSP."""
        if position.line > self.line_count:
            return len(self.text)
        line = max(position.line, 1)
        return self._starts[line - 1] + min(max(position.column - 1, 0), len(self.line(line)))

    def byte_offset(self, position: Position) -> int:
        return len(self._mark) + len(encode(self.text[: self.offset(position)]))

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, *self.position(start), *self.position(end))

    def span_of_bytes(self, start: int, end: int) -> Span:
        return Span(self.path, *self.position_of_byte(start), *self.position_of_byte(end))

    def span_of_line(self, number: int) -> Span:
        """A line without the white space around it."""
        line = self.line(number)
        indent = len(line) - len(line.lstrip())
        return Span(self.path, number, indent + 1, number, max(len(line.rstrip()), indent) + 1)

    def word_at(self, position: Position) -> Span:
        """The name, number or single sign that starts at a position."""
        word = _WORD.match(self.line(position.line), position.column - 1)
        return Span(self.path, *position, position.line, word.end() + 1 if word else position.column)

    def slice(self, span: Span) -> str:
        return self.text[self.offset(span.start) : self.offset(span.end)]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file's bytes after edits that do not overlap."""
        pieces = []
        done = 0
        for edit in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
            pieces += [self.text[done : self.offset(edit.span.start)], edit.text]
            done = self.offset(edit.span.end)
        return self._mark + encode("".join(pieces) + self.text[done:])
