"""From the paths on a command line to their reports."""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from kernel_lsp.cli import terminal
from kernel_lsp.cli.options import project_of
from kernel_lsp.cli.status import Exit
from kernel_lsp.engine.cache import Cache
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.report import Report, unchecked_report
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.snapshot import Snapshot

_BATCHES = count()


class Batch:
    """One command's files. Each problem is reported once, the work goes on, and the exit status is 2."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.project = project_of(arguments)
        self.snapshots: dict[str, Snapshot] = {}
        self.unreadable: list[Report] = []
        """The files that a folder holds and that could not be read."""
        self.settings_are_broken = False
        self._jobs: int = arguments.jobs
        self._use_cache = not arguments.no_cache
        self._gitignore = not getattr(arguments, "no_gitignore", False)
        self._force_exclude = getattr(arguments, "force_exclude", False)
        self._told: set[str] = set()

    def complain(self, problem: str) -> None:
        if problem not in self._told:
            self._told.add(problem)
            terminal.complain(problem)

    def status(self, *, failed: bool) -> Exit:
        if self._told:
            return Exit.COULD_NOT_RUN
        return Exit.FAILED if failed else Exit.OK

    def add(self, paths: Sequence[str]) -> None:
        """A file that is named is read even if the settings exclude it, unless `--force-exclude` is given."""
        for path in paths or [os.curdir]:
            if self._force_exclude and self.project.is_excluded(path, is_folder=os.path.isdir(path)):
                self._check_settings(path)
            elif not os.path.isdir(path):
                try:
                    self._add_file(path)
                except UserError as error:
                    self.complain(str(error))
            elif not self._add_folder(os.path.abspath(path)):
                self.complain(f"{path}: this folder has no file to check, after `exclude` and `.gitignore`")

    def add_text(self, path: str, data: bytes) -> None:
        """`data` stands in for the file, which need not exist."""
        if not (self._force_exclude and self.project.is_excluded(path)):
            self._add_file(path, data)

    def keep_shard(self, number: int, shards: int) -> None:
        """Files are dealt out in the order of their paths, so that the shards of one checkout cover it once."""
        paths = sorted([*self.snapshots, *(report.path for report in self.unreadable)])
        kept = set(paths[number - 1 :: shards])
        self.snapshots = {path: snapshot for path, snapshot in self.snapshots.items() if path in kept}
        self.unreadable = [report for report in self.unreadable if report.path in kept]

    def only(self, path: str, *, with_overviews: bool = False) -> tuple[Snapshot, Report]:
        snapshot = self._add_file(path)
        (report,) = self.check([replace(snapshot, wants_overviews=with_overviews)], with_tables=True)
        return snapshot, report

    def reports(self, paths: Iterable[str] | None = None, *, with_tables: bool) -> Iterator[Report]:
        """In any order. Cached reports may lack their tables unless these are asked for."""
        chosen = self.snapshots.values() if paths is None else (self.snapshots[path] for path in paths)
        return self.check(chosen, with_tables=with_tables)

    def check(self, snapshots: Iterable[Snapshot], *, with_tables: bool = False) -> Iterator[Report]:
        """One snapshot for each path, which need not be the batch's own."""
        cache = Cache() if self._use_cache else None
        missing, batch = {}, next(_BATCHES)
        for snapshot in snapshots:
            if cache and (report := cache.load(snapshot, with_tables=with_tables)):
                yield report
            else:
                missing[snapshot.path] = replace(snapshot, batch=batch)
        if not missing:
            return
        from kernel_lsp.engine.pool import analyze_all

        reports = analyze_all(missing.values(), min(self._jobs, len(missing)), use_cache=self._use_cache)
        for report in terminal.with_progress(reports, len(missing)):
            if cache:
                cache.store(missing[report.path], report)
            yield report
        if cache:
            cache.trim()

    def _add_file(self, path: str, data: bytes | None = None) -> Snapshot:
        self._check_settings(path)
        snapshot = self.project.snapshot(path, data)
        self.snapshots[snapshot.path] = snapshot
        return snapshot

    def _check_settings(self, path: str) -> None:
        for problem in self.project.problems(path):
            self.settings_are_broken = True
            self.complain(problem)

    def _add_folder(self, top: str) -> bool:
        def cannot_list(error: OSError) -> None:
            self.complain(f"{error.filename}: this folder cannot be read: {error.strerror}")

        found = files_under(top, self.project, cannot_list, gitignore=self._gitignore)
        files = [path for path in found if not self.project.is_excluded(path)]
        for path in files:
            try:
                self._add_file(path)
            except UserError as error:
                self.unreadable.append(unchecked_report(path, str(error).removeprefix(f"{path}: ")))
        if not files:
            self._check_settings(os.path.join(top, "*"))
        return bool(files)
