"""`check` as CI uses it: which files it reads, what fails it, and the baseline."""

import fcntl
import io
import json
import os
import pty
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project

GOOD = '__attribute__((annotate("jit", 1))) int f(int n) { return n; }\n'
BAD = GOOD.replace(", 1)", ", 5)")
UNCHECKED = '#include "gone.h"\n' + GOOD
BASELINE = ("--baseline", "baseline.json")


def paths_with_findings(run, *words):
    return [finding["path"] for finding in json.loads(run("check", "--output-format", "json", *words).out)]


def test_what_git_ignores_is_passed_over_unless_it_is_named(run):
    for name in ("src/a.cpp", "src/a.gen.cpp", "src/kept.gen.cpp", "out/b.cpp"):
        write(name, BAD)
    write(".git/info/exclude", "out/\n")
    write(".gitignore", "\ufeff*.gen.cpp\r\n[\r\n!\r\n")
    write("src/.gitignore", "!kept.*\n")
    assert paths_with_findings(run) == paths_with_findings(run, "src") == ["src/a.cpp", "src/kept.gen.cpp"]
    assert paths_with_findings(run, "out", "src/a.gen.cpp") == ["out/b.cpp", "src/a.gen.cpp"]
    assert len(paths_with_findings(run, "--no-gitignore")) == 4


TREE = ["a.c", "b.c", "a/a.c", "a/b.c", "a/b/a.c", "b/a/b.c", "b/b.c"]
PATTERNS = ["*", "*/", "a", "a/", "/a", "a/*", "a/**", "**/b", "*.c", "a.c", "/b.c", "a/b", "b/**/b.c", "/*", "?.c"]
IGNORE_FILES = st.lists(st.tuples(st.sampled_from(["", "!"]), st.sampled_from(PATTERNS)).map("".join), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(outer=IGNORE_FILES, inner=IGNORE_FILES)
def test_ignore_files_are_read_as_git_reads_them(tmp_path_factory, outer, inner):
    top = tmp_path_factory.getbasetemp() / "ignore-files"
    if not top.exists():
        for name in TREE:
            write(top / name, "")
        subprocess.run(["git", "init", "-q", top], check=True)
    write(top / ".gitignore", "\n".join(outer))
    write(top / "a/.gitignore", "\n".join(inner))
    listing = ["git", "-C", top, "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.c"]
    ours = [os.path.relpath(path, top) for path in files_under(str(top), Project(folders=[str(top)]))]
    assert sorted(ours) == sorted(subprocess.check_output(listing, text=True).split())


def test_a_folder_whose_files_are_all_excluded_is_an_error_unless_that_was_asked_for(run):
    write("vendor/a.cpp", BAD)
    write("kernel-lsp.toml", 'exclude = ["vendor/"]')
    assert run("check", "vendor").status == 2
    assert run("check", "vendor/a.cpp").status == 1
    assert run("check", "--force-exclude", "vendor/a.cpp") == (0, "", "")


def test_standard_input_takes_its_settings_and_headers_from_its_name(run, monkeypatch):
    write("src/a.cpp", GOOD)
    write("src/index.h", "#define INDEX 5\n")
    text = '#include "index.h"\n' + GOOD.replace(", 1)", ", INDEX)")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    status, out, _ = run("check", "-", "--stdin-filename", "src/a.cpp")
    assert (status, out.startswith("src/a.cpp:2:"), '"jit", INDEX' in out) == (1, True, True)


def test_what_is_left_unchecked_is_counted_and_fails_only_on_request(run):
    write("a.cpp", UNCHECKED)
    write("b.cpp", GOOD)
    status, _, err = run("check", "--strict")
    assert (status, err) == (0, "1 note in 2 files. 1 file was not fully checked.\n")
    assert run("check", "--fail-unchecked").status == 1
    assert run("check", "--fail-unchecked", "--config", "ignore=not-checked").status == 1
    assert run("check", "--fail-unchecked", "b.cpp").status == 0
    assert run("check", "--fail-unchecked", *BASELINE, "--update-baseline").status == 0


def test_shards_cover_each_file_once(run):
    names = [f"{letter}.cpp" for letter in "abc"]
    for name in names:
        write(name, BAD)
    assert [paths_with_findings(run, "--shard", f"{n}/2") for n in (1, 2)] == [["a.cpp", "c.cpp"], ["b.cpp"]]
    assert run("check", "--shard", "4/4") == (0, "", "No findings in 0 files.\n")


def test_a_baseline_holds_old_findings_through_edits_and_lets_new_ones_fail(run, monkeypatch):
    source = write("src/a.cpp", BAD)
    assert run("check", *BASELINE, "--update-baseline")[:2] == (0, "")
    entry = {"path": "src/a.cpp", "code": "jit-index-out-of-range", "severity": "error", "context": BAD.strip()}
    assert json.loads(Path("baseline.json").read_text()) == {"version": 1, "findings": [{**entry, "count": 1}]}

    write(source, f"// Moved and indented.\r\n\t{BAD}")
    with monkeypatch.context() as patch:
        patch.chdir("src")
        told = "No new findings in 1 file. 1 finding is in the baseline.\n"
        assert run("check", "--baseline", "../baseline.json") == (0, "", told)

    write(source, f"{BAD}namespace copy {{\n{BAD}}}\n")
    status, out, _ = run("check", *BASELINE, "--output-format", "json")
    assert (status, [finding["line"] for finding in json.loads(out)]) == (1, [3])

    write(source, GOOD)
    assert "would drop 1 that is gone" in run("check", *BASELINE).err


def test_an_update_keeps_what_this_run_did_not_check(run):
    def recorded():
        return [(entry["path"], entry["code"]) for entry in json.loads(Path("baseline.json").read_text())["findings"]]

    for name in ("mended", "deleted", "elsewhere", "unchecked"):
        write(f"{name}.cpp", BAD)
    run("check", *BASELINE, "--update-baseline")
    before = recorded()
    write("mended.cpp", GOOD)
    write("unchecked.cpp", BAD.encode("utf-16"))
    Path("deleted.cpp").unlink()
    assert (run("check", "mended.cpp", "typo.cpp", *BASELINE, "--update-baseline").status, recorded()) == (2, before)
    run("check", "mended.cpp", "unchecked.cpp", *BASELINE, "--update-baseline")
    code = "jit-index-out-of-range"
    assert recorded() == [("elsewhere.cpp", code), ("unchecked.cpp", code), ("unchecked.cpp", "not-checked")]


@pytest.mark.parametrize("name", ["template.h", "template.cpp"])
def test_an_update_keeps_what_other_files_find_in_a_file(run, name):
    def update(*paths):
        run("check", *BASELINE, "--update-baseline", *paths)
        return [entry["path"] for entry in json.loads(Path("baseline.json").read_text())["findings"]]

    write(name, f"template <class T> {GOOD.replace('int n', 'T n').replace(', 1)', ', 2)')}")
    write("all.h", f'#include "{name}"\n')
    user = '#include "all.h"\nint g() { return f(1); }\n'
    write("user.cpp", user)
    write("other.cpp", "")
    assert update() == [name]
    assert update(name) == update(name, "all.h", "other.cpp") == [name]
    assert "would drop" not in run("check", *BASELINE, name).err
    write("user.cpp", user.encode("utf-16"))
    assert name in update()
    write("user.cpp", '#include "all.h"\n')
    assert update(name, "all.h", "user.cpp") == []


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<<<<<<< ours", "it is not JSON"),
        ('{"name": "another tool"}', "`version` and `findings`"),
        ('{"version": 2, "findings": []}', "it has version 2"),
        ('{"version": 1, "findings": [{"path": 1}]}', "finding 1 needs"),
    ],
)
def test_a_file_that_is_no_baseline_is_neither_used_nor_overwritten(run, content, reason):
    write("a.cpp", BAD)
    path = write("baseline.json", content)
    status, _, err = run("check", *BASELINE, "--update-baseline")
    assert (status, reason in err, path.read_text()) == (2, True, content)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("src/*.cpp", "cannot be read"),
        ("-", "needs --stdin-filename"),
        ("a.cpp --stdin-filename b.cpp", "no other path"),
        ("--stdin-filename b.cpp --fix", "cannot change standard input"),
        ("--update-baseline", "needs --baseline"),
        ("--baseline gone.json", "does not exist"),
        ("--shard 0/2", "from 1 to N"),
        ("--shard 3/2", "from 1 to N"),
    ],
)
def test_bad_lint_arguments(run, words, message):
    status, out, err = run("check", *words.split())
    assert (status, out, message in err) == (2, "", True)


