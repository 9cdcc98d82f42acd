"""Adds the advice on specializations once a document has been left alone, so that no keystroke pays for it."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from kernel_lsp.areas.gain.table import GainTable
from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.report import Report
from kernel_lsp.server.document import Checked, Document
from kernel_lsp.server.session import Session

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 1.0


def give_when_idle(session: Session) -> None:
    def wait(document: Document) -> None:
        report = document.final
        if report and any(isinstance(table, GainTable) and table.functions is None for table in report.tables):
            asyncio.get_running_loop().call_later(_IDLE_SECONDS, _start, session, document, report)

    session.listeners.append(wait)


def _start(session: Session, document: Document, plain: Report) -> None:
    snapshot = document.snapshot
    if document.closed or document.report is not plain or snapshot is None:
        return
    if any(other.work and not other.work.done() for other in session.documents.values()):
        asyncio.get_running_loop().call_later(_IDLE_SECONDS, _start, session, document, plain)
        return
    advised = replace(snapshot, settings=replace(snapshot.settings, preview_advice=True))
    # As the document's work, it is cancelled by the next edit.
    document.work = session.scheduler.check(advised, Priority.BACKGROUND)
    document.work.add_done_callback(partial(_finish, session, document, plain))


def _finish(session: Session, document: Document, plain: Report, work: "asyncio.Future[Report]") -> None:
    if work.cancelled() or document.report is not plain:
        return
    if work.exception() or work.result().transient:
        logger.warning("no advice for %s: %s", document.path, work.exception() or work.result().findings[0].message)
        return
    report = document.report = work.result()
    document.last = Checked(document.text, report)
    if report.findings != plain.findings:
        for listener in session.listeners:
            listener(document)
