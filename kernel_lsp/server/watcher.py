"""Notices changes made outside the editor, to headers, settings and compilation databases."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from lsprotocol import types

from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.digest import digest
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.languages import LANGUAGE_OF_SUFFIX
from kernel_lsp.project.tree import Trees
from kernel_lsp.server.document import Document
from kernel_lsp.server.session import Session

_POLL_SECONDS = 1.0
_POLL_SECONDS_WITH_EVENTS = 5.0
"""A client's watcher sees only the workspace, and headers may lie anywhere."""

_PATTERNS = (
    "**/{kernel-lsp.toml,pyproject.toml,compile_commands.json,compile_flags.txt}",
    "**/*.{" + ",".join(suffix[1:] for suffix in LANGUAGE_OF_SUFFIX) + "}",
)


class Watcher:
    """One way to find changes, by comparing with the disk. The client's events only make it look sooner."""

    def __init__(self, session: Session, on_new_binary: Callable[[], None]) -> None:
        self._session = session
        self._on_new_binary = on_new_binary
        """Called when the file behind an open text form has changed."""
        self._due = asyncio.Event()
        self._acted_on: WeakKeyDictionary[Document, dict[str, str | None]] = WeakKeyDictionary()

    def look_now(self) -> None:
        self._due.set()

    async def run(self) -> None:
        client = self._session.client
        interval = _POLL_SECONDS
        if client.can("workspace.did_change_watched_files.dynamic_registration"):
            interval = _POLL_SECONDS_WITH_EVENTS
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(p) for p in _PATTERNS])
            watch = types.Registration("watched-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            client.request_unheeded(types.CLIENT_REGISTER_CAPABILITY, types.RegistrationParams([watch]))
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._due.wait(), interval)
            self._due.clear()
            await asyncio.wait([client.spawn(self._look())])

    async def _look(self) -> None:
        self._session.configuration.refresh()
        reports = {document: document.final for document in self._session.documents.values() if document.final}
        expected = {document: _read_from_disk(document) for document in reports}
        paths = {path for inputs in expected.values() for path in inputs}
        trees = Trees()
        digests = await asyncio.to_thread(lambda: {path: fingerprint(path, trees) for path in paths})
        for document, inputs in expected.items():
            if document.final is not reports[document]:
                continue
            changed = {path: digests[path] for path, known in inputs.items() if digests[path] != known}
            # Act once on each state of the disk, so that a file which we cannot read as clang does starts no loop.
            if changed and changed != self._acted_on.get(document):
                self._session.check(document, Priority.BACKGROUND)
                if document.binary in changed:
                    self._on_new_binary()
            self._acted_on[document] = changed


def _read_from_disk(document: Document) -> dict[str, str | None]:
    if not (document.snapshot and document.final):
        return {}
    snapshot = document.snapshot
    inputs = {path: known for path, known in document.final.inputs.items() if path not in snapshot.overlays}
    if snapshot.language.is_binary:
        inputs[snapshot.path] = digest(snapshot.data)
    return inputs
