"""Puts a file together with its settings and its compile command."""

import os
from collections.abc import Mapping, Sequence

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.commands import choose_language, configured_language, merge_command, other_builds
from kernel_lsp.project.database import Databases, Found
from kernel_lsp.project.disk import MEGABYTE, Disk, folders_upward, read_bytes, refuse_past
from kernel_lsp.project.environment import include_flags
from kernel_lsp.project.flags import read_flags
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import LANGUAGE_OF_SUFFIX, Language, language_of_name
from kernel_lsp.project.settings_sources import Resolved, RuleNames, Source, resolve, source_in
from kernel_lsp.project.snapshot import Snapshot

LARGEST_SOURCE = 64 * MEGABYTE


class Project:
    """All that is known of the files under some folders. It reads each settings file and database once."""

    def __init__(
        self,
        *,
        folders: Sequence[str] = (),
        overrides: Mapping[str, object] = {},
        flags: Sequence[str] = (),
        rule_names: RuleNames | None = None,
    ) -> None:
        """`folders` are an editor's workspace folders; without them, the working directory stands in.

        `overrides` are the editor's settings or `--config`, with nested or dotted keys. `rule_names` gives the codes
        and areas that settings may name, and is called only if they name any.
        """
        self._folders = [os.path.abspath(folder) for folder in folders or [os.curdir]]
        self._overrides = overrides
        self._overrides_origin = "the editor's settings" if folders else "--config"
        self._flags = flags
        self._rule_names = rule_names
        self._forget()

    def _forget(self) -> None:
        self._disk = Disk()
        self._databases = Databases(self._disk)
        self._file_sources: dict[str, Source | None] = {}
        self._override_sources: dict[str, Source] = {}

    def refresh(self) -> bool:
        """Whether a settings file or a database has changed, come or gone. If so, they will be read again."""
        changed = self._disk.has_changed()
        if changed:
            self._forget()
        return changed

    def snapshot(
        self,
        path: str,
        data: bytes | None = None,
        overlays: Mapping[str, bytes] = {},
        language_hint: Language | None = None,
    ) -> Snapshot:
        """Reads the file if `data` is None. Raises UserError if it cannot be checked at all."""
        given, path = path, os.path.abspath(path)
        resolved = self.settings(path)
        settings = resolved.settings
        entry, _ = self._entry(path, resolved)
        extras = self._extra_flags(path, resolved)
        language = choose_language(path, settings, entry, extras, language_hint, self._disk)
        try:
            data = read_bytes(path, LARGEST_SOURCE) if data is None else data
            refuse_past(LARGEST_SOURCE, len(data))
            if language is None:
                known = " ".join(LANGUAGE_OF_SUFFIX)
                raise UserError(f"its language is not known: name it in the `languages` setting, or use one of {known}")
        except UserError as error:
            raise UserError(f"{given}: {error}") from None
        extras += self._environment_flags(language)
        command = merge_command(language, settings, entry, extras)
        entries = entry.others if entry else ()
        builds = [(choose_language(path, settings, each, extras, language_hint, self._disk), each) for each in entries]
        others = other_builds([(language, entry), *builds], settings, extras) if builds else ()
        return Snapshot(path, data, language, self.root(path), settings, command, dict(overlays), others)

    def problems(self, path: str) -> list[str]:
        """What is wrong with the settings and the database of a file. Snapshots are made from the rest."""
        path = os.path.abspath(path)
        _, of_databases = self._entry(path, self.settings(path))
        return [*(problem for source in self._sources(path) for problem in source.problems), *of_databases]

    def settings_file_problems(self, path: str) -> list[str]:
        source = self._file_source(os.path.abspath(path))
        return source.problems if source else []

    def is_excluded(self, path: str, *, is_folder: bool = False) -> bool:
        path = os.path.abspath(path)
        settings = self.settings(path).settings
        if settings.opencl_dumps == os.path.dirname(path) and os.path.basename(path).startswith("CLI_"):
            return True
        return settings.exclude is not None and settings.exclude.match(path, is_folder=is_folder)

    def has_language(self, path: str) -> bool:
        """Whether its name makes it a file to check."""
        path = os.path.abspath(path)
        return bool(language_of_name(path) or configured_language(path, self.settings(path).settings))

    def settings(self, path: str) -> Resolved:
        path = os.path.abspath(path)
        return resolve(self._sources(path), path)

    def settings_file(self, path: str) -> str | None:
        source = self._file_source(os.path.abspath(path))
        return source.origin if source else None

    def root(self, path: str) -> str:
        path = os.path.abspath(path)
        return self._marked_root(path) or self._workspace(path)

    def _marked_root(self, path: str) -> str | None:
        if source := self._file_source(path):
            return source.base
        upward = folders_upward(os.path.dirname(path))
        return next((folder for folder in upward if self._disk.exists(os.path.join(folder, ".git"))), None)

    def _workspace(self, path: str) -> str:
        return max((folder for folder in self._folders if is_within(path, folder)), key=len, default=self._folders[0])

    def _file_source(self, path: str) -> Source | None:
        for folder in folders_upward(os.path.dirname(path)):
            if folder not in self._file_sources:
                self._file_sources[folder] = source_in(folder, self._disk, self._rule_names)
            if source := self._file_sources[folder]:
                return source
        return None

    def _sources(self, path: str) -> list[Source]:
        base = self._workspace(path)
        if base not in self._override_sources:
            self._override_sources[base] = Source(self._overrides_origin, base, self._rule_names)
            self._override_sources[base].read(self._overrides)
        return list(filter(None, [self._file_source(path), self._override_sources[base]]))

    def _entry(self, path: str, resolved: Resolved) -> tuple[Found | None, list[str]]:
        language = configured_language(path, resolved.settings) or language_of_name(path)
        if language and not language.is_source:
            return None, []
        found, problems = self._databases.find(path, resolved.settings.compile_commands, self._marked_root(path))
        if found and found.borrowed and language and not language.is_c_family:
            return None, problems
        return found, problems

    def _environment_flags(self, language: Language) -> list[Found]:
        named = include_flags(language)
        return [Found(read_flags(words, os.curdir, self._disk), f"the variable {name}") for name, words in named]

    def _extra_flags(self, path: str, resolved: Resolved) -> list[Found]:
        extras = []
        if layer := resolved.layers.get("compile.flags"):
            flags = read_flags(resolved.settings.compile_flags, layer.base, self._disk)
            extras.append(Found(flags, f"compile.flags in {layer.origin}"))
        if self._flags:
            extras.append(Found(read_flags(self._flags, self._workspace(path), self._disk), "the command line"))
        return extras
