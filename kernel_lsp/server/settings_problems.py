"""Shows what is wrong with a settings file on that file, for as long as it lasts."""

import re

from lsprotocol import types

from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.server import uris
from kernel_lsp.server.client import Client
from kernel_lsp.server.document import read_file
from kernel_lsp.server.positions import Ruler

_PLACE = re.compile(r"\(at (?:line (\d+), column \d+|end of document)\)")
_KEY = re.compile(r"`(?:[\w-]+\.)*([\w-]+)`")


class SettingsProblems:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._shown: dict[str, list[types.Diagnostic]] = {}

    @property
    def files(self) -> list[str]:
        return list(self._shown)

    def show(self, path: str, problems: list[str]) -> None:
        items = []
        if problems:
            text = SourceText(path, read_file(path) or b"")
            items = [self._diagnostic(text, problem.removeprefix(f"{path}: ")) for problem in problems]
        if items != self._shown.pop(path, []):
            params = types.PublishDiagnosticsParams(uri=uris.uri_of(path), diagnostics=items)
            self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        if items:
            self._shown[path] = items

    def _diagnostic(self, text: SourceText, problem: str) -> types.Diagnostic:
        where = Ruler(text, self._client.encoding).range(text.span_of_line(_line_of(problem, text)))
        return types.Diagnostic(
            range=where, message=printable(problem), severity=types.DiagnosticSeverity.Error, source="kernel-lsp"
        )


def _line_of(problem: str, text: SourceText) -> int:
    """tomllib tells a place only in the words of an error, and none for a key."""
    if place := _PLACE.search(problem):
        return int(place[1] or text.position(len(text.text.rstrip())).line)
    key = _KEY.search(problem)
    found = key and re.search(rf"""^[^#\n]*?(?<![\w-]){key[1]}["']?\s*[=\]]""", text.text, re.MULTILINE)
    return text.position(found.start()).line if found else 1
