"""Shows the findings of an open dump on the source lines that its debug info names."""

import os

from lsprotocol import types

from kernel_lsp.areas.decoration.origin import SOURCE_NOTE
from kernel_lsp.model.finding import Finding, Related
from kernel_lsp.model.report import Report
from kernel_lsp.server import uris
from kernel_lsp.server.diagnostics import Diagnostics, diagnostic
from kernel_lsp.server.document import Document
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session


class DiagnosticsWithSources(Diagnostics):
    """A source that is one of our documents shows them among its own. Any other, such as Triton's, has them pushed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._of_dump: dict[Document, dict[str, list[Finding]]] = {}
        self._pushed: set[str] = set()

    def _update(self, document: Document) -> None:
        if document.path in self._pushed:
            self._push(document.path, [])
        super()._update(document)
        if not (document.closed or document.final):
            return
        before = self._of_dump.pop(document, {})
        now = _by_source(document.final) if document.final and not document.closed else {}
        if now:
            self._of_dump[document] = now
        changed = {path for path in {*before, *now} if before.get(path) != now.get(path)}
        for path in sorted(changed | ({document.path} if document.closed else set())):
            self._tell(path)

    def _render(self, document: Document, report: Report) -> list[types.Diagnostic]:
        return super()._render(document, report) + self._from_dumps(report.path)

    def _from_dumps(self, path: str) -> list[types.Diagnostic]:
        findings = [finding for by_source in self._of_dump.values() for finding in by_source.get(path, ())]
        locator = Locator(self._session)
        return [diagnostic(finding, path, locator) for finding in findings]

    def _tell(self, path: str) -> None:
        views = [(document, view) for document, view in self._views.items() if document.path == path]
        for document, view in views:
            if view.ready:
                self._show(document, view, view.ready)
        if not views and ((items := self._from_dumps(path)) or path in self._pushed):
            self._push(path, items)

    def _push(self, path: str, items: list[types.Diagnostic]) -> None:
        (self._pushed.add if items else self._pushed.discard)(path)
        params = types.PublishDiagnosticsParams(uri=uris.uri_of(path), diagnostics=items)
        self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _by_source(report: Report) -> dict[str, list[Finding]]:
    """Unrolling and inlining repeat a line many times, so each line gets one finding of a rule and severity."""
    moved: dict[object, Finding] = {}
    for finding in report.findings:
        for span, note in finding.related:
            if note == SOURCE_NOTE:
                related = (Related(finding.span, f"found in {os.path.basename(report.path)}"),)
                copy = finding._replace(span=span, related=related, fixes=(), anchor=None)
                moved.setdefault((finding.code, finding.severity, span), copy)
    by_source: dict[str, list[Finding]] = {}
    for finding in moved.values():
        by_source.setdefault(finding.span.path, []).append(finding)
    return by_source
