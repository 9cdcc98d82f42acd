"""Finds a file's compile command in `compile_commands.json` or `compile_flags.txt`, or borrows a neighbour's."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.disk import MEGABYTE, Disk, folders_upward, names_in
from kernel_lsp.project.flags import Flags, read_command, read_flags, split_command
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import is_header, language_of_name

_COMMANDS = "compile_commands.json"
_FLAGS = "compile_flags.txt"
_LARGEST = 512 * MEGABYTE
_MOST_ENTRIES = 16
_BUILD_FOLDER = re.compile(r"_?build.*|cmake-build-.*|out", re.IGNORECASE)
_USES_PROTEUS = re.compile(r"ProteusPass|-D\w*PROTEUS")


class Entry(NamedTuple):
    source: str
    folder: str
    command: str | list[str]

    @property
    def merit(self) -> tuple[bool, bool]:
        """Among one file's entries: a driver's command before its inner `-cc1`, then the build that runs Proteus."""
        text = self.command if isinstance(self.command, str) else " ".join(self.command)
        return " -cc1 " not in text, bool(_USES_PROTEUS.search(text))


class Found(NamedTuple):
    flags: Flags
    origin: str
    borrowed: bool = False
    is_a_build: bool = False
    """It is this file's own entry, and so tells all that the compiler is given."""
    others: tuple["Found", ...] = ()
    """The file's other entries."""


class Database:
    def __init__(self, path: str, disk: Disk) -> None:
        self.path = path
        self.problem: str | None = None
        self._disk = disk
        self.for_all: Found | None = None
        self._by_source: dict[str, list[Entry]] = defaultdict(list)
        self._by_stem: dict[str, list[Entry]] = defaultdict(list)
        self._by_real_path = cache(self._index_real_paths)
        self._namesakes_under = cache(lambda stem: _first_under_each_folder(self._by_stem.get(stem, [])))
        try:
            text = disk.text(path, _LARGEST)
            if path.endswith(".txt"):
                words = [line.strip() for line in text.splitlines()]
                self.for_all = Found(read_flags(words, os.path.dirname(path), disk), path)
            else:
                self._index(json.loads(text))
        except (UserError, ValueError, RecursionError) as error:
            reason = error if isinstance(error, UserError) else f"it is not valid JSON: {error}"
            self.problem = f"{path}: these compile commands are not used: {reason}"

    def _index(self, items: Any) -> None:
        if not isinstance(items, list):
            raise UserError("it must be a JSON array of entries")
        for number, item in enumerate(items, 1):
            if entry := self._entry(item):
                self._by_source[entry.source].append(entry)
                self._by_stem[_stem(entry.source)].append(entry)
            elif self.problem is None:
                self.problem = f"{self.path}: entry {number} needs `file`, and `command` or `arguments`"

    def _entry(self, item: Any) -> Entry | None:
        if not isinstance(item, dict):
            return None
        source, folder = item.get("file"), item.get("directory", "")
        command = item.get("arguments") or item.get("command")
        words = command if isinstance(command, list) else [command]
        if not all(isinstance(word, str) and "\0" not in word for word in (source, folder, *words)):
            return None
        folder = os.path.join(os.path.dirname(self.path), folder)
        return Entry(os.path.normpath(os.path.join(folder, str(source))), folder, command or "")

    def own(self, path: str) -> list[tuple[Entry, Found]]:
        entries = self._by_source.get(path, [])
        if not entries and _stem(path) in self._by_stem:
            entries = self._by_real_path(_stem(path)).get(os.path.realpath(path), [])
        return [
            (entry, Found(self._read_best([entry]), self.path, is_a_build=True)) for entry in entries[:_MOST_ENTRIES]
        ]

    def _index_real_paths(self, stem: str) -> dict[str, list[Entry]]:
        by_real_path = defaultdict(list)
        for entry in self._by_stem[stem]:
            by_real_path[os.path.realpath(entry.source)].append(entry)
        return by_real_path

    def borrowed(self, path: str, within: str | None) -> Found | None:
        """From a source of the same name (`a.cpp` for `a.h`), else from the nearest, in the same language if it can."""
        language = None if is_header(path) and not path.lower().endswith(".cuh") else language_of_name(path)
        folders = [each for each in folders_upward(os.path.dirname(path)) if within is None or is_within(each, within)]
        indexes = [self._namesakes_under(_stem(path)), self._nearest] if is_header(path) else [self._nearest]
        candidates = [entry for index in indexes for folder in folders for entry in index.get(folder, {}).values()]
        alike = (entry for entry in candidates if language in (None, language_of_name(entry.source)))
        if entry := next(alike, None) or next(iter(candidates), None):
            flags = self._read_best(self._by_source[entry.source])
            if language not in (None, language_of_name(entry.source)) and not is_header(path):
                flags.language = None
            return Found(flags, f"{self.path}, borrowed from {entry.source}", borrowed=True)
        return None

    @cached_property
    def _nearest(self) -> dict[str, dict[object, Entry]]:
        """For each folder, the shallowest source of each language under it."""
        # Fortran and assembler commands have nothing to lend.
        sources = sorted(filter(language_of_name, self._by_source), key=lambda path: (path.count(os.sep), path))
        return _first_under_each_folder([self._by_source[source][0] for source in sources])

    def _read_best(self, entries: Sequence[Entry]) -> Flags:
        entry = max(entries, key=lambda entry: entry.merit)
        try:
            words = split_command(entry.command) if isinstance(entry.command, str) else entry.command
        except ValueError:
            self.problem = f"{self.path}: the command for {entry.source} has a quote that is never closed"
            words = []
        return read_command(words, entry.source, entry.folder, self._disk)


