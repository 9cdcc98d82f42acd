"""What every test has: a cache of its own, the command line, and a worker that checks files."""

from pathlib import Path
from typing import NamedTuple

import pytest
from support import Checker

from kernel_lsp.cli.main import main
from kernel_lsp.engine.worker import Worker


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """`kernel-lsp`, in an empty working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return lambda *words: Run(main([str(word) for word in words]), *capsys.readouterr())


@pytest.fixture(scope="session")
def worker(_private_cache):
    with Worker(log=True) as worker:
        yield worker


@pytest.fixture
def checker(worker, tmp_path: Path):
    return Checker(worker, tmp_path)
