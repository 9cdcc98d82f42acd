"""Between our positions, which count code points from 1, and the client's, which count its code units from 0."""

import codecs

from lsprotocol import types

from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText, printable

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Ruler:
    """Measures one text in one position encoding."""

    def __init__(self, text: SourceText, encoding: str, *, sent: bool = True) -> None:
        """`sent` is false for a text that was read from disk."""
        self._text = text
        self._codec, self._unit = _UNITS[encoding]
        # Editors leave the byte order mark out. A client that does send it also counts it.
        marked = sent and text.data.startswith(codecs.BOM_UTF8)
        self._mark = len("\ufeff".encode(self._codec)) // self._unit if marked else 0

    def position(self, position: Position) -> types.Position:
        if position.line < 1:  # A binary file has no lines.
            return types.Position(0, 0)
        line = self._text.line(position.line)
        before = printable(line[: position.column - 1]).ljust(position.column - 1)
        mark = self._mark if position.line == 1 else 0
        return types.Position(position.line - 1, mark + len(before.encode(self._codec)) // self._unit)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def place(self, position: types.Position) -> Position:
        """Past the end of a line means that end, and within a character means its start."""
        count = max(position.character - (0 if position.line else self._mark), 0)
        units = printable(self._text.line(position.line + 1)).encode(self._codec)[: count * self._unit]
        return Position(position.line + 1, len(units.decode(self._codec, "ignore")) + 1)

    def span(self, where: types.Range | types.Position) -> Span:
        start, end = (where.start, where.end) if isinstance(where, types.Range) else (where, where)
        return Span(self._text.path, *self.place(start), *self.place(end))
