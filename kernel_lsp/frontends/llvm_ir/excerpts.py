"""Reads single instructions out of a function, for those who follow a few values through a large module."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from operator import attrgetter

from kernel_lsp.frontends.llvm_ir.body import parse_piece
from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.model import Instruction

_STATEMENT = re.compile(
    rf"[ \t]*(?:%{NAME}[ \t]*=|(?:store|call|tail|musttail|notail|br|ret|switch|invoke|fence|unreachable)\b)", re.ASCII
)
_MENTION = re.compile(rf'([%@]{NAME})|"[^"]*"|;[^\r\n]*', re.ASCII)
_NAME_CHARACTER = re.compile(r"[-\w$.\\]", re.ASCII)
_SEARCHES_BEFORE_INDEX = 64
_START = attrgetter("start")


class Excerpts:
    """Of the body in `text[start:end]`. Its instructions know nothing of their blocks."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._start, self._end = text, start, min(end, len(text))
        # Only the parser can tell where a block comment ends.
        self._newline = "\0" if text.find("/*", start, end) >= 0 else "\n" if text.find("\n", start, end) >= 0 else "\r"
        self._searches = _SEARCHES_BEFORE_INDEX if text.find('%"', start, end) >= 0 else 0
        self._lines: dict[int, list[Instruction]] = {}

    def at(self, offset: int) -> Instruction | None:
        line = self._line_start(offset)
        piece = self._lines.get(line)
        if piece is None:
            piece = self._piece_around(line)
        index = bisect_right(piece, offset, key=_START) - 1
        return piece[index] if index >= 0 and offset < piece[index].end else None

    def mentioning(self, name: str) -> list[Instruction]:
        """The instructions that define or use `%name` or `@name`, in order."""
        self._searches += 1
        offsets = self._index.get(name, []) if self._searches > _SEARCHES_BEFORE_INDEX else self._search(name)
        return [found for found in dict.fromkeys(map(self.at, offsets)) if found]

    def _search(self, name: str) -> list[int]:
        if not name.startswith("%"):
            return self._index.get(name, [])
        offsets = []
        at = self._start
        while (at := self._text.find(name, at, self._end)) >= 0:
            if not _NAME_CHARACTER.match(self._text, at + len(name)):
                offsets.append(at)
            at += len(name)
        return offsets

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for found in _MENTION.finditer(self._text, self._start, self._end):
            if name := found[1]:
                index[unquoted(name) if name[-1] == '"' else name].append(found.start())
        return index

    def _line_start(self, offset: int) -> int:
        if self._newline == "\0":
            return self._start
        return self._text.rfind(self._newline, self._start, offset) + 1 or self._start

    def _begins_statement(self, line: int) -> bool:
        text = self._text
        return bool(_STATEMENT.match(text, line)) and not text[max(line - 8, 0) : line].rstrip().endswith(("=", "tail"))

    def _piece_around(self, line: int) -> list[Instruction]:
        """Parses from the line that begins a statement up to the next such line."""
        start = line
        while start > self._start and not self._begins_statement(start):
            start = self._line_start(start - 1)
        lines = [start]
        while (end := self._text.find(self._newline, lines[-1], self._end) + 1) > 0 and not self._begins_statement(end):
            lines.append(end)
        piece = [each for each in parse_piece(self._text, start, end or self._end) if not isinstance(each, str)]
        for each in lines:
            self._lines[each] = piece
        return piece
