"""Manifests on save."""

import asyncio

from lsprotocol import types

from kernel_lsp.actions import manifest
from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Severity
from kernel_lsp.model.report import NOT_CHECKED, Report
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.diagnostics import shown_at
from kernel_lsp.server.document import Document, is_saved_as, read_file
from kernel_lsp.server.moved_sources import MovedSources
from kernel_lsp.server.session import Session

_PATIENCE_SECONDS = 5.0
"""How long the end of a session waits for manifests."""


class Manifests:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._pending: dict[str, asyncio.Future[Report]] = {}
        self._told: dict[str, str] = {}
        """For each file, the complaint that stands: it is not made again until a save has gone well."""
        self.moved = MovedSources(session, self._check)

    def saved(self, document: Document) -> None:
        if not document.is_file:
            return
        data = read_file(document.path)
        if data is not None and is_saved_as(document.text, data):
            document.unsaved = False
        else:
            data = document.text.data
        self._renew(document, data)
        for reader in self._session.readers_of(document):
            self._session.check(reader, Priority.BACKGROUND)
            if reader.is_file and not reader.unsaved and (data := read_file(reader.path)) is not None:
                self._renew(reader, data)

    async def finish(self) -> None:
        if self._pending:
            await asyncio.wait(self._pending.values(), timeout=_PATIENCE_SECONDS)

    def _renew(self, document: Document, data: bytes) -> None:
        """Checks the saved text apart from the editor's, which may read unsaved headers and may change meanwhile."""
        try:
            snapshot = self._session.configuration.snapshot(document, data, {})
        except UserError:
            return  # The document's own report gives the reason.
        if snapshot:
            self._check(snapshot)

    def _check(self, snapshot: Snapshot) -> None:
        if not snapshot.settings.manifest_on_save:
            return
        if older := self._pending.get(snapshot.path):
            older.cancel()
        work = self._pending[snapshot.path] = self._session.scheduler.check(snapshot, Priority.BACKGROUND)
        work.add_done_callback(lambda _: self._write(snapshot, work))

    def _write(self, snapshot: Snapshot, work: "asyncio.Future[Report]") -> None:
        if self._pending.get(snapshot.path) is not work:
            return
        del self._pending[snapshot.path]
        if work.cancelled():
            return
        outcome = manifest.update(snapshot, work.result())
        if outcome.path and outcome.status is not manifest.Status.NOTHING:
            self.moved.note(snapshot.path)
        failed = outcome.status is manifest.Status.FAILED
        if not (failed or outcome.withheld):
            self._told.pop(snapshot.path, None)
        elif self._told.get(snapshot.path) != outcome.message:
            self._told[snapshot.path] = outcome.message
            kind = types.MessageType.Error if failed else types.MessageType.Warning
            self._session.client.tell(outcome.message + ("" if failed else _first_obstacle(work.result())), kind)


def _first_obstacle(report: Report) -> str:
    """Points to the first finding that kept the manifest from being written."""
    errors = [each for each in report.findings if each.severity is Severity.ERROR]
    obstacles = errors or [each for each in report.findings if each.code == NOT_CHECKED]
    return f" (see line {shown_at(obstacles[0], report.path).line})" if obstacles else ""
