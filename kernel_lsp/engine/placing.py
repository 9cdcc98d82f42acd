"""Maps results from an embedded program back to the Python strings or SPIR-V instructions that it was made from."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from kernel_lsp.engine.merging import with_rows
from kernel_lsp.engine.results import Results
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.features import Answer
from kernel_lsp.model.finding import Edit, Finding, Fix
from kernel_lsp.model.mapped_text import MappedText
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText, encode

_NAMES_A_LINE = re.compile(r"\bline (\d+)(?=(?: of (\S+\.\w+))?)")
_NEEDS_AN_ESCAPE = re.compile(r"""[\\'"{}%$]""")


class Placing:
    def __init__(
        self, host: SourceText, program: MappedText, span_of: Callable[[int, int], Span] | None = None
    ) -> None:
        self._host_span = span_of or host.span
        self._host, self._origins = host, program.origins
        self._program = SourceText(host.path, encode(program.text))

    def results(self, results: Results) -> Results:
        tables = tuple(with_rows(table, lambda rows, _owner: self.placed(tuple(rows))) for table in results.tables)
        placed: Results = self.placed(results._replace(tables=()))
        return placed._replace(tables=tables)

    def answer(self, answer: Answer) -> Answer:
        placed: Answer = self.placed(answer)
        return placed

    def extents(self) -> Iterator[Span]:
        """The spans of the host file that hold the program's text."""
        runs: list[tuple[int, int]] = []
        for start, end, _ in sorted({origin for origin in self._origins if origin.quote}):
            runs.append((runs.pop()[0] if runs and runs[-1][1] >= start else start, end))
        return (self._host_span(*run) for run in runs)

    def in_the_program(self, cursor: Span) -> Span | None:
        """Maps a cursor in the host file into the program. None if it is outside."""
        offset = self._host.offset(cursor.start)
        before = (at for at, origin in enumerate(self._origins) if origin.quote and origin.start <= offset < origin.end)
        after = (at + 1 for at, origin in enumerate(self._origins) if origin.quote and origin.end == offset)
        at = next(before, None)
        at = next(after, None) if at is None else at
        return None if at is None else self._program.span(at, at)

    def placed(self, value: Any) -> Any:
        """Maps every place in nested tuples to the host file. Drops the fixes that cannot be applied there."""
        if isinstance(value, str):
            return self._text(value, self._host.path)
        if not isinstance(value, tuple):
            return value
        if isinstance(value, Span):
            return self._span(value) if value.path == self._host.path else value
        if isinstance(value, Location):
            return value._replace(line=self._line(value.line)) if value.path == self._host.path else value
        if isinstance(value, Finding):
            # The compiler's message may quote the user's own words, as that of an `#error` does.
            message = value.message if value.code == "syntax-error" else self._text(value.message, value.span.path)
            return Finding(*map(self.placed, value))._replace(message=message)
        if isinstance(value, Edit):
            return value._replace(span=self.placed(value.span))
        items = (each for each in value if not isinstance(each, Fix) or all(map(self._can_be_written, each.edits)))
        return tuple.__new__(type(value), list(map(self.placed, items)))

    def _text(self, text: str, path: str) -> str:
        """Maps the program's lines in a message about `path`. A line of another file reads "line 9 of a.h"."""

        def mapped(line: re.Match[str]) -> str:
            if (line[2] or os.path.basename(path)) != os.path.basename(self._host.path):
                return line[0]
            span = self._span(self._program.span_of_line(int(line[1])))
            return f"line {span.line}" if span.line else f"offset {span.offset}"

        return _NAMES_A_LINE.sub(mapped, text) if "line " in text else text

    def _line(self, number: int) -> int:
        return self._span(self._program.span_of_line(number)).line

    def _span(self, span: Span) -> Span:
        start, end = self._program.offset(span.start), self._program.offset(span.end)
        if start >= len(self._origins):
            return self._host_span(self._origins[-1].end, self._origins[-1].end)
        first, last = self._origins[start], self._origins[max(end - 1, start)]
        if span == Span.at(span.path, Position(1, 1)):  # A finding on the whole program marks its first character.
            return self._host_span(first.start, first.start)
        return self._host_span(first.start, first.start if start == end else max(first.end, last.end))

    def _can_be_written(self, edit: Edit) -> bool:
        """Whether an edit can be applied inside the string: neither the old nor the new text needs an escape."""
        if edit.span.path != self._host.path:
            return True
        start, end = self._program.offset(edit.span.start), self._program.offset(edit.span.end)
        touched = self._origins[min(start, len(self._origins) - 1) : max(end, start + 1)]
        is_as_read = self._host.slice(self._span(edit.span)) == self._program.slice(edit.span)
        fits = all(len(each.quote) >= (3 if "\n" in edit.text else 1) for each in touched)
        return is_as_read and fits and not _NEEDS_AN_ESCAPE.search(edit.text)
