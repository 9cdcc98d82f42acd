"""OpenCL as projects ship it: wrapped, pasted together, with the host's macros, or inside C++ strings."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.model.text import SourceText

SOUND = "kernel void fill(global float *out) {\n  out[get_global_id(0)] = 1;\n}\n"
DIVERGENT = "kernel void wait(global float *out) {\n  if (get_local_id(0) == 0)\n    barrier(CLK_LOCAL_MEM_FENCE);\n}\n"
TILED = "kernel void tiled(global float *out) {\n  local float tile[TILE];\n  out[0] = sizeof tile;\n}\n"


def said(report):
    return [(finding.code, finding.severity, finding.span.line) for finding in report.findings]


def kernels(checker, name, content=None):
    return {row["name"]: row["certainty"] for row in checker.inspect(name, content).get("kernels", ())}


def recorded(report):
    return [row["name"] for table in report.tables for row in table.manifest().get("kernels", ())]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('R"(', ')"'),
        ('\ufeff/* é */ R"cl(', ')cl"'),
        ('const char *source = R"(', ')";'),
        (r"STRINGIFY( \n", ")"),
    ],
)
def test_a_wrapped_file_is_checked_in_place(checker, before, after, newline):
    report = checker.report("a.cl", f"{before}\n{DIVERGENT}{after}\n".replace("\n", newline))
    assert said(report) == [("workitem-barrier-divergent", "error", 4)]


def test_a_stringified_directive_runs_to_the_next_escape(checker):
    text = "TEXT(\n\\n#define SUM(a, b) a\n   + b\n\\n\nkernel void k(global int *o) { *o = SUM(1, 2); }\n)\n"
    assert said(checker.report("a.cl", text)) == []
    assert kernels(checker, "a.cl") == {"k": "exact"}


@pytest.mark.parametrize(
    "text",
    [
        "#define MAKE(body) kernel void k(global int *o) { body }\nMAKE(*o = 1;)\n",
        '#include "make.h"\nMAKE(int i = 0; while (i) { *o = 1; })\n',
        "constant int a = sizeof(int);\nkernel void k(global int *o) { *o = a; }\nconstant int b = sizeof(int);\n",
    ],
)
def test_a_plain_file_is_not_taken_for_a_wrapped_one(checker, tmp_path, text):
    write(tmp_path / "make.h", "#define MAKE(body) kernel void k(global int *o) { body }\n")
    assert kernels(checker, "a.cl", text) == {"k": "exact"}


def test_files_are_pasted_in_the_hosts_order(checker, tmp_path):
    write(tmp_path / "common.opencl", 'R"(\ntypedef float real;\n)"\n')
    write(tmp_path / "one.opencl", f'R"(\nreal twice(real x) {{ return 2 * x; }}\n{SOUND})"\n')
    write(tmp_path / "host.cpp", 'auto text =\n#include "one.opencl"\n#include "two.opencl"\n;\n')
    two = 'R"(\nkernel void two(global real *out) { *out = twice(*out); }\n)"\n'
    assert said(checker.report("two.opencl", two)) == []
    assert kernels(checker, "two.opencl") == {"two": "exact"}
    assert said(checker.report("two.opencl", two.replace("twice(", "twcie("))) == [("syntax-error", "error", 2)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_script_that_includes_a_file_gives_it_the_lines_above(checker, tmp_path, newline):
    write(tmp_path / "types.h", "#ifdef WIDE\n#define MAKE(name) typedef float name##_t;\nMAKE(real)\n#endif\n")
    script = 'PREAMBLE = """\n    #define WIDE\n    #include <types.h>\n    #include <part.cl>\n    """\n'
    (tmp_path / "host.py").write_bytes(script.replace("\n", newline).encode())
    part = "real_t twice(real_t x) { return 2 * x; }\n"
    assert said(checker.report("part.cl", part)) == []
    assert said(checker.report("part.cl", part.replace("* x", "* y"))) == [("syntax-error", "error", 1)]


