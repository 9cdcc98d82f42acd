"""Findings as diagnostics: pushed to the client or pulled by it, never both."""

import asyncio
from dataclasses import dataclass, field

from lsprotocol import types

from kernel_lsp.model.finding import Finding, Related, Severity
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.server.document import Document
from kernel_lsp.server.late_findings import LateFindings, lacks_runs
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session

_EARLY_AFTER_SECONDS = 0.3
"""An early report with nothing new waits this long for the final one, or squiggles would flicker."""

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}


def shown_at(finding: Finding, path: str) -> Span:
    """Where the document at `path` shows a finding, which may lie in another file."""
    return next((span for span in (finding.anchor, finding.span) if span and span.path == path), Span(path, 1, 1, 1, 1))


def diagnostic(finding: Finding, path: str, locator: Locator) -> types.Diagnostic:
    span = shown_at(finding, path)
    related = finding.related if span == finding.span else (Related(finding.span, "found here"), *finding.related)
    offset = f" (at byte {finding.span.offset})" if finding.span.offset else ""
    notes = [types.DiagnosticRelatedInformation(locator.location(at), printable(note)) for at, note in related]
    return types.Diagnostic(
        range=locator.range(span),
        message=printable(finding.message) + offset,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="kernel-lsp",
        related_information=notes or None,
    )


def _repeats(before: Report, final: Report) -> bool:
    """Whether the final report has the same findings as the one that is shown, and only adds tables."""
    return (before.awaits_tables or (before is not final and lacks_runs(before))) and before.findings == final.findings


@dataclass
class _View:
    ready: Report | None = None
    """The report on the present text that is fit to show."""
    timer: asyncio.TimerHandle | None = None
    sent: list[types.Diagnostic] | None = None
    late: LateFindings = field(default_factory=LateFindings)
    pulls: int = 0
    """The requests that wait for `ready`."""


class Diagnostics:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._client = session.client
        self._views: dict[Document, _View] = {}
        self._pulled = False
        session.listeners.append(self._update)

    @property
    def offers_pull(self) -> bool:
        """A client that cannot be told to pull again would miss what a header or a setting changes."""
        return bool(self._client.can("text_document.diagnostic") and self._can_refresh)

    @property
    def _can_refresh(self) -> bool:
        return bool(self._client.can("workspace.diagnostics.refresh_support"))

    @property
    def _pushes(self) -> bool:
        return not (self._pulled or self.offers_pull)

    async def pull(self, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
        if self._pushes:  # The client pulls unasked: take back what was pushed, or it would stand twice.
            for pushed, view in self._views.items():
                if view.sent:
                    self._publish(pushed, [])
        self._pulled = True
        document = self._session.documents.get(params.text_document.uri)
        if document is None:
            return types.RelatedFullDocumentDiagnosticReport(items=[])
        view = self._views[document]
        view.pulls += 1
        try:
            await document.until(lambda: view.ready and (view.ready.final or self._can_refresh))
        finally:
            view.pulls -= 1
        view.sent = self._render(document, view.ready) if view.ready else []
        return types.RelatedFullDocumentDiagnosticReport(items=view.sent)

    def _update(self, document: Document) -> None:
        view = self._views.setdefault(document, _View())
        before, view.ready = view.ready, None
        if view.timer:
            view.timer.cancel()
        was_stale = bool(document.final and view.late.renew(document.final, document.text))
        if document.closed:
            del self._views[document]
            if self._pushes:
                self._publish(document, [])
        elif document.final and before and _repeats(before, document.final) and not was_stale:
            view.ready = document.final
        elif document.judged:
            self._show(document, view, document.judged)
        elif document.report and (document.report.findings or view.sent):
            loop = asyncio.get_running_loop()
            shown = {each.message for each in view.sent or ()}
            has_news = any(printable(finding.message) not in shown for finding in document.report.findings)
            view.timer = loop.call_later(
                0 if has_news else _EARLY_AFTER_SECONDS, self._show, document, view, document.report
            )

    def _show(self, document: Document, view: _View, report: Report) -> None:
        view.ready = report
        if self._pushes:
            view.sent = self._render(document, report)
            self._publish(document, view.sent)
        elif view.pulls:
            document.wake()
        elif self._can_refresh and view.sent is not None and view.sent != self._render(document, report):
            self._client.request_unheeded(types.WORKSPACE_DIAGNOSTIC_REFRESH)

    def _render(self, document: Document, report: Report) -> list[types.Diagnostic]:
        locator = Locator(self._session)
        findings = (*report.findings, *self._views[document].late.beside(report, document.text))
        return [diagnostic(finding, report.path, locator) for finding in findings]

    def _publish(self, document: Document, items: list[types.Diagnostic]) -> None:
        version = None if document.closed else document.version
        params = types.PublishDiagnosticsParams(uri=document.uri, diagnostics=items, version=version)
        self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
