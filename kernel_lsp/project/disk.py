"""Reads the project's files, and remembers enough to tell when they have changed."""

import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import decode

MEGABYTE = 1 << 20
COARSEST_CLOCK_NS = 2 * 10**9
Seen = TypeVar("Seen")


def read_bytes(path: str, limit: int) -> bytes:
    """Raises a UserError that names the cause, and leaves naming the file to the caller."""
    try:
        status = os.stat(path)
        # Opening a pipe or a device could block, or never end.
        if not stat.S_ISREG(status.st_mode):
            raise UserError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
        refuse_past(limit, status.st_size)
        with open(path, "rb") as file:
            return file.read()
    except (OSError, ValueError) as error:
        raise UserError(f"it cannot be read: {getattr(error, 'strerror', None) or error}") from None


def refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise UserError(f"it is larger than the limit of {limit // MEGABYTE} MB")


def version_of(status: os.stat_result) -> tuple[int, ...]:
    """A key to keep what was read under. A file that has just changed may change again with the same time stamp."""
    now = time.time_ns()
    is_fresh = abs(now - status.st_mtime_ns) < COARSEST_CLOCK_NS
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns, now * is_fresh


def folders_upward(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # A folder counts only as being there: `.git` changes all the time.
    return () if stat.S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_ctime_ns, status.st_size)


class Disk:
    def __init__(self) -> None:
        self._seen: dict[tuple[Callable[[str], Any], str], Any] = {}

    def look(self, probe: Callable[[str], Seen], path: str) -> Seen:
        """`probe(path)`, asked once and then again only by `has_changed`."""
        if (probe, path) not in self._seen:
            self._seen[probe, path] = probe(path)
        seen: Seen = self._seen[probe, path]
        return seen

    def exists(self, path: str) -> bool:
        return self.look(_stamp, path) is not None

    def is_file(self, path: str) -> bool:
        return bool(self.look(_stamp, path))

    def text(self, path: str, limit: int) -> str:
        self.look(_stamp, path)
        data = read_bytes(path, limit)
        try:
            # By the byte order mark, which it drops. Windows PowerShell redirects to UTF-16.
            return decode(data, json.detect_encoding(data))
        except UnicodeDecodeError as error:
            raise UserError(f"it is not valid {error.encoding.upper()}: {error.reason}. Save it as UTF-8") from None

    def has_changed(self) -> bool:
        return any(probe(path) != seen for (probe, path), seen in list(self._seen.items()))
