"""Follows includes by their text alone, which spares most files a parse, and tells the cache where to watch.

A *look-up* is one request for a file, such as an `#include`. It is *computed* if a macro gives the name. Its *places*
are the paths that clang tries, in order. Each place that is tried becomes an input of the report, since a file that
appears there changes the result. Conditions are not evaluated, so the walk finds all that any configuration includes.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from kernel_lsp.compilation.files import Files
from kernel_lsp.frontends.c.includes import Lookup, Use, lookups_of, names_in
from kernel_lsp.frontends.c.lexer import DIRECTIVE, uncommented
from kernel_lsp.frontends.clang.arguments import Invocation, is_partial_stand_in
from kernel_lsp.frontends.clang.driver import absent_header
from kernel_lsp.model.paths import normalized
from kernel_lsp.project.flag_values import values


class Include(NamedTuple):
    includer: str
    lookup: Lookup
    """For `-include`, it stands at the start of the main file."""
    path: str | None = None


class Includes(NamedTuple):
    headers: tuple[str, ...]
    """The project's own, each once, in the order in which the preprocessor would open them."""
    missing: tuple[Include, ...]
    unreadable: tuple[Include, ...]
    """Found, but not readable or not text. They are not among `headers`."""
    computed: tuple[Include, ...]
    entries: Mapping[str, int]
    """For each of `headers`, the offset of the main file's first `#include` that leads to it."""
    partial: tuple[Include, ...]
    """Those that lead to a stand-in for only a part of a library."""

    @property
    def is_complete(self) -> bool:
        return not (self.missing or self.unreadable or self.computed)


class IncludeWalker:
    def __init__(self, files: Files, invocation: Invocation) -> None:
        self._files = files
        self._invocation = invocation
        self._found: dict[tuple[str, str, bool], str | None] = {}

    def walk(
        self, main: str, is_own: Callable[[str], bool], guess: Callable[[str, str], str | None] | None = None
    ) -> Includes:
        """Through the project's headers. `guess` gets a name that is not found, and its includer."""
        headers, seen, entry = dict[str, int](), {main}, 0
        missing, unreadable, computed, partial = [], [], [], []
        stack = [(main, iter((*self._forced(), *lookups_of(self._files.text(main).data))))]
        while stack:
            includer, lookups = stack[-1]
            if (lookup := next(lookups, None)) is None:
                stack.pop()
            elif lookup.use is not Use.INCLUDE:
                continue
            elif not lookup.name:
                computed.append(Include(includer, lookup))
            elif not (path := self._find(lookup, includer) or (guess and guess(lookup.name, includer))):
                missing.append(Include(includer, lookup))
            elif is_partial_stand_in(path) and not (path := (guess and guess(lookup.name, includer)) or ""):
                partial.append(Include(includer, lookup))
            elif path not in seen and is_own(path):
                seen.add(path)
                if self._files.why_unreadable(path):
                    unreadable.append(Include(includer, lookup, path))
                else:
                    entry = headers[path] = lookup.start if includer == main else entry
                    stack.append((path, iter(lookups_of(self._files.text(path).data))))
        return Includes(tuple(headers), tuple(missing), tuple(unreadable), tuple(computed), headers, tuple(partial))

    def record(self, paths: tuple[str, ...], errors: Iterable[str] = ()) -> None:
        """Notes the files that a compile read, the main one first, and every place that it can have tried."""
        files, system = self._files, self._invocation.system_folders
        own_folders = [folder for folder in self._invocation.search_path if folder not in system]
        prefixes = tuple(sorted((folder + os.sep for folder in system), key=len, reverse=True))
        own, computing = [], []
        for path in paths:
            files.note(path)
            if not path.startswith(prefixes):
                own.append(path)
            elif own_folders:
                name = path.removeprefix(next(filter(path.startswith, prefixes)))
                for earlier in own_folders:
                    files.note(earlier + os.sep + name)
        for lookup in self._forced():
            self._find(lookup, paths[0])
        for path in own:
            for lookup in lookups_of(files.text(path).data):
                if lookup.name:
                    self._find(lookup, path)
                else:
                    computing.append(path)
        if computing:
            self._record_computed(dict.fromkeys(computing), own, errors)

    def _record_computed(self, includers: Iterable[str], own: list[str], errors: Iterable[str]) -> None:
        """Notes the places of every name that a computed `#include` may have expanded to.

        Those are the names that led to a file, that were not found, or that a directive or a flag spells.
        """
        folders = [os.path.join(normalized(folder), "") for folder in self._invocation.search_path]
        names = {path.removeprefix(folder) for path in own for folder in folders if path.startswith(folder)}
        names.update(filter(None, map(absent_header, errors)))
        texts = [found[2] for path in own for found in DIRECTIVE.finditer(uncommented(self._files.text(path).data))]
        texts += map(os.fsencode, values(self._invocation.driver, "-D"))
        names.update(lookup.name for text in texts for lookup in names_in(text))
        for includer in includers:
            for name in names:
                for place in self._places(Lookup(name, True, 0, 0), includer):
                    self._files.note(normalized(place))

    def _forced(self) -> list[Lookup]:
        flags = [flag for flag in self._invocation.driver if flag != "-Xclang"]
        return [Lookup(name, True, 0, 0) for name in (*values(flags, "-imacros"), *values(flags, "-include"))]

    def _find(self, lookup: Lookup, includer: str) -> str | None:
        start = includer if lookup.is_next else os.path.dirname(includer) if lookup.is_quoted else ""
        if (key := (start, lookup.name, lookup.is_quoted)) not in self._found:
            self._found[key] = self._search(lookup, includer)
        return self._found[key]

    def _search(self, lookup: Lookup, includer: str) -> str | None:
        for place in self._places(lookup, includer):
            if os.pardir in lookup.name:
                self._files.note(place)  # As spelt too: a link on the way may be pointed elsewhere.
            if self._files.note(path := normalized(place)):
                return path
        return None

    def _places(self, lookup: Lookup, includer: str) -> Iterator[str]:
        folders = self._invocation.search_path
        if not lookup.is_quoted:
            folders = tuple(folder for folder in folders if folder not in self._invocation.quote_folders)
        elif not lookup.is_next:
            folders = (os.path.dirname(includer), *folders)
        if lookup.is_next:
            places = [normalized(os.path.join(folder, lookup.name)) for folder in folders]
            folders = folders[places.index(includer) + 1 :] if includer in places else folders
        return (os.path.join(folder, lookup.name) for folder in folders)
