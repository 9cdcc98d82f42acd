"""Checks files in a real worker, for tests that are about the analysis and not about a front door."""

import os
from pathlib import Path

import pytest

from kernel_lsp.engine import jobs
from kernel_lsp.engine.completion import complete
from kernel_lsp.model.features import Query
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.loader import Project

# `@@` in a text marks the cursor.
CURSOR = "@@"


def do_without(name):
    """Leaves the test out, and says so. In CI a missing tool is a failure."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{name} is missing: run scripts/install-tools, which says how to get it")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class Checker:
    def __init__(self, worker, folder):
        self.worker = worker
        self.folder = folder

    def snapshot(self, name, content=None, *, flags=(), config=None):
        """Without `content`, of the file that is there. No installed SDK is used unless `config` asks for it."""
        path = self.folder / name
        if content is not None:
            write(path, content)
        overrides = {"compile.sdk": "none", "compile.target": "x86_64-unknown-linux-gnu", **(config or {})}
        project = Project(folders=[str(path.parent)], overrides=overrides, flags=flags)
        assert project.problems(str(path)) == []
        return project.snapshot(str(path))

    def report(self, name, content=None, **options):
        *_, final = self.worker.reports(self.snapshot(name, content, **options), interactive=False)
        assert not final.transient, final.findings
        return final

    def codes(self, name, content=None, **options):
        return [finding.code for finding in self.report(name, content, **options).findings]

    def inspect(self, name, content=None, **options):
        tables = self.report(name, content, **options).tables
        return {key: value for table in tables for key, value in table.inspect().items()}

    def ask(self, kind, name, marked, **options):
        """The answer to a query at the `CURSOR`."""
        snapshot, at = self._marked(name, marked, options)
        return self.worker.call(jobs.query, snapshot, Query(kind, at))

    def complete(self, name, marked, *, earlier=None, **options):
        """At the `CURSOR`, after a check of the text `earlier`."""
        checked = earlier and (
            SourceText(str(self.folder / name), earlier.encode()),
            self.report(name, earlier, **options),
        )
        return complete(*self._marked(name, marked, options), checked)

    def _marked(self, name, marked, options):
        before, _, after = marked.partition(CURSOR)
        snapshot = self.snapshot(name, before + after, **options)
        position = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
        return snapshot, Span(snapshot.path, *position, *position)
