"""The workspace's folders and the editor's settings, and the snapshots that follow from them."""

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import replace

from lsprotocol import types

from kernel_lsp.areas.registry import rule_names
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language, language_of_name
from kernel_lsp.project.loader import Project
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server import uris
from kernel_lsp.server.client import Client
from kernel_lsp.server.document import Document
from kernel_lsp.server.settings_problems import SettingsProblems

_SECTION = "kernel-lsp"
_CLIENT_KEYS = ("server", "trace")
"""Groups in the section that belong to the editor's extension."""
_PATIENCE_SECONDS = 1.0
"""How long the first checks wait for the editor's settings, so that no ignored finding flashes up."""
_MOST_PROBLEMS = 3

_LANGUAGE_OF_ID = {**{language.value: language for language in Language}, "cuda-cpp": Language.CUDA}


class Configuration:
    def __init__(self, client: Client, on_change: Callable[[], None]) -> None:
        self._known = asyncio.Event()
        self._client = client
        self.listeners = [on_change]
        """Called when the settings or the folders have changed."""
        self._folders: dict[str, str] = {}
        """The URI of each workspace folder, by its path."""
        self._initial: dict[str, object] = {}
        self._by_folder: dict[str | None, dict[str, object]] = {}
        self._projects: dict[str | None, Project] = {}
        self._fetch: asyncio.Task[None] | None = None
        self._told: set[str] = set()
        self._settings_problems = SettingsProblems(client)

    @property
    def known(self) -> bool:
        """The editor has given its settings, or has had its time to."""
        return self._known.is_set()

    async def until_known(self) -> None:
        await self._known.wait()

    @property
    def home(self) -> str:
        return next(iter(self._folders), None) or os.getcwd()

    @property
    def folders(self) -> list[str]:
        return list(self._folders)

    def initialize(self, params: types.InitializeParams) -> None:
        root = params.root_uri or (params.root_path and uris.uri_of(params.root_path))
        given = [folder.uri for folder in params.workspace_folders or ()] or filter(None, [root])
        self._folders = {path: uri for uri in given if (path := uris.path_of(uri))}
        options = params.initialization_options
        self._initial = _flat(options.get(_SECTION, options) if isinstance(options, dict) else None)
        if not self._client.can("workspace.configuration"):
            self._known.set()

    def start(self) -> None:
        if self._ask_again():
            asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, lambda: self._adopt(self._by_folder))

    def settings_changed(self, params: types.DidChangeConfigurationParams) -> None:
        # A client that can be asked knows each folder's settings, and its notification may be empty.
        pushed = params.settings.get(_SECTION) if isinstance(params.settings, dict) else None
        if not self._ask_again(pushed) and pushed is not None:
            self._adopt({None: _flat(pushed)})

    def folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.removed:
            self._folders.pop(uris.path_of(folder.uri) or "", None)
        self._folders |= {path: folder.uri for folder in params.event.added if (path := uris.path_of(folder.uri))}
        self._start_over()
        self._ask_again()

    def refresh(self) -> None:
        """Takes up changes to settings files and compilation databases."""
        if any(project.refresh() for project in self._projects.values()):
            self._start_over()

    def snapshot(self, document: Document, data: bytes, overlays: Mapping[str, bytes]) -> Snapshot | None:
        """None for an excluded document. Raises `UserError` for one that cannot be checked."""
        project = self._project(document.path)
        self._tell_once(project.problems(document.path))
        if file := project.settings_file(document.path):
            self._show_problems_of(file)
        if project.is_excluded(document.binary or document.path):
            return None
        snapshot = project.snapshot(document.path, data, overlays, _LANGUAGE_OF_ID.get(document.language_id))
        if snapshot.language.is_binary and document.is_file:  # What an editor makes of such bytes is not the file.
            snapshot = project.snapshot(document.path, None, overlays)
        if document.binary and (language := language_of_name(document.binary)):
            snapshot = replace(snapshot, text_form_of=(document.binary, language))
        return replace(snapshot, postpones_runs=True)

    def settings_problem(self, path: str) -> str | None:
        """The first fault in the settings file that applies."""
        return next(iter(self._project(path).settings_file_problems(path)), None)

    def _show_problems_of(self, file: str) -> None:
        project = self._project(file)
        is_in_force = project.settings_file(file) == file
        self._settings_problems.show(file, project.settings_file_problems(file) if is_in_force else [])

    def closed_snapshot(self, path: str) -> Snapshot:
        """Of a file as it is on disk. Raises `UserError`."""
        return self._project(path).snapshot(path)

    def folder_of(self, path: str) -> str | None:
        return max((folder for folder in self._folders if is_within(path, folder)), key=len, default=None)

    def new_project(self, folder: str | None) -> Project:
        """One that nothing else uses, so that another thread may."""
        overrides = self._initial | self._by_folder.get(folder, self._by_folder.get(None, {}))
        return Project(folders=self.folders or [self.home], overrides=overrides, rule_names=rule_names)

    def _project(self, path: str) -> Project:
        folder = self.folder_of(path)
        if folder not in self._projects:
            self._projects[folder] = self.new_project(folder)
        return self._projects[folder]

    def _tell_once(self, problems: list[str]) -> None:
        if new := [problem for problem in dict.fromkeys(problems) if problem not in self._told]:
            self._told.update(new)
            more = f" (and {len(new) - _MOST_PROBLEMS} more)" if len(new) > _MOST_PROBLEMS else ""
            self._client.tell("\n".join(new[:_MOST_PROBLEMS]) + more)

    def _ask_again(self, fallback: object = None) -> bool:
        if not self._client.can("workspace.configuration"):
            return False
        if self._fetch:
            self._fetch.cancel()
        self._fetch = self._client.spawn(self._ask(fallback))
        return True

    async def _ask(self, fallback: object) -> None:
        scopes: dict[str | None, str | None] = {None: None, **dict(self._folders.items())}
        items = [types.ConfigurationItem(scope_uri=uri, section=_SECTION) for uri in scopes.values()]
        answers = await self._client.request(types.WORKSPACE_CONFIGURATION, types.ConfigurationParams(items))
        self._adopt({folder: _flat(answer or fallback) for folder, answer in zip(scopes, answers or (), strict=False)})

    def _adopt(self, by_folder: dict[str | None, dict[str, object]]) -> None:
        if by_folder != self._by_folder or not self.known:
            self._by_folder = by_folder
            self._known.set()
            self._start_over()

    def _start_over(self) -> None:
        self._projects.clear()
        for file in self._settings_problems.files:
            self._show_problems_of(file)
        for listener in self.listeners:
            listener()


def _flat(settings: object) -> dict[str, object]:
    """Settings with their groups spelt as dotted keys, so that two sources merge. Editors send null for unset."""
    flat: dict[str, object] = {}
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key.partition(".")[0] in _CLIENT_KEYS or value is None:
            continue
        if isinstance(value, dict) and key != "languages":  # Its keys are file patterns, with dots of their own.
            flat |= {f"{key}.{name}": inner for name, inner in value.items() if inner is not None}
        else:
            flat[key] = value
    return flat
