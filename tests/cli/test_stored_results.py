"""What is written to disk from a report: manifests, fixes and the cache."""

import codecs
import json
import os
import pickle
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from kernel_lsp.actions import manifest
from kernel_lsp.actions.fix import apply_safe_fixes
from kernel_lsp.engine.cache import Cache
from kernel_lsp.model.digest import digest
from kernel_lsp.model.finding import Edit, Finding, Fix, Severity
from kernel_lsp.model.report import Report, Table
from kernel_lsp.model.span import Span
from kernel_lsp.project.loader import Project


@dataclass(frozen=True)
class Symbols(Table):
    symbol: str

    def manifest(self):
        return {"host": [{"symbol": self.symbol, "rc": []}]}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    return tmp_path / "project"


def load(root, name="src/a.cpp", data=b"", **arguments):
    return Project(folders=[str(root)], **arguments).snapshot(str(root / name), data)


def report_of(snapshot, symbol="f", **fields):
    return Report(snapshot.path, tables=(Symbols(symbol),), **fields)


@pytest.mark.parametrize("flaw", [{"buildable": False}, {"complete": False}])
def test_a_flawed_report_neither_changes_nor_removes_a_manifest(root, flaw):
    snapshot = load(root)
    first = manifest.update(snapshot, report_of(snapshot, **flaw))
    assert (first.status, first.withheld) == ("nothing", True)
    path = Path(manifest.update(snapshot, report_of(snapshot)).path)
    for report in (report_of(snapshot, "g", **flaw), Report(snapshot.path, **flaw)):
        assert manifest.update(snapshot, report).status == "kept"
    assert json.loads(path.read_text())["host"][0]["symbol"] == "f"


@pytest.mark.parametrize("link", [".kernel-lsp", ".kernel-lsp/manifests/src", None])
def test_no_manifest_is_written_outside_the_root(root, link):
    if link:
        (root / link).parent.mkdir(parents=True, exist_ok=True)
        (root / link).symlink_to(root.parent / "outside")
    snapshot = load(root, overrides={} if link else {"manifest.directory": "../outside"})
    assert manifest.update(snapshot, report_of(snapshot)).status == "failed"
    stranger = load(root, "../outside/b.cpp")
    assert manifest.update(stranger, report_of(stranger)).status == "nothing"
    assert os.listdir(root.parent / "outside") == []


def test_a_link_in_a_manifests_place_is_replaced_not_followed(root):
    (root.parent / "outside/file").write_text("mine")
    (root / "src/a.cpp.json").symlink_to(root.parent / "outside/file")
    snapshot = load(root, overrides={"manifest.directory": "."})
    assert manifest.update(snapshot, Report(snapshot.path)).status == "nothing"
    assert manifest.update(snapshot, report_of(snapshot)).status == "written"
    assert (root.parent / "outside/file").read_text() == "mine"


def test_a_failed_write_leaves_the_old_manifest_and_no_litter(root, monkeypatch):
    snapshot = load(root)
    path = Path(manifest.update(snapshot, report_of(snapshot)).path)
    before = path.read_bytes()

    def disk_is_full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_is_full)
    outcome = manifest.update(snapshot, report_of(snapshot, "g"))
    assert outcome.status == "failed"
    assert "No space left" in outcome.message
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, [path.name])


def fixing(snapshot, *edits):
    """A report with one fix for each (first column, end column, text, safe) on line 1."""
    fixes = [Fix("", (Edit(Span(snapshot.path, 1, start, 1, end), text),), safe) for start, end, text, safe in edits]
    findings = tuple(Finding("x", Severity.ERROR, "", fix.edits[0].span, (fix,)) for fix in fixes)
    reports = {snapshot.path: Report(snapshot.path, findings)}
    return apply_safe_fixes({snapshot.path: snapshot}, reports, lambda fixed: [Report(each.path) for each in fixed])


def test_only_safe_fixes_that_do_not_overlap_are_applied(root):
    path = root / "a.cpp"
    path.write_bytes(codecs.BOM_UTF8 + b"abcdefgh // \xe9\r\n")
    done = fixing(
        load(root, "a.cpp", None), (1, 3, "1\n", True), (2, 4, "2", True), (5, 6, "3", False), (8, 9, "4", True)
    )
    assert done.fixed == {str(path): 2}
    assert path.read_bytes() == codecs.BOM_UTF8 + b"1\r\ncdefg4 // \xe9\r\n"


def test_a_fix_spares_newer_text_and_files_outside_the_root(root):
    (root / "a.cpp").write_text("newer")
    (root.parent / "outside/b.cpp").write_text("theirs")
    (root / "b.cpp").symlink_to(root.parent / "outside/b.cpp")
    for name, data, cause in [("a.cpp", b"older", "changed"), ("b.cpp", None, "outside")]:
        before = (root / name).read_bytes()
        assert cause in fixing(load(root, name, data), (1, 2, "x", True)).failures[str(root / name)]
        assert (root / name).read_bytes() == before


def test_a_cached_report_needs_all_its_inputs_unchanged(root, tmp_path):
    folder, snapshot, header = str(tmp_path / "cache"), load(root), root / "a.h"
    header.write_text("1")
    report = Report(snapshot.path, inputs={str(header): digest(b"1"), str(root / "shadow.h"): None})
    Cache(folder).store(snapshot, report)
    assert Cache(folder).load(snapshot) == report
    others = [load(root, data=b" "), load(root, flags=["-DA"]), load(root, flags=["-O2"]), load(root, flags=["-xc"])]
    others += [load(root, overrides={"ignore": ["jit"]}), replace(snapshot, overlays={str(header): b"2"})]
    assert [Cache(folder).load(other) for other in others] == [None] * len(others)
    header.write_text("2")
    assert Cache(folder).load(snapshot) is None
    header.write_text("1")
    (root / "shadow.h").touch()
    assert Cache(folder).load(snapshot) is None


def test_a_new_version_and_a_crash_are_not_served_from_the_cache(root, tmp_path, monkeypatch):
    folder, snapshot = str(tmp_path / "cache"), load(root)
    Cache(folder).store(snapshot, Report(snapshot.path, transient=True))
    assert Cache(folder).load(snapshot) is None
    Cache(folder).store(snapshot, Report(snapshot.path))
    monkeypatch.setattr("kernel_lsp.__version__", "99")
    assert Cache(folder).load(snapshot) is None


def test_a_damaged_foreign_or_unwritable_cache_is_a_miss(root, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    cache, snapshot = Cache(str(tmp_path / "cache")), load(root)
    cache.store(snapshot, Report(snapshot.path))
    (entry,) = (tmp_path / "cache").glob("*/*")
    for data in (b"", entry.read_bytes()[:-3], zlib.compress(pickle.dumps(MakesAFolder()))):
        entry.write_bytes(data)
        assert cache.load(snapshot) is None
    assert not (tmp_path / "made").exists()
    under_a_file = Cache(str(entry))
    under_a_file.store(snapshot, Report(snapshot.path))
    assert under_a_file.load(snapshot) is None


def test_the_cache_stays_within_its_limit(root, tmp_path):
    cache, snapshot = Cache(str(tmp_path / "cache"), limit=16_000), load(root)
    for number in range(300):
        cache.store(replace(snapshot, data=b"%d" % number), Report(snapshot.path))
    cache.trim()
    assert 8_000 < sum(entry.stat().st_size for entry in (tmp_path / "cache").glob("*/*")) <= 16_000
