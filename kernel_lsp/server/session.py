"""The open documents, and keeping a current report on each."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from kernel_lsp.engine.scheduler import Priority, Scheduler
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.report import Report, Table, unchecked_report
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server import progress, uris
from kernel_lsp.server.client import Client
from kernel_lsp.server.configuration import Configuration
from kernel_lsp.server.document import Checked, Document, is_saved_as, read_file, to_bytes
from kernel_lsp.server.stored_reports import StoredReports

logger = logging.getLogger(__name__)


class Session:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self.client = client
        self.scheduler = scheduler
        self.configuration = Configuration(client, self.check_all)
        self.stored = StoredReports()
        self.documents: dict[str, Document] = {}
        self.listeners: list[Callable[[Document], None]] = []
        """Called when a document's report is replaced or withdrawn, and when it is closed."""

    def open(self, item: types.TextDocumentItem) -> None:
        self.close(item.uri)
        binary = uris.binary_behind(item.uri, of_files=self.client.asked_for("binaryTexts"))
        path = None if binary else uris.path_of(item.uri)
        name = uris.text_form_path(binary) if binary else path or uris.stand_in_path(item.uri, self.configuration.home)
        text = SourceText(name, to_bytes(item.text))
        language_id = getattr(item.language_id, "value", item.language_id)
        document = self.documents[item.uri] = Document(item.uri, path is not None, language_id, item.version, text)
        document.binary = binary
        saved = read_file(text.path)
        document.unsaved = saved is None or not is_saved_as(text, saved)
        self.check(document, Priority.EDIT)
        if document.unsaved:
            self.check_readers_of(document)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.apply(change, self.client.encoding)
            document.version = params.text_document.version
            self.check(document, Priority.EDIT)
            self.check_readers_of(document)

    def close(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            document.closed = True
            self.stored.flush(document)
            self._withdraw(document)
            self.scheduler.forget(document.path)
            if document.unsaved:
                self.check_readers_of(document)

    def overlays(self, reader: Document) -> dict[str, bytes]:
        """The unsaved text of the other documents. A file may be opened by one name and included by another."""
        others = [other for other in self.documents.values() if other.unsaved and other.is_file and other is not reader]
        return {name: other.text.data for other in others for name in _names(other)}

    def readers_of(self, header: Document) -> list[Document]:
        names = _names(header)
        return [
            reader
            for reader in self.documents.values()
            if reader is not header and reader.last and any(name in reader.last.report.inputs for name in names)
        ]

    def check_readers_of(self, header: Document) -> None:
        for reader in self.readers_of(header):
            self.check(reader, Priority.BACKGROUND)

    def check_all(self) -> None:
        for document in self.documents.values():
            self.check(document, Priority.BACKGROUND)

    def check(self, document: Document, priority: Priority) -> None:
        """Drops what is known of the document, and starts afresh."""
        self._withdraw(document)
        if not self.configuration.known:
            return
        try:
            document.snapshot = self.configuration.snapshot(document, document.text.data, self.overlays(document))
        except Exception as error:
            self._accept(document, _failure(document, error))
            return
        if document.snapshot is None:
            self._accept(document, Report(document.path))
            return
        if document.is_edited:
            self._start(document, document.snapshot, priority)
        else:
            document.work = self.stored.load(document.snapshot)
            document.work.add_done_callback(partial(self._restore, document, priority))

    def _restore(self, document: Document, priority: Priority, load: "asyncio.Future[Report | None]") -> None:
        if load is not document.work or load.cancelled() or document.snapshot is None:
            return
        report = None if load.exception() else load.result()
        if report is None:
            self._start(document, document.snapshot, priority)
        elif self._is_outdated(document, document.snapshot, report):
            self.check(document, priority)
        else:
            self._accept(document, report)
            # The worker learns the file now, so that the first edit is as quick as any.
            document.work = self.scheduler.check(document.snapshot, Priority.BACKGROUND)
            document.work.add_done_callback(partial(self._finish, document))

    def _start(self, document: Document, snapshot: Snapshot, priority: Priority) -> None:
        work = document.work = self.scheduler.check(snapshot, priority, partial(self._accept, document))
        work.add_done_callback(partial(self._finish, document))
        name = printable(os.path.basename(document.path))
        self.client.spawn(progress.show_while(self.client, work, f"checking {name}"))

    async def settled(self, uri: str) -> Document | None:
        """The document, once its present text has a final report. An edit before that voids the request."""
        document = self.documents.get(uri)
        if document is None:
            return None
        text = document.text
        await document.until(lambda: document.final or document.text is not text)
        if document.text is not text:
            raise JsonRpcContentModified
        return None if document.closed else document

    async def ask(self, document: Document, question: Query) -> Answer:
        if document.snapshot is None:
            return Answer()
        text = document.text
        answer = self.scheduler.ask(document.snapshot, question)
        answer.add_done_callback(lambda _: document.wake())

        def is_void() -> bool:
            return document.closed or document.text is not text

        try:
            await document.until(lambda: answer.done() or is_void())
            if is_void():
                raise JsonRpcContentModified
            return answer.result()
        except UserError as error:
            logger.warning("no %s for %s: %s", question.kind, document.path, error)
            return Answer()
        finally:
            answer.cancel()

    def _withdraw(self, document: Document) -> None:
        if document.work:
            document.work.cancel()
        document.work = document.snapshot = document.report = None
        self._announce(document)

    def _finish(self, document: Document, work: "asyncio.Future[Report]") -> None:
        if work is not document.work or work.cancelled() or document.snapshot is None:
            return
        report = _failure(document, error) if (error := work.exception()) else work.result()
        if self._is_outdated(document, document.snapshot, report):
            self.check(document, Priority.BACKGROUND)
        elif report != document.report:
            if not error:
                self.stored.keep(document, document.snapshot, report)
            self._accept(document, report)

    def _is_outdated(self, document: Document, snapshot: Snapshot, report: Report) -> bool:
        """A header may have been edited before this report showed that the document reads it."""
        then, now = snapshot.overlays, self.overlays(document)
        return any(then.get(path) != now.get(path) for path in {*then, *now} if path in report.inputs)

    def _accept(self, document: Document, report: Report) -> None:
        document.report = report
        if report.final:
            document.last = Checked(document.text, report)
            document.last_complete = document.last if report.complete else document.last_complete
        self._announce(document)

    def _announce(self, document: Document) -> None:
        for listener in self.listeners:
            listener(document)
        document.wake()


def _failure(document: Document, error: BaseException) -> Report:
    if isinstance(error, UserError):
        return unchecked_report(document.path, str(error).removeprefix(f"{document.path}: "))
    logger.error("no report on %s", document.path, exc_info=error)
    return unchecked_report(document.path, "kernel-lsp met a fault of its own; the log has the details")


def _names(document: Document) -> set[str]:
    return {document.path, os.path.realpath(document.path)}


def tables_of(document: Document | None) -> Iterable[Table]:
    return document.report.tables if document and document.report else ()
