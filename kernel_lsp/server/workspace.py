"""The kernels and specializations of the whole workspace, closed files included."""

import asyncio
import re
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from lsprotocol import types

from kernel_lsp.engine.cache import Cache
from kernel_lsp.engine.worker import Worker
from kernel_lsp.model.coverage import State
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.features import Symbol, SymbolKind
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.spelling import matches_loosely
from kernel_lsp.model.text import printable
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.languages import Language
from kernel_lsp.project.loader import Project
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server import command_worker
from kernel_lsp.server.document import Document
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session
from kernel_lsp.server.status import why_incomplete
from kernel_lsp.server.views import View

_STALE = "kernel-lsp/stale"
_MOST_FILES = 500
_FRESH_SECONDS = 5.0
"""Editors search for symbols on every keystroke, so a scan is reused for this long."""
_PATIENCE_SECONDS = 3.0
"""How long that search waits for a scan before it answers with what is known."""

# Compiling every file of a C++ project would take as long as its build.
_MAY_SPECIALIZE = re.compile(rb"jit|JIT|Jit|proteus|PROTEUS|annotate")
# A kernel, or a macro in a lambda's captures or after them.
_WORTH_A_GLANCE = re.compile(rb"__global__|\[[=&\w\s,]*+(?:\]\s*[A-Z][A-Z_]{3}|(?<=[A-Z_]{4})\()")
_GLANCE = "kernel_lsp.actions.glance:unchecked_kernels"


class _Entry(NamedTuple):
    role: str
    symbol: Symbol


class Workspace:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._reports: dict[str, Report] = {}
        """Of the files as they are on disk. A scan's thread fills it."""
        self._omitted = 0
        self._scan: asyncio.Task[None] | None = None
        self._scanned_at = -_FRESH_SECONDS
        self._listed: dict[Document, object] = {}
        session.listeners.append(self._compare)
        session.configuration.listeners.append(self.outdate)

    def outdate(self) -> None:
        """Tells the editor that what it shows of the workspace may no longer hold."""
        self._scanned_at = -_FRESH_SECONDS
        if self._session.client.asked_for("stale"):
            self._session.client.notify(_STALE, {})

    def _compare(self, document: Document) -> None:
        if document.closed:
            if self._listed.pop(document, None) and document.unsaved:
                self.outdate()
        elif self._scan and document.final and document.is_file:
            now = _entries(document.final), document.final.complete
            if self._listed.get(document) != now:
                self._listed[document] = now
                self.outdate()

    async def kernels(self) -> View:
        if self._scan:  # It may have passed a file that has changed since.
            await asyncio.wait([self._scan])
        await asyncio.shield(self._start_scan())
        documents = [document for document in self._session.documents.values() if document.is_file]
        for document in documents:
            await document.until_final()
        reports = self._reports | {document.path: document.final for document in documents if document.final}
        locator = Locator(self._session)
        files = [self._file(reports[path], locator) for path in sorted(reports)]
        shown = [file for file in files if file["entries"] or (file["note"] and file["path"] in self._reports)]
        return {"kind": "kernels", "files": shown, "omitted": self._omitted}

    async def symbols(
        self,
        of_open_files: Callable[[types.WorkspaceSymbolParams], Awaitable[Any]],
        params: types.WorkspaceSymbolParams,
    ) -> list[types.SymbolInformation]:
        if time.monotonic() - self._scanned_at > _FRESH_SECONDS:
            await asyncio.wait([self._start_scan()], timeout=_PATIENCE_SECONDS)
        found = list(await of_open_files(params))
        is_open = {document.path for document in self._session.documents.values()}
        locator = Locator(self._session)
        for path, report in sorted(self._reports.copy().items()):
            for _, symbol in () if path in is_open else _entries(report):
                if matches_loosely(params.query, symbol.name):
                    kind, location = types.SymbolKind[symbol.kind], locator.location(symbol.selection)
                    found.append(types.SymbolInformation(location=location, name=printable(symbol.name), kind=kind))
        return found

    def _file(self, report: Report, locator: Locator) -> dict[str, Any]:
        def entry(role: str, symbol: Symbol) -> dict[str, Any]:
            start = locator.range(symbol.selection).start
            words = {"name": printable(symbol.name), "role": role, "detail": printable(symbol.detail)}
            return {**words, "position": {"line": start.line, "character": start.character}}

        return {
            "uri": locator.uri(report.path),
            "path": report.path,
            "note": "" if report.complete else printable(why_incomplete(report)),
            "entries": [entry(*each) for each in _entries(report)],
        }

    def _start_scan(self) -> "asyncio.Task[None]":
        if self._scan is None or self._scan.done():
            self._scan = self._session.client.spawn(self._run_scan())
        return self._scan

    async def _run_scan(self) -> None:
        configuration = self._session.configuration
        await configuration.until_known()
        projects = {folder: configuration.new_project(folder) for folder in configuration.folders}
        stopped = threading.Event()
        try:
            await command_worker.with_worker(
                self._session.client, "finding kernels", partial(self._read, projects, stopped)
            )
        finally:
            stopped.set()  # The server cannot end before the thread does.
        self._scanned_at = time.monotonic()

    def _read(self, projects: dict[str, Project], stopped: threading.Event, worker: Worker) -> None:
        cache = Cache()
        scanned: set[str] = set()
        omitted = 0
        for snapshot in _candidates(projects, stopped):
            report = cache.load(snapshot)
            if report is None and snapshot.language.is_c_family and not _MAY_SPECIALIZE.search(snapshot.data):
                with suppress(UserError):  # The check will say what is wrong.
                    report = worker.call(_GLANCE, snapshot)
            if report and report.complete and not _entries(report):
                continue
            if len(scanned) == _MOST_FILES:
                omitted += 1
                continue
            if report is None:
                *_, report = worker.reports(snapshot, interactive=False)
                cache.store(snapshot, report)
            self._reports[snapshot.path] = report
            scanned.add(snapshot.path)
        cache.trim()
        self._reports = {path: self._reports[path] for path in scanned}
        self._omitted = omitted


