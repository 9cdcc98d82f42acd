"""The project's other files, nearest first. All that is read here becomes an input of the report."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from kernel_lsp.compilation.files import Files
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.lexer import Include, includes_of
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import encode
from kernel_lsp.project.commands import configured_language
from kernel_lsp.project.disk import MEGABYTE, folders_upward, read_bytes
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language, is_header, language_of_name
from kernel_lsp.project.listing import is_build_file
from kernel_lsp.project.snapshot import Snapshot

MOST_FOLDERS = 1000
MOST_FILES = 3000
LARGEST_NEIGHBOUR = 4 * MEGABYTE
_MOST_READ = 64 * MEGABYTE
_READ: dict[tuple[str, str | None], bytes] = {}


class Neighbours:
    def __init__(self, snapshot: Snapshot, files: Files) -> None:
        self._snapshot = snapshot
        self._files = files
        self._data = {snapshot.path: snapshot.data}
        self._bytes_read = 0
        folder = os.path.dirname(snapshot.path)
        self.root = snapshot.root if is_within(folder, snapshot.root) else folder
        self.upward = [each for each in folders_upward(folder) if is_within(each, self.root)]

    @cached_property
    def paths(self) -> list[str]:
        paths = (
            os.path.join(folder, name)
            for folder in islice(self._folders(), MOST_FOLDERS)
            for name in self._files.listing(folder)
            if not name.endswith(os.sep)
        )
        return [path for path in islice(paths, MOST_FILES) if path != self._snapshot.path]

    def _folders(self) -> Iterator[str]:
        for top in self.upward:
            waiting = deque([top])
            while waiting:
                yield (folder := waiting.popleft())
                inside = (os.path.join(folder, name[:-1]) for name in self._files.listing(folder) if name[-1] == os.sep)
                waiting += (each for each in inside if each not in self.upward)

    def data(self, path: str) -> bytes:
        """Empty for a file that is too large, or once too much has been read."""
        if path not in self._data:
            is_read = self._bytes_read < _MOST_READ and self._files.note(path)
            data = self._files.overlays.get(path) or _saved(path, self._files.inputs[path]) if is_read else b""
            self._data[path] = data
            self._bytes_read += len(self._data[path])
        return self._data[path]

    def language(self, path: str) -> Language | None:
        return configured_language(path, self._snapshot.settings) or language_of_name(path)

    def is_kernel_file(self, path: str) -> bool:
        language = self.language(path)
        return language.is_opencl if language else path.endswith(".clh")

    @cached_property
    def kernel_files(self) -> dict[str, None]:
        return dict.fromkeys(filter(self.is_kernel_file, self.paths))

    @cached_property
    def shared_headers(self) -> list[str]:
        """Those that test for OpenCL, and that no kernel file includes: only the host can hand them to a kernel."""
        headers = self.mentioning("__OPENCL_", filter(is_header, self.paths))
        return [path for path in headers if not any(self.is_kernel_file(each) for each, _ in self.includers(path))]

    def mentioning(self, word: str, paths: Iterable[str] | None = None) -> Iterator[str]:
        wanted = encode(word)
        return (path for path in (self.paths if paths is None else paths) if wanted in self.data(path))

    @cached_property
    def build_files(self) -> list[str]:
        """Those of the file's folder and the folders above, which are the ones that can apply to it."""
        beside = (os.path.join(folder, name) for folder in self.upward for name in self._files.listing(folder))
        return list(filter(is_build_file, beside))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in (self._snapshot.path, *self.paths):
            by_name.setdefault(os.path.basename(path), []).append(path)
        return by_name

    def resolve(self, name: str, includer: str) -> str | None:
        """The project's file that an `#include` most likely means."""
        namesakes = self._by_name.get(os.path.basename(name), [])
        if (beside := os.path.normpath(os.path.join(os.path.dirname(includer), name))) in namesakes:
            return beside
        tail = os.sep + os.sep.join(part for part in os.path.normpath(name).split(os.sep) if part != os.pardir)
        fitting = (path for path in namesakes if path.endswith(tail))
        return max(fitting, key=lambda path: len(os.path.commonpath([path, includer])), default=None)

    def folder_for(self, name: str, includer: str) -> str | None:
        """The include folder under which `name` is found."""
        path, parts = self.resolve(name, includer), os.path.normpath(name).split(os.sep)
        climbs = parts.count(os.pardir)
        tail = os.sep + os.sep.join(parts[climbs:])
        if not (path and path.endswith(tail)) or 2 * climbs >= len(parts):
            return None
        # A name that starts with `../` is meant from a build folder. Any folder as deep will do.
        return os.path.join(path.removesuffix(tail), *parts[climbs : 2 * climbs])

    def includers(self, path: str) -> Iterator[tuple[str, Include]]:
        name = os.path.basename(path)
        for other in self.mentioning(name):
            for include in includes_of(self.data(other)):
                if other != path and include.name.endswith(name) and self.resolve(include.name, other) == path:
                    yield other, include

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")


def neighbours_of(unit: Unit) -> Neighbours:
    return unit.once(Neighbours, lambda: Neighbours(unit.snapshot, unit.files))


def _saved(path: str, version: str | None) -> bytes:
    """Kept from one keystroke to the next."""
    if (path, version) not in _READ:
        if len(_READ) > 2 * MOST_FILES or (len(_READ) % 64 == 0 and sum(map(len, _READ.values())) > _MOST_READ):
            _READ.clear()
        try:
            _READ[path, version] = read_bytes(path, LARGEST_NEIGHBOUR)
        except UserError:
            return b""
    return _READ[path, version]
