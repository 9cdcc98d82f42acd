"""Turns spans in any file into the client's locations and edits."""

import os
from collections.abc import Iterable

from lsprotocol import types

from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.server import uris
from kernel_lsp.server.document import Document, read_file
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.session import Session


class Locator:
    """Serves one response, and reads each file for it at most once."""

    def __init__(self, session: Session) -> None:
        self._client = session.client
        self._open = {document.path: document for document in session.documents.values()}
        self._rulers: dict[str, Ruler] = {}

    def ruler(self, path: str) -> Ruler:
        if path not in self._rulers:
            document = self._open.get(path)
            text = document.text if document else SourceText(path, read_file(path) or b"")
            self._rulers[path] = Ruler(text, self._client.encoding, sent=document is not None)
        return self._rulers[path]

    def uri(self, path: str) -> str:
        """The client's own spelling, where it has given one."""
        return self._open[path].uri if path in self._open else uris.uri_of(path)

    def range(self, span: Span) -> types.Range:
        return self.ruler(span.path).range(span)

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        by_path: dict[str, list[types.TextEdit]] = {}
        for edit in edits:
            by_path.setdefault(edit.span.path, []).append(types.TextEdit(self.range(edit.span), printable(edit.text)))
        if not self._client.can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={self.uri(path): changes for path, changes in by_path.items()})
        can_create = "create" in (self._client.can("workspace.workspace_edit.resource_operations") or ())
        new = [path for path in by_path if can_create and path not in self._open and not os.path.lexists(path)]
        options = types.CreateFileOptions(ignore_if_exists=True)
        creations = [types.CreateFile(self.uri(path), options=options) for path in new]
        changes = [types.TextDocumentEdit(self._versioned(path), by_path[path]) for path in by_path]
        return types.WorkspaceEdit(document_changes=[*creations, *changes])

    def _versioned(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        document: Document | None = self._open.get(path)
        version = document.version if document else None
        return types.OptionalVersionedTextDocumentIdentifier(uri=self.uri(path), version=version)
