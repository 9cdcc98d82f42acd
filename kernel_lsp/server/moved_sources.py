"""Moves a manifest when its source is renamed, and deletes it when its source is deleted.

The editor does not see every move, so the sources that have a manifest are polled, and the client's events only bring
the next poll forward. A manifest is touched only if its source disappeared during this session: a source that was never
there may belong to another branch or a sparse checkout.
"""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from kernel_lsp.actions import manifest
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language
from kernel_lsp.project.loader import Project
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.session import Session

_POLL_SECONDS = 5.0
_GRACE_SECONDS = 0.5
"""Editors and git take a file away for a moment while they replace it."""

_Identity = tuple[int, int, int]


class MovedSources:
    def __init__(self, session: Session, renew: Callable[[Snapshot], None]) -> None:
        self._session = session
        self._renew = renew
        self._due = asyncio.Event()
        self._seen: dict[str, _Identity | None] = {}
        """The sources with a manifest that were there in this session."""
        self._reported_gone: dict[str, str | None] = {}
        """The files and folders that the client says are gone, each with its new path if it gave one."""

    def note(self, source: str) -> None:
        self._seen[source] = _identity(source)

    def report_gone(self, path: str, new_path: str | None = None) -> None:
        self._reported_gone[path] = new_path or self._reported_gone.get(path)
        self._due.set()

    async def run(self) -> None:
        await self._session.configuration.until_known()
        while True:
            self._due.clear()
            await asyncio.wait([self._session.client.spawn(self._look())])
            with suppress(TimeoutError):
                await asyncio.wait_for(self._due.wait(), _POLL_SECONDS)

    async def _look(self) -> None:
        configuration = self._session.configuration
        told, self._reported_gone = self._reported_gone, {}
        for top in configuration.folders:
            project = configuration.new_project(top)
            samples = [os.path.join(top, "*"), *(each.path for each in self._session.documents.values()), *self._seen]
            mine = [each for each in samples if configuration.folder_of(each) == top]
            if gone := await asyncio.to_thread(list, self._gone(project, mine, told)):
                await asyncio.sleep(_GRACE_SECONDS)
                for old, new in await asyncio.to_thread(self._new_places, top, project, gone, told):
                    self._follow(old, new)

    def _gone(self, project: Project, samples: list[str], told: dict[str, str | None]) -> Iterator[Snapshot]:
        """An empty snapshot for each source that has disappeared."""
        one_a_folder = {os.path.dirname(each): each for each in samples}.values()
        for root, settings in {(project.root(each), project.settings(each).settings) for each in one_a_folder}:
            for source in manifest.recorded_sources(root, settings) if settings.manifest_on_save else ():
                if not manifest.is_gone(source):
                    self.note(source)
                elif source in self._seen or any(is_within(source, each) for each in told):
                    yield Snapshot(source, b"", Language.CPP, root, settings)

    def _new_places(
        self, top: str, project: Project, gone: list[Snapshot], told: dict[str, str | None]
    ) -> list[tuple[Snapshot, Snapshot | None]]:
        """Pairs each source with its new snapshot, if any. A moved file keeps its inode, size and mtime."""
        by_identity = {_identity(path): path for path in files_under(top, project)}
        moves = []
        for old in gone:
            named = (new + old.path[len(path) :] for path, new in told.items() if new and is_within(old.path, path))
            identity = self._seen.get(old.path)
            path, new = next(named, None) or (identity and by_identity.get(identity)), None
            with suppress(UserError):
                new = project.snapshot(path) if path and not project.is_excluded(path) else None
            moves.append((old, new))
        return moves

    def _follow(self, old: Snapshot, new: Snapshot | None) -> None:
        if not manifest.is_gone(old.path):
            return
        self._seen.pop(old.path, None)
        outcome = manifest.move(old, new if new and new.settings.manifest_on_save else None)
        if outcome.status is manifest.Status.FAILED:
            self._session.client.tell(outcome.message)
        elif new:
            self.note(new.path)
            self._renew(new)


def _identity(path: str) -> _Identity | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
