"""Keeps the memory check's findings on screen while it runs again after an edit, so that they do not flicker."""

from dataclasses import dataclass

from kernel_lsp.areas.memory.table import PostponedTable
from kernel_lsp.model.coverage import State
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

_LATE_CODES = ("memory-", "launch-")
_OF_KERNELS = ("memory-", "launch-size", "launch-shared-memory")


def lacks_runs(report: Report) -> bool:
    return any(isinstance(table, PostponedTable) for table in report.tables)


@dataclass
class LateFindings:
    _findings: tuple[Finding, ...] = ()
    _text: SourceText | None = None

    def renew(self, final: Report, text: SourceText) -> bool:
        """Takes a final report's findings, and keeps the old ones of kernels that do not compile just now.

        Returns whether any old finding may have been removed.
        """
        if lacks_runs(final):
            return False
        kept = self.beside(final, text)
        fresh = tuple(each for each in final.findings if each.code.startswith(_LATE_CODES))
        places = {(each.code, each.span[:2]) for each in fresh}
        broken = (each for each in kept if (each.code, each.span[:2]) not in places and _is_in_broken_code(each, final))
        self._findings, self._text = (*fresh, *broken), text
        return bool(kept)

    def beside(self, report: Report, text: SourceText) -> tuple[Finding, ...]:
        """The kept findings that the report lacks, at their places in `text`."""
        if self._findings and self._text is not None and text is not self._text:
            shift, self._text = _Shift(self._text, text), text
            self._findings = tuple(filter(None, map(shift.finding, self._findings)))
        return tuple(each for each in self._findings if each not in report.findings)


def _is_in_broken_code(finding: Finding, report: Report) -> bool:
    """Whether the finding, or a call that leads to it, is in a kernel that was not checked."""
    spans = (finding.span, *(each.span for each in finding.related)) if finding.code.startswith(_OF_KERNELS) else ()
    for span in spans:
        earlier = [each for each in report.coverage if each.span.path == span.path and each.span.line <= span.line]
        if earlier and earlier[-1].state is State.NOT_CHECKED:
            return True
    return False


class _Shift:
    """Maps spans across an edit. All lines between the texts' common prefix and suffix count as changed."""

    def __init__(self, old: SourceText, new: SourceText) -> None:
        before, after = old.data.splitlines(), new.data.splitlines()
        most = min(len(before), len(after))
        start = next((at for at in range(most) if before[at] != after[at]), most)
        end = next((at for at in range(most - start) if before[-1 - at] != after[-1 - at]), most - start)
        self._new = new
        self._changed = range(start + 1, len(before) - end + 1)
        self._growth = len(after) - len(before)

    def finding(self, finding: Finding) -> Finding | None:
        if (span := self._span(finding.span)) is None:
            return None
        related = tuple(each._replace(span=at) for each in finding.related if (at := self._span(each.span)))
        return finding._replace(span=span, related=related, anchor=finding.anchor and self._span(finding.anchor))

    def _span(self, span: Span) -> Span | None:
        """None if its line is gone."""
        if span.path != self._new.path or span.line < self._changed.start:
            return span
        if span.line >= self._changed.stop:
            return span._replace(line=span.line + self._growth, end_line=span.end_line + self._growth)
        return self._new.span_of_line(span.line) if span.line < self._changed.stop + self._growth else None
