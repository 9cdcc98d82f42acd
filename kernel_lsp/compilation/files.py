"""Reads files for an analysis, unsaved text first, and records what it read and what it found absent."""

import os
import re
from collections.abc import Iterable, Mapping

from kernel_lsp.model.digest import digest
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.listing import listing

_INCLUDED_NAME = re.compile(
    r'(?:#[ \t]*(?:include(?:_next)?|import)|__has_include(?:_next)?\s*\()[ \t]*([<"])([^>"\r\n\0]+)'
)


class Files:
    def __init__(self, main: SourceText, overlays: Mapping[str, bytes]) -> None:
        self.inputs: dict[str, str | None] = {}
        """The report's `inputs`: the cache key, and the include graph."""
        self.overlays = overlays
        self._main = main.path
        self._texts = {main.path: main}
        self._probed: set[str] = set()

    def read(self, path: str) -> bytes | None:
        data = self.overlays.get(path)
        if data is None:
            data = _contents(path)
        self.inputs[path] = None if data is None else digest(data)
        return data

    def text(self, path: str) -> SourceText:
        """Empty for a file that cannot be read."""
        if path not in self._texts:
            self._texts[path] = SourceText(path, self.read(path) or b"")
        return self._texts[path]

    def note(self, path: str) -> bool:
        """Records a file that a compiler read or looked for, and says whether it exists."""
        if path == self._main:
            return True
        if path not in self.inputs:
            self.inputs[path] = self.state(path)
        return self.inputs[path] is not None

    def listing(self, folder: str) -> tuple[str, ...]:
        folder = os.path.join(folder, "")
        self.note(folder)
        return listing(folder)

    def state(self, path: str) -> str | None:
        """What `note` would record, without recording it."""
        overlay = self.overlays.get(path)
        return fingerprint(path) if overlay is None else digest(overlay)

    def note_includes(self, paths: Iterable[str], search_path: tuple[str, ...], system: tuple[str, ...]) -> None:
        """Records included files, and the places where a new file would be found in the place of one."""
        own_folders = [folder for folder in search_path if folder not in system]
        for path in paths:
            if path in self._probed:
                continue
            self._probed.add(path)
            self.note(path)
            folder = max((folder for folder in system if path.startswith(folder + os.sep)), key=len, default=None)
            if folder is None:
                self._note_look_ups(path, search_path)
            else:
                for own in own_folders:
                    self.note(own + path[len(folder) :])

    def _note_look_ups(self, includer: str, search_path: tuple[str, ...]) -> None:
        for bracket, name in _INCLUDED_NAME.findall(self.text(includer).text):
            beside = [os.path.dirname(includer)] if bracket == '"' else []
            for folder in (*beside, *search_path):
                if self.note(os.path.normpath(os.path.join(folder, name))):
                    break


def _contents(path: str) -> bytes | None:
    try:
        # A device or a pipe would never end.
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    except OSError:
        pass
    return None
