"""A large file has a worker started for it before the command knows whether it needs one."""

import json
import tempfile
from pathlib import Path

import psutil
import pytest

from kernel_lsp.engine import process
from kernel_lsp.frontends.mlir import container
from kernel_lsp.frontends.mlir.container import Container, Contents, Section

FAULTS = Path(__file__).parents[1] / "mlir/samples/faults-22.mlirbc"


@pytest.fixture
def large(tmp_path):
    """The sample with one more string, which moves no attribute and no operation."""
    small = Container(FAULTS.read_bytes())
    contents = Contents(
        small.version,
        small.producer,
        [*small.strings, "x" * 2**20],
        list(small.entries(0, small.attribute_count)),
        list(small.entries(small.attribute_count, len(small.entry_marks))),
        small.section(Section.IR).rest(),
        [small.properties(index).rest() for index in range(len(small.property_starts))],
    )
    path = tmp_path / "large.mlirbc"
    path.write_bytes(container.write(small, contents))
    return path


@pytest.fixture
def started(monkeypatch):
    processes, real = [], process.Process.__init__
    monkeypatch.setattr(process.Process, "__init__", lambda *given: processes.append(given[0]) or real(*given))
    return processes


def findings(run, path):
    status, out, _ = run("check", "--output-format", "json", path)
    return status, [finding | {"path": ""} for finding in json.loads(out)]


def test_the_first_worker_takes_the_process_over(run, large, started):
    status, found = findings(run, large)
    assert (status, len(found), len(started)) == (1, 37, 1)
    assert findings(run, FAULTS) == (status, found)


@pytest.mark.parametrize(("option", "status"), [("--strict", 1), ("--no-such-option", 2)])
def test_a_needless_process_leaves_nothing_behind(run, large, started, option, status, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    findings(run, large)
    assert run("check", option, large)[0] == status
    assert [psutil.pid_exists(each.popen.pid) for each in started] == [False, False]
    assert list(scratch.iterdir()) == []