def test_a_fragment_is_checked_inside_its_includer(checker, tmp_path):
    write(tmp_path / "main.cl", f'typedef float real;\n#include "part.cl"\n{SOUND}')
    assert said(checker.report("part.cl", DIVERGENT.replace("float", "real"))) == [
        ("workitem-barrier-divergent", "error", 3)
    ]


def test_the_hosts_macro_is_no_guess(checker, tmp_path):
    write(tmp_path / "host.c", 'void run(void) { build("a.cl", "-DTILE=8"); }\n')
    report = checker.report("a.cl", TILED)
    assert (said(report), recorded(report)) == ([], ["tiled"])


def test_a_missing_macro_is_one_note_whose_action_mends_it(checker, tmp_path):
    report = checker.report("a b.cl", TILED)
    (note,) = report.findings
    assert (note.code, "`TILE`" in note.message, recorded(report)) == ("not-checked", True, [])
    assert kernels(checker, "a b.cl") == {"tiled": "guessed"}
    (edit,) = note.fixes[0].edits
    write(edit.span.path, SourceText(edit.span.path, b"").edited([edit]))
    assert said(checker.report("a b.cl")) == []


def test_a_guess_accuses_nothing_that_depends_on_it(checker):
    guessed = DIVERGENT.replace("wait", "other").replace("== 0", "< TILE")
    found = said(checker.report("a.cl", DIVERGENT + guessed))
    assert [each for each in found if each[0] != "not-checked"] == [
        ("workitem-barrier-divergent", "error", 3),
        ("workitem-barrier-divergent", "info", 7),
    ]


@pytest.mark.parametrize(
    "mistake", ["barrier(CLK_LOCAL_MEM_FENC);", "out[1] = WIDHT;", "out[1] = nothing;", "out[1] = sqrtt(2.f);", "int i"]
)
def test_a_typo_stays_an_error_beside_a_missing_macro(checker, mistake):
    text = "#define WIDTH 4\n" + TILED.replace("  out[0]", f"  {mistake}\n  out[0]")
    assert [line for _, severity, line in said(checker.report("a.cl", text)) if severity == "error"] == [4]


@pytest.mark.parametrize(("name", "code"), [("get_globl_id", "builtin-unresolved"), ("nothing", "syntax-error")])
def test_a_typo_in_a_macro_is_one_error(checker, name, code):
    text = f"#define AT out[{name}(0)]\nkernel void k(global int *out) {{\n  AT = 1;\n  AT += 2;\n}}\n"
    assert said(checker.report("a.cl", text)) == [(code, "error", 1)]


def test_a_file_that_asks_for_a_macro_gets_a_note(checker):
    text = f"#ifndef MODE\n#error set MODE\n#endif\n{SOUND}"
    assert [code for code, _, _ in said(checker.report("a.cl", text))] == ["not-checked"]
    assert kernels(checker, "a.cl") == {"fill": "guessed"}


def test_a_hosts_switch_hides_no_typo(checker, tmp_path):
    write(tmp_path / "host.c", 'void run(void) { build("a.cl", "-DFAST"); }\n')
    text = "kernel void k(global int *out) {\n#ifndef FAST\n  *out = nothing;\n#endif\n}\n"
    assert said(checker.report("a.cl", text)) == [("syntax-error", "error", 3)]


def test_headers_are_found_in_the_project_or_named_once(checker, tmp_path):
    text = '#include "lib/types.h"\n' + SOUND.replace("float", "real")
    assert said(checker.report("a.cl", text)) == [("not-checked", "info", 1)]
    write(tmp_path / "include/lib/types.h", "typedef float real;\n")
    assert kernels(checker, "a.cl") == {"fill": "exact"}


