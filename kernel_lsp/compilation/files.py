"""Reads files for an analysis, unsaved text first, and records what it read and what it found absent."""

import codecs
import os
from collections.abc import Mapping

from kernel_lsp.model.digest import digest
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.fingerprint import UNREADABLE, contents, fingerprint
from kernel_lsp.project.listing import listing
from kernel_lsp.project.tree import Trees


class Files:
    def __init__(self, main: SourceText, overlays: Mapping[str, bytes]) -> None:
        self.inputs: dict[str, str | None] = {}
        """The report's `inputs`: the cache key, and the include graph."""
        self.overlays = overlays
        self.generated: dict[str, bytes] = {}
        """Texts that we made from other inputs. They are on no disk, and each is named by its digest."""
        self.trees = Trees()
        self._main = main.path
        self._texts = {main.path: main}

    def read(self, path: str) -> bytes | None:
        if path in self.generated:
            return self.generated[path]
        data = self.overlays.get(path)
        self.inputs[path], data = contents(path) if data is None else (digest(data), data)
        return data

    def text(self, path: str) -> SourceText:
        """Empty for a file that cannot be read."""
        if path not in self._texts:
            self._texts[path] = SourceText(path, self.read(path) or b"")
        return self._texts[path]

    def why_unreadable(self, path: str) -> str | None:
        """Why an existing file is not source text, as the end of a sentence that starts "the file"."""
        data = self.text(path).data
        if self.inputs.get(path) == UNREADABLE:
            return "may not be read: permission is denied"
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "is saved as UTF-16, which the compiler does not read. Save it as UTF-8"
        return "holds NUL bytes, so it is binary or UTF-16 and not source text" if b"\0" in data[:8192] else None

    def note(self, path: str) -> bool:
        """Records a file that a compiler read or looked for, and says whether it exists."""
        if path == self._main or path in self.generated:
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
        return fingerprint(path, self.trees) if overlay is None else digest(overlay)
