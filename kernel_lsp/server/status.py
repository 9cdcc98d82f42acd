"""Tells the editor where each document stands, for its status bar."""

from itertools import chain
from weakref import WeakKeyDictionary

from kernel_lsp.model.report import NOT_CHECKED, Report
from kernel_lsp.model.text import printable
from kernel_lsp.server.document import Document
from kernel_lsp.server.session import Session

METHOD = "kernel-lsp/status"
_COMPILE_ERRORS = ("syntax-error", "builtin-unresolved", "builtin-mistyped")


def keep_informed(session: Session) -> None:
    told: WeakKeyDictionary[Document, tuple[str, str]] = WeakKeyDictionary()

    def tell(document: Document) -> None:
        if document.closed or not session.client.asked_for("status"):
            return
        state, reason = status = _status(session, document)
        if told.get(document) != status:
            told[document] = status
            session.client.notify(METHOD, {"uri": document.uri, "state": state, "message": printable(reason)})

    session.listeners.append(tell)


def why_incomplete(report: Report) -> str:
    notes = (finding.message for finding in report.findings if finding.code == NOT_CHECKED)
    errors = (
        f"the file does not compile, so not all of it was checked: {finding.message}"
        for finding in report.findings
        if finding.code in _COMPILE_ERRORS
    )
    return next(chain(notes, errors), "part of the file was not checked, and the finding that says why is switched off")


def _status(session: Session, document: Document) -> tuple[str, str]:
    if (report := document.judged) is None:
        return "compiling", ""
    if problem := session.configuration.settings_problem(document.path):
        return "not-checked", problem
    # IR with an error counts as complete, since the error is ours to report.
    if not report.complete or any(each.code == "syntax-error" for each in report.findings):
        return "not-checked", why_incomplete(report)
    if document.snapshot is None:
        return "excluded", "the `exclude` setting matches this file"
    return "idle", ""
