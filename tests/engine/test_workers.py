"""Worker processes: what comes back from them, what their failures cost, and that none outlives its parent."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from kernel_lsp.engine.pool import analyze_all, run_in_worker
from kernel_lsp.engine.worker import Worker, WorkerError
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.disk import read_bytes
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

OUT_OF_RANGE = b'__attribute__((annotate("jit", 5))) void f(int n) {}\n'


def snapshot(folder, name="a.cpp"):
    return Snapshot(str(folder / name), OUT_OF_RANGE, Language.CPP, str(folder))


def is_gone(process):
    deadline = time.monotonic() + 20
    try:
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.02)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_snapshot_gets_one_final_report_and_is_read_lazily(tmp_path):
    read = []

    def snapshots():
        for number in range(6):
            read.append(number)
            yield snapshot(tmp_path, f"{number}.cpp")

    stream = analyze_all(snapshots(), jobs=2)
    first = next(stream)
    assert len(read) <= 3
    reports = [first, *stream]
    assert sorted(os.path.basename(report.path) for report in reports) == [f"{number}.cpp" for number in range(6)]
    assert {finding.code for report in reports for finding in report.findings} == {"jit-index-out-of-range"}
    assert all(report.final and not report.transient for report in reports)


def test_a_user_error_comes_back_as_itself(tmp_path):
    with pytest.raises(UserError) as here:
        read_bytes(str(tmp_path / "absent"), 1)
    with pytest.raises(UserError) as there:
        run_in_worker(read_bytes, str(tmp_path / "absent"), 1)
    assert (type(there.value), str(there.value)) == (UserError, str(here.value))


def test_a_fault_is_named_and_its_traceback_shows_only_on_request(capfd, monkeypatch):
    monkeypatch.delenv("KERNEL_LSP_LOG", raising=False)
    with pytest.raises(WorkerError, match="ValueError"):
        run_in_worker("math:sqrt", -1)
    assert capfd.readouterr().err == ""
    monkeypatch.setenv("KERNEL_LSP_LOG", "1")
    with pytest.raises(WorkerError):
        run_in_worker("math:sqrt", -1)
    assert "Traceback" in capfd.readouterr().err


def test_native_output_does_not_reach_the_replies(capfd):
    assert run_in_worker("os:write", 1, b"noise") == 5
    assert capfd.readouterr().out == ""


def test_one_death_is_retried_and_two_are_reported(tmp_path):
    mark = str(tmp_path / "died")
    die_once = f"import os\nif not os.path.exists({mark!r}):\n os.mkdir({mark!r})\n os._exit(9)"
    with Worker() as worker:
        assert worker.call("builtins:exec", die_once) is None
        assert os.path.isdir(mark)
        with pytest.raises(WorkerError, match=r"died twice \(exit status 9\)"):
            worker.call("os:_exit", 9)
        assert worker.call("math:sqrt", 4) == 2


def test_the_time_limit_costs_one_transient_report(tmp_path, monkeypatch):
    monkeypatch.setenv("KERNEL_LSP_TIME_LIMIT", "0.001")
    (report,) = analyze_all([snapshot(tmp_path)], jobs=1)
    assert report.transient
    assert not report.complete
    assert "limit of 0.001 seconds" in report.findings[0].message


def test_the_memory_limit(monkeypatch):
    monkeypatch.setenv("KERNEL_LSP_MEMORY_LIMIT", "100")
    with pytest.raises(WorkerError, match="limit of 100 MiB"):
        run_in_worker("builtins:exec", "import time; ballast = b'x' * 150_000_000; time.sleep(30)")


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_limit_is_refused(value, monkeypatch):
    monkeypatch.setenv("KERNEL_LSP_TIME_LIMIT", value)
    with pytest.raises(UserError, match="KERNEL_LSP_TIME_LIMIT must be a number"):
        Worker()


def test_nothing_is_imported_from_the_working_directory(tmp_path, monkeypatch):
    for name in ("pickle", "kernel_lsp", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(["", ".", str(tmp_path)]))
    assert run_in_worker("os:getcwd") == str(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_killed_parent_takes_its_worker_and_the_workers_children_and_files(tmp_path):
    script = "from kernel_lsp.engine.pool import run_in_worker; run_in_worker('subprocess:call', ['sleep', '60'])"
    with subprocess.Popen([sys.executable, "-c", script], env={**os.environ, "TMPDIR": str(tmp_path)}) as parent:
        while len(family := psutil.Process(parent.pid).children(recursive=True)) < 2:
            assert parent.poll() is None
            time.sleep(0.02)
        assert list(tmp_path.iterdir())
        parent.kill()
    assert all(map(is_gone, family))
    assert not list(tmp_path.iterdir())
