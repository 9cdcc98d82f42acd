"""Places in files. Lines and columns start at 1, and columns count code points."""

from typing import NamedTuple, Self


class Position(NamedTuple):
    line: int
    column: int


class Span(NamedTuple):
    """From a position up to, but not including, another. In a binary file: line 0 and an `offset`."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    offset: int | None = None

    @classmethod
    def at_offset(cls, path: str, offset: int) -> Self:
        return cls(path, 0, 0, 0, 0, offset)

    @classmethod
    def at(cls, path: str, position: Position) -> Self:
        """The empty span at a position, where text can be inserted."""
        return cls(path, *position, *position)

    @property
    def start(self) -> Position:
        return Position(self.line, self.column)

    @property
    def end(self) -> Position:
        return Position(self.end_line, self.end_column)

    @property
    def sort_key(self) -> tuple[str, int, int, int]:
        return self.path, self.line, self.column, self.offset or 0

    def touches(self, other: "Span") -> bool:
        """Ends count: a cursor just after a word is still on it."""
        return self.path == other.path and self.start <= other.end and other.start <= self.end

    def contains(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.start and other.end <= self.end

    def through(self, other: "Span") -> "Span":
        return Span(self.path, *self.start, *other.end)