def test_a_switched_off_kernel_is_checked_without_blame(checker, tmp_path):
    report = checker.report("a.cl", f"{SOUND}#if MODE == 2\n{DIVERGENT}#endif\n#if 0\n{TILED}#endif\n")
    assert (said(report), recorded(report)[-1:]) == ([("workitem-barrier-divergent", "info", 7)], ["fill"])
    results = checker.inspect("a.cl")
    assert [[row["name"] for row in each["kernels"]] for each in (results, results["switched_off"])] == [
        ["fill"],
        ["wait"],
    ]
    write(tmp_path / "host.cpp", 'auto text = "#define WITH_" + name(), names[] = {"WAIT"};\n')
    assert kernels(checker, "b.cl", f"#ifdef WITH_WAIT\n{SOUND}#endif\n") == {"fill": "exact"}
    write(tmp_path / "host.c", 'void run(void) { build("a.cl", "-DMODE=2"); }\n')
    assert said(checker.report("a.cl")) == [("workitem-barrier-divergent", "error", 7)]


def test_kernels_in_a_cpp_files_strings(checker):
    text = f'auto a = R"({SOUND})";\nauto b = R"(\n{DIVERGENT})";\n'
    assert said(checker.report("host.cpp", text)) == [("workitem-barrier-divergent", "error", 8)]
    assert kernels(checker, "host.cpp") == {"fill": "exact", "wait": "exact"}
    broken = text.replace("= 1;", "= nothing;")
    assert said(checker.report("host.cpp", broken))[0] == ("syntax-error", "error", 2)
    assert said(checker.report("parser_test.cpp", broken))[0] == ("not-checked", "info", 1)
    template = f'auto a = R"({SOUND.replace("float", "${type}")})";\n'
    assert said(checker.report("host.cpp", template)) == [("not-checked", "info", 1)]


def test_the_cache_sees_a_host_appear_and_change(run):
    def codes():
        return [each["code"] for each in json.loads(run("check", "a.cl", "--output-format", "json").out)]

    write("a.cl", TILED)
    assert codes() == ["not-checked"]
    write("src/host.c", 'void run(void) { build("a.cl", "-DTILE=8"); }\n')
    assert codes() == []
    write("src/host.c", 'void run(void) { build("a.cl", ""); }\n')
    assert codes() == ["not-checked"]


def test_init_writes_settings_once_and_doctor_tells_the_story(run, tmp_path):
    write("a.cl", TILED)
    write("third_party/b.cl", "broken")
    story = run("doctor", "a.cl").out
    assert "1 guessed" in story
    assert "Add `-DTILE=16`" in story
    assert run("init").status == 0
    text = (tmp_path / "kernel-lsp.toml").read_text()
    assert tomllib.loads(text) == {"exclude": ["third_party/"]}
    assert (run("init").status, (tmp_path / "kernel-lsp.toml").read_text()) == (2, text)
    write("kernel-lsp.toml", text.replace("# severity", "severity"))
    assert (run("check").status, run("check", "--strict").status) == (0, 1)
    write("kernel-lsp.toml", text.replace("# [[", "[[").replace("# files", "files").replace("# compile.f", "compile.f"))
    assert run("check", "--fail-unchecked").status == 0


