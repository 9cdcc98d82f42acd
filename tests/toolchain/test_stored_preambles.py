"""Precompiled preambles outlive their process, and are never used for what they were not made from."""

import os
import time

import pytest
from support import write

from kernel_lsp.compilation import compiler as compiler_module
from kernel_lsp.compilation.compiler import Compiler
from kernel_lsp.compilation.preamble_store import PreambleStore
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze

USER = '#include "types.h"\n__attribute__((annotate("jit", 2))) int f(T a, int b) { return b + WIDTH; }\n'
SCALAR, SPLIT = "typedef int T;\n#define WIDTH 16\n", "struct T { double x, y; };\n#define WIDTH 16\n"
SHIFTED = ["jit-index-shifted"]


def write_long_ago(path, text):
    write(path, text)
    os.utime(path, (time.time() - 60,) * 2)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    return tmp_path / ".cache/kernel-lsp/preambles"


@pytest.fixture
def process(checker, store, monkeypatch):
    """Checks a file as a new worker would. Gives the codes, and how each run of clang dealt with the preamble."""
    runs = []

    class WatchedJob(compiler_module.Job):
        def __init__(self, path, arguments, others):
            runs.append("make" if "-emit-pch" in arguments else "use" if "-include-pch" in arguments else "plain")
            super().__init__(path, arguments, others)

    monkeypatch.setattr("kernel_lsp.compilation.compiler.Job", WatchedJob)
    monkeypatch.setattr("kernel_lsp.frontends.clang.driver.Job", WatchedJob)

    def check(times=1, text=USER, name="a.cpp", flags=("-Ifar",), **limit):
        state = WorkerState(compiler=Compiler())
        state.compiler.store = PreambleStore(**limit)
        runs.clear()
        for _ in range(times):
            (report,) = analyze(checker.snapshot(name, text, flags=list(flags)), state)
            state.compiler.finish(expects_edit=False)
        if state.compiler._folder:
            state.compiler._folder.cleanup()
        return [finding.code for finding in report.findings], list(runs)

    write_long_ago(checker.folder / "far/types.h", SCALAR)
    return check


def test_a_new_process_uses_it_until_a_header_or_a_flag_changes(process, checker):
    assert process(2) == ([], ["plain", "make", "use"])
    assert process() == ([], ["use"])
    assert process(flags=["-Ifar", "-DOTHER"]) == ([], ["plain"])
    write_long_ago(checker.folder / "types.h", SPLIT)
    assert process() == (SHIFTED, ["plain"])
    (checker.folder / "types.h").unlink()
    assert process() == ([], ["use"])
    write_long_ago(checker.folder / "far/types.h", SPLIT)
    assert process() == (SHIFTED, ["plain"])


def test_other_tools_do_not_use_it(process, monkeypatch):
    process(2)
    monkeypatch.setattr("kernel_lsp.project.toolchain.identity", lambda: "another")
    assert process() == ([], ["plain"])


def test_a_header_that_may_still_be_changing_is_not_vouched_for(process, checker, store):
    os.utime(checker.folder / "far/types.h", (time.time() + 60,) * 2)
    assert "use" in process(2)[1] and not store.exists()


def test_a_damaged_entry_is_a_miss_and_is_replaced(process, store):
    process(2)
    (entry,) = store.iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-100], whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:]):
        entry.write_bytes(damaged)
        assert process() == ([], ["plain"])
    process(2)
    assert process() == ([], ["use"])


def test_a_folder_that_cannot_be_written_costs_only_time(process, store):
    write(store, "a file in its place")
    assert process(2) == ([], ["plain", "make", "use"])


def test_the_store_drops_what_was_used_longest_ago(process, store):
    process(2)
    (first,) = store.iterdir()
    process(2, flags=["-Ifar", "-DOTHER"], limit=first.stat().st_size * 3 // 2)
    assert len(list(store.iterdir())) == 1 and not first.exists()


def test_error_recovery_has_it_made_within_one_analysis(process):
    _, runs = process(text=USER + "int broken() { return missing; }\n")
    assert runs[:3] == ["plain", "make", "use"]


def test_the_command_line_shares_it_unless_told_not_to(run, tmp_path, store):
    text = '#include <stddef.h>\n__attribute__((annotate("jit", 1))) size_t f(size_t n) { return n; }\n'
    for name in "abc":
        write(tmp_path / f"{name}.cpp", text)
    assert run("check", "-j1", "--no-cache").status == 0 and not store.exists()
    assert run("check", "-j1").status == 0
    (entry,) = store.iterdir()
    os.utime(entry, (0, 0))
    write(tmp_path / "a.cpp", text + "\n")
    assert run("check", "a.cpp").status == 0 and entry.stat().st_mtime > 0
