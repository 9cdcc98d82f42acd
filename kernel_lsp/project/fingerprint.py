"""Tells whether a file on disk is still the one that a report was made from."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from kernel_lsp.model.digest import digest
from kernel_lsp.project.disk import MEGABYTE, version_of
from kernel_lsp.project.listing import listing
from kernel_lsp.project.tree import Trees, is_question

UNREADABLE = "unreadable"
_LARGEST_DIGESTED = 64 * MEGABYTE
_LARGEST_KEPT = MEGABYTE // 4
_VERSIONS: ContextVar[dict[str, tuple[int, ...] | None] | None] = ContextVar("versions", default=None)


def fingerprint(path: str, trees: Trees | None = None) -> str | None:
    """The digest of its bytes, or of its status if it is too large to read. None if it is absent or no plain file.

    For a path that ends with a separator it is that of the folder's `listing`, and for a question that of its answer.
    """
    if is_question(path):
        return (trees or Trees()).fingerprint(path)
    if path.endswith(os.sep):
        return digest(ascii(listing(path)).encode())
    try:
        version = _version(path)
        return _digest(path, *version) if version else None
    except PermissionError:
        return UNREADABLE
    except (OSError, ValueError):
        return None


def contents(path: str) -> tuple[str | None, bytes | None]:
    """A file's fingerprint and its bytes. Small files are kept from one keystroke to the next."""
    try:
        if (version := _version(path)) is None:
            return None, None
        return (_kept if version[0] <= _LARGEST_KEPT else _read)(path, *version)
    except PermissionError:
        return UNREADABLE, None
    except (OSError, ValueError):
        return None, None


@contextmanager
def cached_stats() -> Iterator[None]:
    """Caches `stat` for one check, in which preambles, parses and kept results ask about the same headers.

    A file that changes meanwhile is recorded as it was, so the next check notices.
    """
    token = _VERSIONS.set({})
    try:
        yield
    finally:
        _VERSIONS.reset(token)


def _version(path: str) -> tuple[int, ...] | None:
    if (known := _VERSIONS.get()) is None:
        return _look_at(path)
    if path not in known:
        try:
            known[path] = _look_at(path)
        except FileNotFoundError:
            known[path] = None
    return known[path]


def _look_at(path: str) -> tuple[int, ...] | None:
    """None for a device or a pipe, which would never end."""
    status = os.stat(path)
    return version_of(status) if stat.S_ISREG(status.st_mode) else None


def _read(path: str, size: int, *stamps: int) -> tuple[str, bytes]:
    with open(path, "rb") as file:
        data = file.read()
    return _digest(path, size, *stamps) if size > _LARGEST_DIGESTED else digest(data), data


_kept = lru_cache(maxsize=4096)(_read)


@lru_cache(maxsize=32768)
def _digest(path: str, size: int, *stamps: int) -> str:
    return digest(ascii((size, stamps[:-1])).encode()) if size > _LARGEST_DIGESTED else _read(path, size, *stamps)[0]