PIECES = ['R"(', ')"', "S(", ")", "\\n", "\n", "\r\n", "#if ", "#else", "#elif ", "#endif", "#define ", "A", " ", "!"]
PIECES += ["defined", "(", "||", "&&", "==", "1", "//", "/*", "*/", '"', "'", "é", ";", "\\"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_keeps_its_offsets_and_has_conditions(pieces):
    data = "".join(pieces).encode()
    for text in (code_of(data), unwrapped(data) or data):
        assert (len(text), text.count(b"\n")) == (len(data), data.count(b"\n"))
    flags = Macros((), [data]).switches(conditionals_of(data).at(len(data)))
    assert all(flag.startswith(("-D", "-U")) for flag in flags or ())


def test_completion_works_in_a_wrapped_and_pasted_file(checker, tmp_path):
    write(tmp_path / "common.cl", 'R"(\ntypedef float real;\nreal twice(real x) { return 2 * x; }\n)"\n')
    text = 'R"(\nkernel void k(global real *out) {\n  *out = twi@@\n}\n)"\n'
    assert "twice" in [item.label for item in checker.complete("a.cl", text, earlier=text.replace("twi@@", "1;"))]


def test_a_kernel_file_of_ordinary_literals_is_checked_in_place(checker):
    text = "".join(f'"{line}\\n"\n' for line in DIVERGENT.splitlines())
    assert said(checker.report("a.cl", text)) == [("workitem-barrier-divergent", "error", 3)]


@pytest.mark.parametrize("blank", ["${type}", "@TYPE@", "{{ type }}", "%(type)s", "%TYPE"])
def test_a_template_gets_one_note(checker, blank):
    assert said(checker.report("a.cl", SOUND.replace("float", blank))) == [("not-checked", "info", 1)]
    assert said(checker.report("a.cl", f'static const char *text = "\n{SOUND}";\n')) == [("not-checked", "info", 1)]


def test_a_remainder_or_nested_braces_make_no_template(checker):
    text = "#define N 4\nkernel void k(global int *o, int n) {\n  int a[1][1] = {{n}};\n  *o = n %N + nothing;\n}\n"
    assert said(checker.report("a.cl", text)) == [("syntax-error", "error", 4)]


def test_a_header_that_is_named_from_the_build_folder(checker, tmp_path):
    write(tmp_path / "kernel-lsp.toml", "")
    write(tmp_path / "crc/inc/table.h", "typedef float real;\n")
    text = '#include "../crc/inc/table.h"\n' + SOUND.replace("float", "real")
    assert kernels(checker, "crc/src/a.cl", text) == {"fill": "exact"}


@pytest.mark.parametrize(("options", "errors"), [("-DPERIODIC -DCUTOFF", []), ("-DPERIODIC", ["syntax-error"])])
def test_one_switch_may_need_another_that_declares_a_parameter(checker, tmp_path, options, errors):
    write(tmp_path / "host.c", f'void run(int a) {{ build("a.cl", a ? "" : "{options}"); }}\n')
    text = "kernel void k(global int *out\n#ifdef CUTOFF\n, int centre\n#endif\n) {\n#ifdef PERIODIC\n"
    text += "  *out = centre;\n  barrier(CLK_GLOBAL_MEM_FENCE);\n#endif\n}\n"
    assert [each.code for each in checker.report("a.cl", text).findings if each.severity == "error"] == errors


def test_a_function_may_be_defined_by_a_sibling_in_the_same_dialect(checker, tmp_path):
    write(tmp_path / "common.cl", "#define KERNEL kernel\n#define GLOBAL global\n")
    text = "int twice(int n);\nKERNEL void k(GLOBAL int *out) { *out = twice(*out); }\n"
    assert checker.codes("a.cc", text) == ["builtin-unresolved"]
    write(tmp_path / "b.cc", "int twice(int n) { return 2 * n; }\n")
    assert checker.codes("a.cc") == []


def test_a_macro_for_some_parameters_is_guessed_to_be_empty(checker):
    report = checker.report("a.cl", "kernel void k(SOURCES\n  global int *out) { *out = 1; }\n")
    assert [each.code for each in report.findings] == ["not-checked"]
    assert [each.state for each in report.coverage] == ["guessed"]


def test_a_guess_that_does_not_fit_switched_off_code_gives_no_error(checker, tmp_path):
    write(tmp_path / "host.c", 'void run(int a) { build("a.cl", a ? "" : "-DPAIRS"); }\n')
    text = "kernel void a(global CELL *out) { *out = *out * 2; }\n"
    text += "#ifdef PAIRS\nkernel void b(global CELL *out) { out->y = 1; }\n#endif\n"
    assert checker.codes("a.cl", text) == ["not-checked"]


def test_an_overrun_between_two_guessed_numbers_is_no_accusation(checker):
    text = (
        "kernel void k(global int *out) {\n  local int tile[LENGTH];\n  int at = get_local_id(0) + RADIUS * RADIUS;\n"
    )
    text += "  tile[at] = 1;\n  out[at] = tile[at];\n}\n"
    findings = checker.report("a.cl", text).findings
    assert [(each.code, each.severity) for each in findings] == [
        ("not-checked", "info"),
        ("memory-out-of-bounds", "info"),
    ]
