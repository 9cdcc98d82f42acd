"""What `--fix` and `manifest` must leave alone, and what they must notice."""

import ntpath
import os
from pathlib import Path

import pytest
from support import write

from kernel_lsp.model.paths import relative_name
from kernel_lsp.project import atomic

API = "#include <proteus/JitInterface.h>\n"
MISSPELT = '__attribute__((annotate("JIT", 1))) int f(int n) { return n; }\n'
MACRO = '#define HOT __attribute__((annotate("jit", 1)))\n'
MANIFEST = Path(".kernel-lsp/manifests/a.cpp.json")


def listed(items, head="", parameters="int n, int c", body=""):
    return f'{API}{head}\n__attribute__((annotate("jit", {items}))) int f({parameters}) {{\n{body}\nreturn n; }}\n'


def called(body, head=""):
    return f"{API}{head}\nint f(int n, int c) {{\n{body}\nreturn n; }}\n"


ARG = "proteus::jit_arg(n);"
GUARD = "if (c < 0) return 0;"
DEPENDS_ON_THE_BUILD = {
    "a macro": listed("1, SECOND", "#define SECOND 1"),
    "a macro first": listed("FIRST, 1", "#define FIRST 1"),
    "a constant": listed("1, second", "constexpr int second = 1;"),
    "a template's argument": listed("1, N", "template <int N>") + "int g() { return f<1>(1, 2); }\n",
    "an #if in the list": listed("\n#ifndef SLOW\n1,\n#endif\n1"),
    "an #if around one call": called(f"#ifndef SLOW\n{ARG}\n#endif\n{ARG}"),
    "a call in a macro": called(f"HINT(n);\n{ARG}", "#define HINT(x) proteus::jit_arg(x)"),
    "a call in a macro's argument": called(f"FAST(; {ARG})\n{ARG}", "#define FAST(code) code"),
    "a call after a macro": called(f"{ARG}\nFAST {ARG}", "#define FAST"),
    "an attribute in a macro's argument": f'{API}#define FAST(x) x\nFAST(__attribute__((annotate("jit", 1))))\n'
    + f"int f(int n) {{ {ARG} return n; }}\n",
    "a macro among the parameters": listed("1", "#define CONTEXT", "CONTEXT int n", ARG),
    "a move out of an #if": called(f"{GUARD}\n#ifndef SLOW\n{ARG}\n#endif"),
    "a move out of if constexpr": called(f"{GUARD}\nif constexpr (sizeof(long) == 8) {{ {ARG} }}"),
    "a name beside a macro": "#define INDEX 1\n" + MISSPELT.replace("1", "INDEX"),
}


def test_no_fix_is_applied_that_another_build_could_regret(run):
    names = {write(f"{name}.cpp", text) for name, text in DEPENDS_ON_THE_BUILD.items()}
    out = run("check", "--fix", "--output-format", "concise").out
    assert {name.stem: name.read_text() for name in names} == DEPENDS_ON_THE_BUILD
    codes = "jit-duplicate", "jit-call-not-at-entry", "jit-misspelt"
    assert {Path(line.split(":")[0]) for line in out.splitlines() if any(code in line for code in codes)} == names


def test_plain_fixes_are_applied_even_inside_an_if(run):
    texts = {
        "list": (listed("1, /*n=*/1"), listed("1")),
        "both": (listed("1", body=ARG), called(ARG)),
        "moved": (called(f"{GUARD}\n{ARG}"), called(f"{ARG}\n{GUARD}")),
        "using": (
            called(f"using proteus::jit_arg;\n{GUARD}\njit_arg(n);"),
            called(f"{ARG}\nusing proteus::jit_arg;\n{GUARD}"),
        ),
    }
    for name, (before, _) in texts.items():
        write(f"{name}.cpp", f"#ifndef SLOW\n{before}#endif\n")
    assert run("check", "--fix", "--fail-unchecked")[:2] == (0, "")
    for name, (_, after) in texts.items():
        assert Path(f"{name}.cpp").read_text() == f"#ifndef SLOW\n{after}#endif\n"


def test_a_result_that_is_worse_is_rolled_back_and_the_other_files_are_fixed(run):
    worse = {
        "error.cpp": MISSPELT.replace("1", "5"),
        # Only the file that instantiates it shows the harm.
        "template.h": "template <class T> " + MISSPELT.replace("1", "5").replace("int n", "T n"),
        "user.cpp": '#include "template.h"\nint g() { return f(1); }\n',
        "broken.cpp": called(f"{GUARD}\nstatic_assert(__LINE__ == 5);\n{ARG}"),
    }
    for name, text in worse.items():
        write(name, text)
    write("two rounds.cpp", MISSPELT.replace("1", "1, 1"))
    err = run("check", "--fix").err
    assert {name: Path(name).read_text() for name in worse} == worse
    assert all(f"fixes of {name} were rolled back" in err for name in ("error.cpp", "template.h", "broken.cpp"))
    assert Path("two rounds.cpp").read_text() == MISSPELT.replace("JIT", "jit")


