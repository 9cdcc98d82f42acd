"""Keeps reports on disk, for as long as all that they were made from stays the same."""

import dataclasses
import io
import os
import pickle
import zlib
from contextlib import suppress
from enum import Enum
from functools import cached_property
from typing import Any

from kernel_lsp.model.digest import digest
from kernel_lsp.model.report import Report, Table
from kernel_lsp.project.atomic import write_atomically
from kernel_lsp.project.disk import MEGABYTE, read_bytes
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.installed import installed_for
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.tree import Trees
from kernel_lsp.project.user_cache import cache_folder, tools_digest, trim

LARGEST_CACHE = 256 * MEGABYTE
# One for each first digit of a key, so that a run which stores one report trims only that part.
_SHELVES = 16
_DATA_PACKAGES = tuple(f"kernel_lsp.{name}." for name in ("model", "project", "frontends", "flow", "areas"))


def default_folder() -> str:
    return cache_folder("reports")


class Cache:
    """For one run: a file is digested once, so make a new cache after changing files. No method fails."""

    def __init__(self, folder: str | None = None, limit: int = LARGEST_CACHE, *, interactive: bool = False) -> None:
        """An editor's reports are kept apart: their tables hold more."""
        self._interactive = interactive
        self._folder = folder or default_folder()
        self._shelf_limit = limit // _SHELVES
        self._digests: dict[str, str | None] = {}
        self._trees = Trees()
        self._grown: set[str] = set()

    def load(self, snapshot: Snapshot, *, with_tables: bool = True) -> Report | None:
        """Tables are read only on request, since their classes bring in the areas."""
        path = self._path(snapshot)
        try:
            report, tables = _unpickle(zlib.decompress(read_bytes(path, self._shelf_limit)))
            if not isinstance(report, Report) or report.path != snapshot.path:
                return None
            # The key has the overlays.
            on_disk = (each for each in report.inputs.items() if each[0] not in snapshot.overlays)
            if any(self._digest(name) != expected for name, expected in on_disk):
                return None
            if with_tables:
                report = dataclasses.replace(report, tables=_unpickle(tables))
        except Exception:  # A damaged pickle can raise anything.
            return None
        with suppress(OSError):
            os.utime(path)
        return report

    def store(self, snapshot: Snapshot, report: Report) -> None:
        if report.transient or not report.final:
            return
        path = self._path(snapshot)
        entry = dataclasses.replace(report, tables=()), pickle.dumps(report.tables)
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, zlib.compress(pickle.dumps(entry), 1), durable=False)
            self._grown.add(os.path.dirname(path))

    def trim(self) -> None:
        """Removes the reports that were used longest ago, until the cache is within its limit."""
        while self._grown:
            trim(self._grown.pop(), self._shelf_limit)

    def _path(self, snapshot: Snapshot) -> str:
        overlays = sorted((path, digest(data)) for path, data in snapshot.overlays.items())
        rest = dataclasses.replace(snapshot, data=b"", overlays={})
        tools = self._tools, installed_for(snapshot.root)
        key = digest(ascii((tools, self._interactive, digest(snapshot.data), overlays, rest)).encode())
        return os.path.join(self._folder, key[0], key)

    @cached_property
    def _tools(self) -> str:
        return tools_digest()

    def _digest(self, path: str) -> str | None:
        if path not in self._digests:
            self._digests[path] = fingerprint(path, self._trees)
        return self._digests[path]


class _DataUnpickler(pickle.Unpickler):
    """A cache folder may be restored from anywhere, so it can name nothing but this package's data classes."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(_DATA_PACKAGES) and "." not in name:
            found = super().find_class(module, name)
            is_ours = isinstance(found, type) and found.__module__ == module
            if is_ours and (issubclass(found, tuple | Enum | Table) or dataclasses.is_dataclass(found)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not one of this package's data classes")


def _unpickle(data: bytes) -> Any:
    return _DataUnpickler(io.BytesIO(data)).load()