def _candidates(projects: dict[str, Project], stopped: threading.Event) -> Iterator[Snapshot]:
    seen: set[str] = set()
    # Where folders are nested, the inner one comes first, and its settings hold.
    for top, project in sorted(projects.items(), reverse=True):
        for path in files_under(top, project):
            if stopped.is_set():
                return
            if path not in seen and not project.is_excluded(path):
                seen.add(path)
                with suppress(UserError):
                    if _may_have_kernels(snapshot := project.snapshot(path)):
                        yield snapshot


def _may_have_kernels(snapshot: Snapshot) -> bool:
    language, data = snapshot.language, snapshot.data
    if language.is_c_family:
        return language.is_gpu or bool(_MAY_SPECIALIZE.search(data) or _WORTH_A_GLANCE.search(data))
    if language is Language.LLVM_IR or language.is_mlir:
        return b"kernel" in data or bool(_MAY_SPECIALIZE.search(data))
    return True


def _entries(report: Report) -> list[_Entry]:
    """What `inspect` lists as kernels and specializations, and the lambdas that libraries launch."""
    from kernel_lsp.areas.jit.table import JitTable  # Their imports would slow the start.
    from kernel_lsp.areas.workitem.table import WorkitemTable

    entries: dict[tuple[str, str, int], _Entry] = {}
    for table in report.tables:
        inspected = {} if isinstance(table, WorkitemTable) and table.is_for_a_gpu else table.inspect()
        symbols = {(symbol.name, symbol.selection.line): symbol for symbol in table.symbols(report.path)}
        for key, role in (("kernels", "kernel"), ("specializations", "specialization")):
            for row in inspected.get(key, ()):
                if "header" not in row:
                    name, line = row["name"], row.get("line") or 0
                    span = Span(report.path, line, 1, line, 1)
                    symbol = symbols.get((name, line)) or Symbol(name, SymbolKind.FUNCTION, span, span)
                    detail = f"PoCL's handler is {row['handler']}" if row.get("handler") else symbol.detail
                    entries[role, name, line] = _Entry(role, symbol._replace(detail=detail))
        for symbol in table.library_lambdas(report.path) if isinstance(table, JitTable) else ():
            entries["specialization", symbol.name, symbol.selection.line] = _Entry("specialization", symbol)
    listed = {line or name for _, name, line in entries}
    for kernel in report.coverage:
        if (kernel.span.line or kernel.name) not in listed:
            is_glanced = kernel.state is State.NOT_CHECKED and not kernel.reason
            detail = "checked when opened" if is_glanced else kernel.state.replace("-", " ")
            symbol = Symbol(kernel.name, SymbolKind.FUNCTION, kernel.span, kernel.span, detail)
            entries["kernel", kernel.name, kernel.span.line] = _Entry("kernel", symbol)
    return sorted(entries.values(), key=lambda entry: entry.symbol.selection.sort_key)
