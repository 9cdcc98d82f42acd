"""Hostile files and failing disks: a quick, clear answer, and nothing lost."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest
from support import write

ANNOTATED = '__attribute__((annotate("jit", 1))) int f(int n) { return n; }\n'
COMMAND = [sys.executable, "-m", "kernel_lsp"]
MANIFEST = ".kernel-lsp/manifests/a.cpp.json"
EXPLOSION = """
template <int N, class T> struct Pair {};
template <int N, class T> struct Tree : Tree<N - 1, Pair<0, T>>, Tree<N - 1, Pair<1, T>> {};
template <class T> struct Tree<0, T> {};
Tree<40, int> tree;
"""


def notes(run, name):
    status, out, _ = run("check", name, "--output-format", "json", "--no-cache")
    return status, [(finding["code"], finding["message"]) for finding in json.loads(out)]


@pytest.mark.parametrize("name", ["a.cpp", "a.cl"])
def test_an_include_loop_is_named(run, name):
    write("loop.h", '#include "loop.h"\n')
    _, found = notes(run, write(name, '#include "loop.h"\n' + ANNOTATED))
    assert len(found) == 1 and "nested too deeply" in found[0][1]


def test_a_template_explosion_meets_a_limit(run, monkeypatch):
    monkeypatch.setenv("KERNEL_LSP_TIME_LIMIT", "4")
    status, ((code, message),) = notes(run, write("a.cpp", ANNOTATED + EXPLOSION))
    assert (status, code, "more than the limit" in message) == (0, "not-checked", True)


@pytest.mark.parametrize("name", ["a.cpp", "a.ll", "a.mlirbc"])
def test_a_gigabyte_is_refused_unread(tmp_path, name):
    with open(tmp_path / name, "wb") as file:
        file.truncate(2**30)
    done = subprocess.run(
        [*COMMAND, "check", tmp_path / name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29)),
    )
    assert (done.returncode, "64 MB" in done.stderr) == (2, True), done.stderr


def test_a_full_disk_keeps_the_source_and_the_manifest_and_says_so(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would leave its own files cut short.

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (32, 32))

    write("a.cpp", ANNOTATED)
    run("manifest")
    before = (tmp_path / MANIFEST).read_bytes()
    text = ANNOTATED.replace("f(", "g(")
    write("b.cpp", text.replace(", 1", ", 1, 1"))
    write("a.cpp", text)
    run("check")  # The reports come from the cache, so that only the writes fail.
    for words, told in ((["manifest", "a.cpp"], "could not be updated"), (["check", "--fix", "b.cpp"], "is not fixed")):
        done = subprocess.run([*COMMAND, *words], capture_output=True, text=True, preexec_fn=fill_the_disk)
        assert (done.returncode, told in done.stderr) == (2, True), done.stderr
    assert ((tmp_path / MANIFEST).read_bytes(), (tmp_path / "b.cpp").read_text()) == (
        before,
        text.replace(", 1", ", 1, 1"),
    )
    assert not list(tmp_path.rglob("*.tmp"))


def test_a_kill_in_mid_write_leaves_the_old_manifest(run, tmp_path):
    write("a.cpp", ANNOTATED)
    run("manifest")
    before = (tmp_path / MANIFEST).read_bytes()
    write("a.cpp", ANNOTATED.replace("f(", "g("))
    dying = (
        "import os, kernel_lsp.cli.main as cli; os.fsync = lambda _: os.kill(os.getpid(), 9); cli.main(['manifest'])"
    )
    assert subprocess.run([sys.executable, "-c", dying]).returncode == -signal.SIGKILL
    assert (tmp_path / MANIFEST).read_bytes() == before
    assert (run("manifest").status, b"_Z1gi" in (tmp_path / MANIFEST).read_bytes()) == (0, True)


def test_a_tree_that_cannot_be_written_is_told_and_still_checked(run):
    # A file in the folder's place stops root too, which permissions would not.
    write(".kernel-lsp", "")
    write("a.cpp", ANNOTATED)
    status, _, err = run("manifest")
    assert (status, "could not be updated" in err, run("check").status) == (2, True, 0)


def test_two_writers_never_show_half_a_manifest(run, tmp_path):
    write("a.cpp", "".join(ANNOTATED.replace("f(", f"f{n}(int extra[EXTRA], ") for n in range(200)))
    flags = (["-DEXTRA=1][1"], ["-DEXTRA=1][2"])
    assert [run("manifest", "--", *each).status for each in flags] == [0, 0]
    loop = "import sys; from kernel_lsp.cli.main import main; sys.exit(max(main(sys.argv[1:]) for _ in range(15)))"
    quiet = subprocess.DEVNULL
    writers = [
        subprocess.Popen([sys.executable, "-c", loop, "manifest", "--", *each], stdout=quiet, stderr=quiet)
        for each in flags
    ]
    while any(writer.poll() is None for writer in writers):
        assert len(json.loads((tmp_path / MANIFEST).read_bytes())["host"]) == 200
    assert [writer.returncode for writer in writers] == [0, 0]


def test_a_repository_cannot_have_its_programs_run_or_files_written(run, tmp_path):
    project, mark = tmp_path / "project", tmp_path / "mark"
    for name in ("clang++", "zig", "nvcc", "git", "sitecustomize.py", "kernel_lsp/__init__.py"):
        write(project / name, f"#!/bin/sh\ntouch {mark}\n" if "." not in name else f"open({str(mark)!r}, 'w')").chmod(
            0o755
        )
    flags = f"-B . -MD -MF {mark} -MJ {mark} -fplugin=./clang++ -Xclang -load -Xclang ./zig -save-temps=obj -o {mark}"
    write(
        project / "compile_commands.json",
        json.dumps([{"directory": str(project), "file": "a.cpp", "command": f"./clang++ {flags}"}]),
    )
    write(project / "kernel-lsp.toml", f'compile.flags = {json.dumps(flags.split())}\nmanifest.directory = "out"\n')
    write(project / "a.cpp", ANNOTATED)
    (project / "out").symlink_to(tmp_path)
    os.chdir(project)
    assert (run("check").status, run("doctor", "a.cpp").status, run("manifest").status) == (0, 0, 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["project"]
