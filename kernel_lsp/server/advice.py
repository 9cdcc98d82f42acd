"""Adds the memory check and the advice on specializations once a document is left alone, so no keystroke pays."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from kernel_lsp.areas.gain.table import GainTable
from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.report import Report
from kernel_lsp.server.document import Checked, Document
from kernel_lsp.server.late_findings import lacks_runs
from kernel_lsp.server.session import Session

logger = logging.getLogger(__name__)

_IDLE_SECONDS_FOR_ADVICE = 1.0
_IDLE_SECONDS = 0.25


def give_when_idle(session: Session) -> None:
    def wait(document: Document) -> None:
        report = document.final
        if report and (_lacks_advice(report) or lacks_runs(report)):
            delay = _IDLE_SECONDS_FOR_ADVICE if _lacks_advice(report) else _IDLE_SECONDS
            asyncio.get_running_loop().call_later(delay, _start, session, document, report)

    session.listeners.append(wait)


def _lacks_advice(report: Report) -> bool:
    return any(isinstance(table, GainTable) and table.functions is None for table in report.tables)


def _start(session: Session, document: Document, plain: Report) -> None:
    snapshot = document.snapshot
    if document.closed or document.report is not plain or snapshot is None:
        return
    if any(other.work and not other.work.done() for other in session.documents.values()):
        asyncio.get_running_loop().call_later(_IDLE_SECONDS, _start, session, document, plain)
        return
    advised = replace(snapshot, settings=replace(snapshot.settings, preview_advice=True), postpones_runs=False)
    # As the document's work, it is cancelled by the next edit.
    document.work = session.scheduler.check(advised, Priority.BACKGROUND)
    document.work.add_done_callback(partial(_finish, session, document, plain))


def _finish(session: Session, document: Document, plain: Report, work: "asyncio.Future[Report]") -> None:
    if work.cancelled() or document.report is not plain:
        return
    if work.exception() or work.result().transient:
        logger.warning("no advice for %s: %s", document.path, work.exception() or work.result().findings[0].message)
        document.unadvised = plain
        document.wake()
        return
    report = document.report = work.result()
    document.last = Checked(document.text, report)
    if report.findings != plain.findings or lacks_runs(plain):
        for listener in session.listeners:
            listener(document)
    document.wake()
