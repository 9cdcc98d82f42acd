"""The commands, run as a user runs them."""

import codecs
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import write

from kernel_lsp import __version__

GOOD = '__attribute__((annotate("jit", 1))) int f(int n) { return n; }\n'
BAD = GOOD.replace(", 1)", ", 5)")


def test_check_in_each_format(run):
    write("my src/a.cpp", "\t/* 漢 */ " + BAD)
    status, out, err = run("check", "--output-format", "json")
    (finding,) = json.loads(out)
    assert (status, err) == (1, "")
    place = {"path": "my src/a.cpp", "line": 1, "column": 41, "end_line": 1, "end_column": 42}
    assert finding.items() >= {**place, "severity": "error", "code": "jit-index-out-of-range"}.items()
    headline = f"my src/a.cpp:1:41: error[jit-index-out-of-range]: {finding['message']}"
    assert run("check", "--output-format", "concise").out == headline + "\n"
    status, out, err = run("check")
    first, source, marks = out.splitlines()[:3]
    assert first == headline
    assert marks.index("^") == source.index("5") + 1  # The Chinese character takes two cells.
    assert err.startswith("1 error in 1 file.")


def test_strict_config_and_flags(run):
    write("a.cpp", GOOD.replace(", 1)", ", INDEX)"))
    milder = ("--config", "severity.jit-index-out-of-range=warning")
    assert run("check", "a.cpp", "--strict", "--", "-DINDEX=1").status == 0
    assert run("check", "a.cpp", *milder, "--", "-DINDEX=5").status == 0
    assert run("check", "--strict", "a.cpp", *milder, "--", "-DINDEX=5").status == 1


def test_folders_are_searched_and_a_headers_finding_shows_once(run):
    write("shared.h", "inline " + BAD)
    for name in ("a", "b"):
        write(f"src/{name}.cpp", f'#include "../shared.h"\nint {name}() {{ return f(1); }}\n')
    for name in (".hidden/x.cpp", "vendor/x.cpp", "build/x.cpp", "build/CMakeCache.txt", "src/x.gen.cpp"):
        write(name, BAD)
    write("kernel-lsp.toml", 'exclude = ["vendor/", "*.gen.cpp"]')
    Path("dangling.cpp").symlink_to("nowhere")
    findings = json.loads(run("check", "-j", "2", "--output-format", "json").out)
    assert [(each["path"], each["code"]) for each in findings] == [
        ("dangling.cpp", "not-checked"),
        ("shared.h", "jit-index-out-of-range"),
    ]


def test_a_changed_or_newly_shadowing_header_is_noticed(run):
    write("a.cpp", '#include "index.h"\n' + GOOD.replace(", 1)", ", INDEX)"))
    for name, index, status in [("inc/index.h", 1, 0), ("inc/index.h", 5, 1), ("index.h", 1, 0)]:
        write(name, f"#define INDEX {index}\n")
        assert run("check", "a.cpp", "--", "-Iinc").status == status


def test_fix_works_in_rounds_and_keeps_the_files_form(run):
    def saved(indices):
        return codecs.BOM_UTF8 + b"// caf\xe9\r\n" + GOOD.replace("1", indices).replace("\n", "\r\n").encode()

    path = Path("a.cpp")
    path.write_bytes(saved("1, 1, 1"))
    path.chmod(0o750)
    status, out, err = run("check", "--fix")
    assert (status, out) == (0, "")
    assert "Applied" in err
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved("1"), 0o750)


def test_control_characters_never_reach_the_terminal(run):
    write("a\x1b[2J\n.cpp", BAD.rstrip() + " // \x1b]0;title\x07 \u202e\n")
    for words in (["check"], ["check", "gone\x1b.cpp"], ["check", "--\x1b"], ["doctor", "--config", "\x1b=1"]):
        _, out, err = run(*words)
        assert "\\x1b" in out + err
        assert not {"\x1b", "\x07", "\u202e"} & set(out + err)