def test_a_fixed_file_keeps_its_links_its_owner_and_its_privacy(run):
    paths = [write(name, MISSPELT) for name in ("linked.cpp", "owned.cpp")]
    os.link("linked.cpp", "other name.cpp")
    if os.geteuid() == 0:
        os.chown("owned.cpp", 1000, 1001)
    os.chmod("owned.cpp", 0o600)
    before = [(each.st_uid, each.st_gid, each.st_mode, each.st_nlink) for each in map(os.stat, paths)]
    assert run("check", "--fix")[:2] == (0, "")
    assert [(each.st_uid, each.st_gid, each.st_mode, each.st_nlink) for each in map(os.stat, paths)] == before
    assert [path.read_text() for path in Path().iterdir()] == [MISSPELT.replace("JIT", "jit")] * 3


def test_a_failed_write_in_place_puts_the_old_text_back(tmp_path, monkeypatch):
    path = write(tmp_path / "a", "the old text")
    os.link(path, tmp_path / "b")
    outcomes = iter([None, OSError(5, "Input/output error"), None])

    def sync(_descriptor):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="Input/output"):
        atomic.rewrite(str(path), b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the old text"] * 2


def test_a_fix_does_not_follow_a_linked_folder_out_of_the_project(run):
    theirs = write("theirs/a.cpp", MISSPELT)
    write("ours/kernel-lsp.toml", "")
    Path("ours/vendor").symlink_to("../theirs")
    status, _, err = run("check", "--fix", "ours/vendor/a.cpp")
    assert (status, "outside the project root" in err, theirs.read_text()) == (2, True, MISSPELT)


@pytest.mark.parametrize(
    ("head", "flags", "damage"),
    [
        ("#include <hot.h>", ["-I../library"], None),
        ('#include "own.h"', [], MACRO.encode("utf-16")),
        ('#include "own.h"', [], MACRO.encode("utf-16-be")),
        ("", ['-DHOT=__attribute__((annotate("jit", 1)))'], None),
        (f"#ifdef FAST\n{MACRO}#else\n#define HOT\n#endif", ["-DFAST"], None),
    ],
)
def test_a_manifest_is_removed_only_after_a_complete_check(run, monkeypatch, head, flags, damage):
    write("library/hot.h", MACRO)
    write("project/own.h", MACRO)
    monkeypatch.chdir("project")
    write("a.cpp", f"{head}\nHOT int f(int n) {{ return n; }}\n")
    run("manifest", "a.cpp", "--", *flags)
    before = MANIFEST.read_bytes()
    if damage:
        write("own.h", damage)
    assert "last good manifest is kept" in run("manifest", "a.cpp").err
    assert (run("manifest", "--check", "a.cpp").status, MANIFEST.read_bytes()) == (1, before)
    write("a.cpp", "#ifdef _WIN32\n#include <windows.h>\n#endif\nint f(int n) { return n; }\n")
    assert (run("manifest", "a.cpp").status, MANIFEST.exists()) == (0, False)


@pytest.mark.parametrize(
    ("variable", "name", "is_found"),
    [
        ("CPATH", "a.c", True),
        ("CPATH", "a.cpp", True),
        ("C_INCLUDE_PATH", "a.c", True),
        ("C_INCLUDE_PATH", "a.cpp", False),
        ("CPLUS_INCLUDE_PATH", "a.cpp", True),
    ],
)
def test_include_folders_come_from_the_environment_too(run, monkeypatch, variable, name, is_found):
    header = write("library/hot.h", MACRO)
    write("project/kernel-lsp.toml", "")
    write(f"project/{name}", "#include <hot.h>\nHOT void f(void) {}\n")
    assert run("check", "project").status == 0
    monkeypatch.setenv(variable, f"{os.sep}nowhere{os.pathsep}library")
    assert run("check", "project").status == is_found
    assert (variable in run("doctor", f"project/{name}").out) == is_found
    write(header, "#define HOT\n")
    assert run("check", "project").status == 0


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(os, "path", ntpath)
        windows.setattr(os, "sep", "\\")
        names = [relative_name(path, r"C:\work") for path in (r"C:\work\src\a.cpp", r"C:\b.h", r"D:\sdk\c.h")]
    assert names == ["src/a.cpp", "../b.h", "D:/sdk/c.h"]