@pytest.mark.parametrize(
    ("variables", "option", "coloured"),
    [
        ("", "auto", False),
        ("FORCE_COLOR", "auto", True),
        ("CLICOLOR_FORCE", "auto", True),
        ("FORCE_COLOR NO_COLOR", "auto", False),
        ("NO_COLOR", "always", True),
        ("FORCE_COLOR", "never", False),
    ],
)
def test_colour(run, monkeypatch, variables, option, coloured):
    monkeypatch.setattr("kernel_lsp.cli.terminal.colour", "auto")
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name in variables.split():
        monkeypatch.setenv(name, "1")
    Path("a.cpp").symlink_to("nowhere")
    assert ("\x1b[" in run("check", "--color", option).out) == coloured


def test_a_terminal_gets_colour_and_a_progress_bar(tmp_path):
    for name in ("a.cpp", "b.cpp"):
        write(tmp_path / name, BAD)
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    # The bar waits half a second, which a fast machine would not need.
    code = "from kernel_lsp.cli import main, terminal\nterminal._PROGRESS_AFTER_SECONDS = 0\nmain.main(['check'])"
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    shown = b""
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stdout=terminal, stderr=terminal, env=environment
    ):
        os.close(terminal)
        with suppress(OSError):  # How Linux tells of the end.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"0/2 files" in shown
    assert b"\x1b[1;31merror" in shown.rpartition(b"/2 files")[2]


def test_a_baseline_with_a_huge_count_is_used(run):
    write("a.cpp", BAD)
    entry = {"path": "a.cpp", "code": "jit-index-out-of-range", "severity": "error", "context": BAD.strip()}
    write("baseline.json", json.dumps({"version": 1, "findings": [{**entry, "count": 2**64}]}))
    assert run("check", *BASELINE)[:2] == (0, "")
