"""An open document: its text, and what is known of that text."""

import asyncio
import codecs
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsprotocol import types

from kernel_lsp.model.finding import Edit
from kernel_lsp.model.report import Report
from kernel_lsp.model.text import SourceText, decode
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.positions import Ruler

_LARGEST_READ = 64 * 2**20


class Checked(NamedTuple):
    text: SourceText
    report: Report


@dataclass(eq=False)
class Document:
    uri: str
    is_file: bool
    language_id: str
    version: int
    text: SourceText
    binary: str | None = None
    """The file that it is the text form of, as `kernel-lsp.binaryText` gave it."""
    unsaved: bool = False
    is_edited: bool = False
    """Since it was opened."""
    closed: bool = False
    snapshot: Snapshot | None = None
    """What is being checked; None if the document cannot be, or is excluded."""
    report: Report | None = None
    """The newest report on `snapshot`, early or final. Never one on older text."""
    last: Checked | None = None
    """The newest final report, whatever its text."""
    last_complete: Checked | None = None
    """The newest that left nothing unchecked. Half-typed code seldom does."""
    unadvised: Report | None = None
    """A report whose follow-up check at idle failed, so that nothing waits for it."""
    work: "asyncio.Future[Any] | None" = None
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def path(self) -> str:
        return self.text.path

    @property
    def final(self) -> Report | None:
        return self.report if self.report and self.report.final else None

    @property
    def judged(self) -> Report | None:
        """The report, once its findings are final."""
        return self.report if self.report and (self.report.final or self.report.awaits_tables) else None

    def apply(self, change: types.TextDocumentContentChangeEvent, encoding: str) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            span = Ruler(self.text, encoding).span(change.range)
            self.text = SourceText(self.path, self.text.edited([Edit(span, decode(to_bytes(change.text)))]))
        else:
            self.text = SourceText(self.path, to_bytes(change.text))
        self.unsaved = self.is_edited = True

    def wake(self) -> None:
        """Has everything in `until` look again."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        """Also returns when the document is closed."""
        while not (self.closed or condition()):
            await self._changed.wait()

    async def until_final(self) -> None:
        await self.until(lambda: self.final)


def to_bytes(text: str) -> bytes:
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    return text.encode("utf-8", "replace")


def read_file(path: str) -> bytes | None:
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_READ:
            return None
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def is_saved_as(text: SourceText, saved: bytes) -> bool:
    """Whether an editor would show `saved` as `text`. Editors hide the mark, the encoding and the last line end."""
    saved = saved.removeprefix(codecs.BOM_UTF8)
    lines = to_bytes(text.text).rstrip(b"\r\n").splitlines()
    return any(
        to_bytes(saved.decode(codec, "replace")).rstrip(b"\r\n").splitlines() == lines for codec in ("utf-8", "latin-1")
    )
