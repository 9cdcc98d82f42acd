"""Joins the features to the protocol, and runs the server from `initialize` to `exit`."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from kernel_lsp import __version__
from kernel_lsp.engine.scheduler import Scheduler
from kernel_lsp.engine.worker import Worker
from kernel_lsp.server import (
    advice,
    code_actions,
    completion,
    hints,
    hover,
    inactive_code,
    navigation,
    renaming,
    signature_help,
    uris,
)
from kernel_lsp.server.client import Client
from kernel_lsp.server.commands import COMMANDS, Context, execute
from kernel_lsp.server.manifests import Manifests
from kernel_lsp.server.session import Session
from kernel_lsp.server.source_findings import DiagnosticsWithSources
from kernel_lsp.server.status import keep_informed
from kernel_lsp.server.transport import Protocol, faults_kept_private, read_in_background
from kernel_lsp.server.watcher import Watcher
from kernel_lsp.server.workspace import Workspace

logger = logging.getLogger(__name__)

_REQUESTS: list[tuple[str, Callable[[Session, Any], Awaitable[object]], object]] = [
    (types.TEXT_DOCUMENT_HOVER, hover.hover, None),
    (types.TEXT_DOCUMENT_DEFINITION, navigation.definition, None),
    (types.TEXT_DOCUMENT_REFERENCES, navigation.references, None),
    (types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, renaming.highlights, None),
    (types.TEXT_DOCUMENT_RENAME, renaming.rename, None),
    (types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, inactive_code.tokens, inactive_code.LEGEND),
    (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, navigation.document_symbols, None),
    (types.WORKSPACE_SYMBOL, navigation.workspace_symbols, None),
    (types.TEXT_DOCUMENT_INLAY_HINT, hints.inlay_hints, None),
    (types.TEXT_DOCUMENT_CODE_LENS, hints.code_lenses, None),
    (types.TEXT_DOCUMENT_COMPLETION, completion.complete, completion.OPTIONS),
    (types.TEXT_DOCUMENT_SIGNATURE_HELP, signature_help.signature_help, signature_help.OPTIONS),
    (types.TEXT_DOCUMENT_CODE_ACTION, code_actions.code_actions, code_actions.OPTIONS),
]
_ALL_FILES = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**"), "file")]
)


class _Server(LanguageServer):
    protocol: Protocol

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__("kernel-lsp", __version__, protocol_cls=Protocol)
        session = self._session = Session(Client(self), scheduler)
        self._diagnostics = DiagnosticsWithSources(session)
        self._manifests = Manifests(session)
        hints.keep_fresh(session)
        keep_informed(session)
        advice.give_when_idle(session)
        workspace = self._workspace_index = Workspace(session)
        self._watcher = Watcher(session, workspace.outdate)
        for method, handler, options in _REQUESTS:
            answer = partial(handler, session)
            is_search = method == types.WORKSPACE_SYMBOL
            self._answer(method, partial(workspace.symbols, answer) if is_search else answer, options)
        self._answer(types.WORKSPACE_EXECUTE_COMMAND, partial(execute, Context(session, workspace)))
        self.protocol.fm.commands.update(COMMANDS)  # Only so that pygls announces them.
        self._answer(types.TEXT_DOCUMENT_DIAGNOSTIC, self._diagnostics.pull)
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.INITIALIZED, self._initialized)
        self._answer(types.SHUTDOWN, lambda _: self.stop())
        self._on(types.TEXT_DOCUMENT_DID_OPEN, lambda params: session.open(params.text_document))
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, session.change)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: session.close(params.text_document.uri))
        self._on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, session.configuration.settings_changed)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, session.configuration.folders_changed)
        self._on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._files_changed)
        self._on(types.WORKSPACE_DID_RENAME_FILES, self._files_renamed, _ALL_FILES)

    def _on(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        def handle(params: Any) -> None:
            with faults_kept_private():
                handler(params)

        self.feature(method, options)(handle)

    def _answer(self, method: str, handler: Callable[[Any], Awaitable[object]], options: object = None) -> None:
        async def answer(params: Any) -> object:  # pygls would pass the server to a parameter of type `object`.
            with faults_kept_private():
                return await handler(params)

        self.feature(method, options)(answer)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._session.configuration.initialize(params)
        pull = types.DiagnosticOptions(
            inter_file_dependencies=True, workspace_diagnostics=False, identifier="kernel-lsp"
        )
        self.protocol.fm.feature_options[types.TEXT_DOCUMENT_DIAGNOSTIC] = (
            pull if self._diagnostics.offers_pull else None
        )

    def _initialized(self, _: object) -> None:
        self._session.configuration.start()
        self._session.client.spawn(self._watcher.run())
        self._session.client.spawn(self._manifests.moved.run())

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            if change.type == types.FileChangeType.Deleted and (path := uris.path_of(change.uri)):
                self._manifests.moved.report_gone(path)
        self._look_again()

    def _files_renamed(self, params: types.RenameFilesParams) -> None:
        for file in params.files:
            if path := uris.path_of(file.old_uri):
                self._manifests.moved.report_gone(path, uris.path_of(file.new_uri))
        self._look_again()

    def _look_again(self) -> None:
        self._watcher.look_now()
        self._workspace_index.outdate()

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        if document := self._session.documents.get(params.text_document.uri):
            self._session.configuration.refresh()
            self._manifests.saved(document)
            self._session.stored.flush(document)
            self._watcher.look_now()

    async def stop(self) -> None:
        """Saving and quitting in one go must still leave the manifest."""
        await self._manifests.finish()
        await self._session.stored.finish()
        self._session.client.stop_background_work()

    def report_server_error(self, error: Exception, source: object) -> None:
        # pygls wraps an exception that it did not expect, and keeps the traceback as data. The others are answers.
        if (traceback := getattr(error, "data", None)) or not isinstance(error, JsonRpcException):
            logger.error("%s %s", error, traceback or "")


def run(worker: Worker, requests: BinaryIO, responses: BinaryIO) -> int:
    return asyncio.run(_serve(worker, requests, responses))


async def _serve(worker: Worker, requests: BinaryIO, responses: BinaryIO) -> int:
    scheduler = Scheduler(worker)
    server = _Server(scheduler)
    server.protocol.set_writer(StdoutWriter(responses))
    inbox: asyncio.Queue[bytes | None] = asyncio.Queue()
    read_in_background(requests, inbox)
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows.
            asyncio.get_running_loop().add_signal_handler(number, inbox.put_nowait, None)
    try:
        while server.protocol.exit_status is None and (body := await inbox.get()) is not None:
            server.protocol.receive(body)
            # A request's handler starts now, and so sees the text that the request was about.
            await asyncio.sleep(0)
        await server.stop()
    except BrokenPipeError:
        logger.warning("the client has gone")
    finally:
        scheduler.close()
    return 1 if server.protocol.exit_status is None else server.protocol.exit_status
