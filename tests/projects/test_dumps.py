"""Kernel files inside the programs that Intel's OpenCL intercept layer dumped."""

import json

import pytest
from support import write

TILED = (
    "#ifndef TILED_CL\n#define TILED_CL\n#ifndef STEP\n#define STEP 2\n#endif\n"
    "real later(real x);\n"
    "kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void tiled(global real *out) {\n"
    "  if (get_local_id(0) < 8 * STEP) WAIT;\n"
    "  out[get_global_id(0)] = later(1);\n"
    "}\n#endif\n"
)
BEFORE = "#define WAIT barrier(CLK_LOCAL_MEM_FENCE)\ntypedef float real;"
AFTER = "real later(real x) { return x; }\nkernel void other(void) { if (get_local_id(0)) WAIT; }\n"
SOURCE, OPTIONS = "run/CLI_0003_1A2B3C4D_source.cl", "run/CLI_0003_1A2B3C4D_0000_5E6F7A8B_options.txt"


@pytest.fixture(autouse=True)
def dump(tmp_path):
    write(tmp_path / "kernel-lsp.toml", 'opencl.dumps = "run"\n')
    write(tmp_path / SOURCE, f"{BEFORE}\n{TILED}{AFTER}")
    write(tmp_path / OPTIONS, "-D TILE=16 -cl-mad-enable")


def outcome(checker, text=TILED, **options):
    report = checker.report("tiled.cl", text, **options)
    said = [(each.code, each.severity, each.span.line) for each in report.findings]
    return said, {each.name: each.state for each in report.coverage}


CLEAN = [], {"tiled": "checked"}
DIVERGENT = [("workitem-barrier-divergent", "error", 8)], {"tiled": "checked"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_file_is_checked_as_it_is_edited_now(checker, newline):
    text = TILED.replace("\n", newline)
    assert outcome(checker, text) == CLEAN
    assert outcome(checker, text.replace("STEP 2", "STEP 1")) == DIVERGENT
    assert outcome(checker, text.replace("later(1)", "nothing"))[0] == [("syntax-error", "error", 9)]


def test_strings_are_joined_with_nothing_between(checker, tmp_path):
    kernel = TILED[TILED.index("kernel") : TILED.rindex("\n#endif")].replace("STEP", "2")
    write(tmp_path / SOURCE, f"{BEFORE}real later(real x);{kernel}{AFTER}")
    assert outcome(checker, kernel.replace("(1)", "(2)") + "\n") == CLEAN


def test_a_program_may_include_the_file(checker, tmp_path):
    write(tmp_path / SOURCE, f'{BEFORE}\n#include "tiled.cl"\n{AFTER}')
    write(tmp_path / OPTIONS, "-I kernels -DTILE=32")
    assert outcome(checker) == DIVERGENT


def test_the_settings_have_the_last_word(checker):
    assert outcome(checker, config={"compile.flags": ["-DTILE=32"]}) == DIVERGENT


def test_options_pass_the_allow_list(checker, tmp_path):
    write(tmp_path / OPTIONS, f"-DTILE=16 -fplugin=absent.so -MF {tmp_path}/written -MD")
    assert outcome(checker) == CLEAN
    assert "without `-fplugin=absent.so`" in checker.inspect("tiled.cl")["context"][0]
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (SOURCE, f"{BEFORE}\n{TILED}{AFTER}"[:-4], "cut short"),
        (SOURCE, b"\0\1\2", "NUL bytes"),
        (SOURCE, "", "is empty"),
        (OPTIONS, '-DTILE="16', "open quote"),
        (SOURCE, "kernel void foreign(void) {}\n", "no program in"),
        ("kernel-lsp.toml", 'opencl.dumps = "elsewhere"\n', "holds no"),
    ],
)
def test_a_dump_that_is_of_no_use_gets_a_message(checker, tmp_path, name, content, words):
    write(tmp_path / name, content)
    (note,) = checker.report("tiled.cl", TILED).findings[:1]
    assert (note.code, words in note.message) == ("not-checked", True)


def test_the_note_on_a_missing_macro_names_the_setting(checker, tmp_path):
    write(tmp_path / "kernel-lsp.toml", "")
    (note,) = checker.report("a.cl", "kernel void k(global int *o) { *o = ROWS; }\n").findings
    assert "`opencl.dumps`" in note.message


def test_the_cache_sees_a_dump_change_and_dumps_are_not_checked(run):
    def codes():
        return [each["code"] for each in json.loads(run("check", "--output-format", "json").out)]

    write("tiled.cl", TILED)
    assert codes() == []
    write(OPTIONS, "-DTILE=64")
    assert codes() == ["workitem-barrier-divergent"]