def _first_under_each_folder(entries: Sequence[Entry]) -> dict[str, dict[object, Entry]]:
    """One for each language."""
    first: dict[str, dict[object, Entry]] = defaultdict(dict)
    for entry in entries:
        language = language_of_name(entry.source)
        for folder in folders_upward(os.path.dirname(entry.source)):
            if first[folder].setdefault(language, entry) is not entry:
                break
    return first


def _best(entries: list[tuple[Entry, Found]]) -> Found | None:
    """The order of entries must not matter between CUDA and HIP, or a manifest would change with each configure."""
    entries.sort(key=lambda each: each[1].flags.language or "")
    entries.sort(key=lambda each: each[0].merit, reverse=True)
    alike = [found for entry, found in entries if entry.merit == entries[0][0].merit]
    return alike[0]._replace(others=tuple(alike[1:])) if alike else None


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _build_folders(folder: str) -> list[str]:
    names = filter(_BUILD_FOLDER.fullmatch, names_in(folder))
    return [os.path.join(folder, name) for name in sorted(names, key=lambda name: name != "build")]


class Databases:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._loaded: dict[str, Database] = {}

    def find(self, path: str, configured: str | None, boundary: str | None) -> tuple[Found | None, list[str]]:
        """The command and the problems met. A database above `boundary` counts only if it lists the file."""
        problems: list[str] = []
        for folder, databases in self._places(path, configured):
            is_ours = folder is None or boundary is None or is_within(folder, boundary)
            found = _best([each for database in databases for each in database.own(path)])
            found = found or next(filter(None, (database.for_all for database in databases)), None)
            if is_ours:
                found = found or next(filter(None, (database.borrowed(path, folder) for database in databases)), None)
                problems += [database.problem for database in databases if database.problem]
            if found:
                return found, problems
        return None, problems

    def _places(self, path: str, configured: str | None) -> Iterator[tuple[str | None, Sequence[Database]]]:
        if configured:
            inside = [os.path.join(configured, name) for name in (_COMMANDS, _FLAGS)]
            file = configured if self._disk.is_file(configured) or not self._disk.exists(configured) else inside[0]
            yield None, [self._load(next(filter(self._disk.is_file, inside), file))]
            return
        for folder in folders_upward(os.path.dirname(path)):
            files = [os.path.join(each, _COMMANDS) for each in (folder, *self._disk.look(_build_folders, folder))]
            files.append(os.path.join(folder, _FLAGS))
            yield folder, [self._load(file) for file in files if self._disk.is_file(file)]

    def _load(self, path: str) -> Database:
        if path not in self._loaded:
            self._loaded[path] = Database(path, self._disk)
        return self._loaded[path]
