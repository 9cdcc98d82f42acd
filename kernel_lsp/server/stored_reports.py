"""Keeps the reports on open documents in the cache, so that they outlive the server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from kernel_lsp.engine.cache import Cache
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.document import Document

_IDLE_SECONDS = 2.0


class _Pending(NamedTuple):
    snapshot: Snapshot
    report: Report
    timer: asyncio.TimerHandle


class StoredReports:
    """One thread reads and writes, so a report that was stored at a close is there for the next open."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._pending: dict[Document, _Pending] = {}

    def load(self, snapshot: Snapshot) -> "asyncio.Future[Report | None]":
        return asyncio.get_running_loop().run_in_executor(self._thread, Cache(interactive=True).load, snapshot)

    def keep(self, document: Document, snapshot: Snapshot, report: Report) -> None:
        """A report on unsaved text waits until the typing has stopped."""
        self._take(document)
        delay = _IDLE_SECONDS if document.unsaved else 0
        timer = asyncio.get_running_loop().call_later(delay, self.flush, document)
        self._pending[document] = _Pending(snapshot, report, timer)

    def _take(self, document: Document) -> _Pending | None:
        if pending := self._pending.pop(document, None):
            pending.timer.cancel()
        return pending

    def flush(self, document: Document) -> None:
        if pending := self._take(document):
            self._thread.submit(_store, pending.snapshot, pending.report)

    async def finish(self) -> None:
        for document in list(self._pending):
            self.flush(document)
        await asyncio.wrap_future(self._thread.submit(lambda: None))


def _store(snapshot: Snapshot, report: Report) -> None:
    cache = Cache(interactive=True)
    cache.store(snapshot, report)
    cache.trim()
