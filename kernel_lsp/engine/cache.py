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

import kernel_lsp
from kernel_lsp.actions.atomic import write_atomically
from kernel_lsp.model.digest import digest
from kernel_lsp.model.report import Report, Table
from kernel_lsp.project import toolchain
from kernel_lsp.project.disk import MEGABYTE, read_bytes
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.tree import Trees

LARGEST_CACHE = 256 * MEGABYTE
# One for each first digit of a key, so that a run which stores one report trims only that part.
_SHELVES = 16
_DATA_PACKAGES = tuple(f"kernel_lsp.{name}." for name in ("model", "project", "frontends", "flow", "areas"))
_READ_BY_CLANG = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SDKROOT")


def default_folder() -> str:
    import platformdirs

    return os.path.join(platformdirs.user_cache_dir("kernel-lsp", appauthor=False), "reports")


class Cache:
    """For one run: a file is digested once, so make a new cache after changing files. No method fails."""

    def __init__(self, folder: str | None = None, limit: int = LARGEST_CACHE) -> None:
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
            if any(self._digest(name) != expected for name, expected in report.inputs.items()):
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
            with suppress(OSError), os.scandir(self._grown.pop()) as entries:
                size = 0
                for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
                    size += entry.stat().st_size
                    if size > self._shelf_limit:
                        os.unlink(entry.path)

    def _path(self, snapshot: Snapshot) -> str:
        overlays = sorted((path, digest(data)) for path, data in snapshot.overlays.items())
        rest = dataclasses.replace(snapshot, data=b"", overlays={})
        key = digest(ascii((self._tools, digest(snapshot.data), overlays, rest)).encode())
        return os.path.join(self._folder, key[0], key)

    @cached_property
    def _tools(self) -> str:
        variables = [os.environ.get(name) for name in _READ_BY_CLANG]
        return digest(ascii((kernel_lsp.__version__, _package_state(), toolchain.identity(), variables)).encode())

    def _digest(self, path: str) -> str | None:
        if path not in self._digests:
            self._digests[path] = fingerprint(path, self._trees)
        return self._digests[path]


def _package_state() -> list[tuple[str, int, int]]:
    """The version alone would miss a checkout that is edited or pulled."""
    state = []
    for folder, subfolders, names in os.walk(os.path.dirname(kernel_lsp.__file__)):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for path in (os.path.join(folder, name) for name in names):
            with suppress(OSError):
                status = os.stat(path)
                state.append((path, status.st_mtime_ns, status.st_size))
    return sorted(state)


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