def test_broken_settings_are_told_once_and_change_no_file(run):
    write("kernel-lsp.toml", "selct = []")
    write("a.cpp", BAD)
    write("b.cpp", GOOD)
    status, out, err = run("check")
    assert (status, err.count("did you mean `select`?")) == (2, 1)
    assert "jit-index-out-of-range" in out
    assert run("manifest").status == 2
    assert not Path(".kernel-lsp").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("chek", "did you mean `check`?"),
        ("check gone.cpp", "gone.cpp: it cannot be read"),
        ("check", "no file to check"),
        ("check -j 0", "from 1 up"),
        ("check --config select", "not KEY=VALUE"),
        ("check --config select=[jit]", "not a TOML value"),
        ("check --config ignore=not-chekced", "did you mean `not-checked`?"),
        ("inspect .", "it is a folder"),
        ("manifest --stdout", "exactly one file"),
        ("explain not-chekced", "did you mean `not-checked`?"),
        ("explain -- -DA", "takes no compiler flags"),
    ],
)
def test_bad_arguments(run, words, message):
    status, out, err = run(*words.split())
    assert (status, out) == (2, "")
    assert message in err


def test_inspect_and_stdout_always_print_json(run):
    write("good.cpp", GOOD)
    write("bad.cpp", BAD)
    write("plain.cpp", "int x;\n")
    (found,) = json.loads(run("inspect", "good.cpp", "--output-format", "json").out)["specializations"]
    assert (found["symbol"], found["rc"]) == ("_Z1fi", [{"arg": 0, "type": 3}])
    assert "_Z1fi" in run("inspect", "good.cpp").out
    status, out, _ = run("inspect", "bad.cpp", "--output-format", "json")
    assert (status, len(json.loads(out)["findings"])) == (1, 1)
    status, out, _ = run("manifest", "--stdout", "bad.cpp")
    assert (status, json.loads(out)["manifest"]) == (1, [])
    assert json.loads(run("manifest", "--stdout", "plain.cpp").out) == {
        "version": 1,
        "source": "plain.cpp",
        "manifest": [],
    }


def test_a_manifests_life(run):
    source, path = write("src/a.cpp", GOOD), Path(".kernel-lsp/manifests/src/a.cpp.json")
    assert run("manifest", "--check")[:2] == (1, f"stale: {path}\n")
    assert not path.exists()
    assert run("manifest")[:2] == (0, f"written: {path}\n")
    assert path.read_text() == run("manifest", "--stdout", "src/a.cpp", "--no-cache").out
    assert json.loads(path.read_text())["host"] == [{"symbol": "_Z1fi", "rc": [{"arg": 0, "type": 3}]}]
    assert Path(".kernel-lsp/.gitignore").read_text().endswith("\n*\n")
    inode = path.stat().st_ino
    assert run("manifest", "--check")[:2] == run("manifest")[:2] == (0, "")

    source.write_text(BAD)
    status, _, err = run("manifest")
    assert (status, path.stat().st_ino) == (1, inode)
    assert "last good manifest is kept" in err

    source.write_text(GOOD)
    renamed = source.rename("b.cpp")
    assert run("manifest").out == f"written: .kernel-lsp/manifests/b.cpp.json\nremoved: {path}\n"
    renamed.write_text("int x;\n")
    assert run("manifest").out == "removed: .kernel-lsp/manifests/b.cpp.json\n"
    assert os.listdir(".kernel-lsp/manifests") == []


def test_only_the_command_line_may_send_manifests_out_of_the_project(run):
    write("repo/a.cpp", GOOD)
    write("repo/kernel-lsp.toml", 'manifest.directory = "../elsewhere"')
    assert run("manifest", "repo").status == 2
    assert not Path("elsewhere").exists()
    assert run("manifest", "repo", "--config", "manifest.directory=elsewhere").status == 0
    assert os.listdir("elsewhere") == ["a.cpp.json"]


def test_explain_and_doctor(run):
    assert "jit-index-out-of-range" in run("explain", "jit").out
    assert "## Example" in run("explain", "not-checked").out
    write("a.cu", "")
    write("kernel-lsp.toml", 'languages."*.x" = "hip"\ncompile.flags = ["-DA", "-fplugin=x.so"]')
    status, out, _ = run("doctor", "a.cu", "--config", "compile.sdk=none")
    lines = {" ".join(line.split()) for line in out.splitlines()}
    assert status == 0
    assert {"language cuda", "flags -DA", "flags left out -fplugin=x.so", 'compile.sdk "none" (--config)'} <= lines


def test_the_module_runs_and_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "kernel_lsp"]
    assert subprocess.check_output([*command, "--version"], text=True) == f"kernel-lsp {__version__}\n"
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, "explain"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
