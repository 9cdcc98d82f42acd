"""The project's other files, nearest first. All that is read here becomes an input of the report."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice

from kernel_lsp.compilation.files import Files
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.c.includes import Lookup, includes_of, names_in
from kernel_lsp.frontends.c.lexer import ANNOTATION, DIRECTIVE, uncommented
from kernel_lsp.model.paths import normalized, relative_name
from kernel_lsp.model.text import encode
from kernel_lsp.project.commands import configured_language
from kernel_lsp.project.disk import MEGABYTE, folders_upward
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language, is_header, language_of_name
from kernel_lsp.project.listing import is_build_file
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.tree import LARGEST_NEIGHBOUR, MOST_FILES, MOST_FOLDERS, Question, Trees

_MOST_READ = 64 * MEGABYTE
_MOST_HOSTS = 12
_AS_A_VARIABLE = rb"STEM(?:(?:(?<=ource_STEM)|(?<=ources::STEM))\b|_(?:o?cl|src|source))"
_TEST = re.compile(r"(?:^|[/_])(?:unit)?tests?[/_.]", re.IGNORECASE)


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
            if not (
                name.endswith(os.sep) or (name.startswith("CLI_") and folder == self._snapshot.settings.opencl_dumps)
            )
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
            data = self._files.overlays.get(path) or self._saved(path) if is_read else b""
            self._data[path] = data
            self._bytes_read += len(self._data[path])
        return self._data[path]

    def _saved(self, path: str) -> bytes:
        try:
            return self._files.read(path) or b"" if os.path.getsize(path) <= LARGEST_NEIGHBOUR else b""
        except OSError:
            return b""

    def unwrapped(self, path: str) -> bytes:
        """The OpenCL of a kernel file, even if that is one string."""
        return _unwrapped(self.data(path))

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
        """Headers that test for OpenCL, and that no kernel file includes: only the host can paste them."""
        headers = self.mentioning("__OPENCL_", filter(is_header, self.paths))
        return [path for path in headers if not any(self.is_kernel_file(each) for each, _ in self.includers(path))]

    def beside(self, path: str) -> list[str]:
        """The files in its folder with its suffix."""
        folder, suffix = os.path.dirname(path), os.path.splitext(path)[1]
        return [each for each in self.paths if os.path.dirname(each) == folder and each.endswith(suffix)]

    def mentioning(self, word: str, paths: Iterable[str] | None = None) -> Iterator[str]:
        wanted = encode(word)
        return (path for path in (self.paths if paths is None else paths) if wanted in self.data(path))

    def all_mentioning(self, word: str) -> list[str]:
        """Like `mentioning`, for a word that many files ask about: they share the answer."""
        paths = chain([self._snapshot.path], self._files.overlays, self._ask(Question.MENTIONING, word))
        return list(self.mentioning(word, dict.fromkeys(paths)))

    def hosts_of(self, path: str) -> list[str]:
        """The files that name this one, with or without its suffix, nearest first."""
        stem = os.path.splitext(os.path.basename(path))[0]
        others = [each for each in self.paths if each not in self.kernel_files]
        named = list(self.mentioning(os.path.basename(path), others))
        if all(map(is_build_file, named)):
            # The build turns the file into a string, which the host knows by a like name.
            by_stem = list(self.mentioning(stem, others))
            alike = [each for each in by_stem if stem.startswith(os.path.splitext(os.path.basename(each))[0])]
            variable = re.compile(_AS_A_VARIABLE.replace(b"STEM", re.escape(encode(stem))))
            named += [each for each in by_stem if variable.search(self.data(each))] + alike or by_stem
        return list(dict.fromkeys(named))[:_MOST_HOSTS]

    @cached_property
    def build_files(self) -> list[str]:
        """Those of the file's folder and the folders above, which are the ones that can apply to it."""
        beside = (os.path.join(folder, name) for folder in self.upward for name in self._files.listing(folder))
        return list(filter(is_build_file, beside))

    def _ask(self, question: Question, word: str = "") -> Iterator[str]:
        """Asks the index of the whole project. If that was cut short, the folders nearer to the file are asked too."""
        batch = self._snapshot.batch
        trees = self._files.trees if batch is None else _trees_of(batch)
        for tree in map(trees.under, reversed(self.upward)):
            answer = tree.answer(question, word)
            self._files.inputs[answer.key] = answer.fingerprint
            yield from answer.paths
            if tree.is_whole:
                break

    @cached_property
    def is_alone(self) -> bool:
        return all(path == self._snapshot.path for path in self._ask(Question.FIRST_TWO))

    @cached_property
    def has_annotations(self) -> bool:
        paths = chain(self._files.overlays, self._ask(Question.MENTIONING, "jit"))
        return any(path != self._snapshot.path and ANNOTATION.search(self.data(path)) for path in paths)

    def resolve(self, name: str, includer: str) -> str | None:
        """The project's file that an `#include` most likely means."""
        itself = [self._snapshot.path] * (os.path.basename(self._snapshot.path) == os.path.basename(name))
        namesakes = [*itself, *self._ask(Question.NAMED, os.path.basename(name))]
        if (beside := normalized(os.path.join(os.path.dirname(includer), name))) in namesakes:
            return beside
        tail = os.sep + os.sep.join(part for part in os.path.normpath(name).split(os.sep) if part != os.pardir)
        fitting = (path for path in namesakes if path.endswith(tail))
        above = list(folders_upward(os.path.dirname(includer)))
        return max(fitting, key=lambda path: sum(is_within(path, folder) for folder in above), default=None)

    def folder_for(self, name: str, includer: str) -> str | None:
        """The include folder under which `name` is found."""
        path, parts = self.resolve(name, includer), os.path.normpath(name).split(os.sep)
        climbs = parts.count(os.pardir)
        tail = os.sep + os.sep.join(parts[climbs:])
        if not (path and path.endswith(tail)) or 2 * climbs >= len(parts):
            return None
        # A name that starts with `../` is meant from a build folder. Any folder as deep will do.
        return os.path.join(path.removesuffix(tail), *parts[climbs : 2 * climbs])

    def includers(self, path: str) -> Iterator[tuple[str, Lookup]]:
        name = os.path.basename(path)
        for other in self.mentioning(name):
            data = self.data(other)
            # A macro may hold the name for an `#include` elsewhere.
            macros = (each[2] for each in DIRECTIVE.finditer(uncommented(data)) if each[1] == b"define")
            named = (each for text in macros for each in names_in(text)) if self.is_kernel_file(other) else ()
            for include in (*includes_of(data), *named):
                if other != path and include.name.endswith(name) and self.resolve(include.name, other) == path:
                    yield other, include

    def is_a_test(self, path: str) -> bool:
        return bool(_TEST.search(self.shown(path)))

    def shown(self, path: str) -> str:
        return relative_name(path, self.root)


@lru_cache(maxsize=512)
def _unwrapped(data: bytes) -> bytes:
    return unwrapped(data) or data


def neighbours_of(unit: Unit) -> Neighbours:
    return _neighbours(unit.origin or unit)


@stage
def _neighbours(unit: Unit) -> Neighbours:
    return Neighbours(unit.snapshot, unit.files)


@lru_cache(maxsize=1)
def _trees_of(_batch: int) -> Trees:
    return Trees()
