"""Macros whose values the host program writes into its build options."""

import operator
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.context.definitions import Definer

SIZED = (
    "kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void k(global int *out) {\n"
    "  if (get_local_id(0) < 8) barrier(CLK_LOCAL_MEM_FENCE);\n"
    "}\n"
)
STRIDED = "#define AT(row) out[row * N + get_global_id(0)]\nkernel void k(global float *out) { AT(1) = 2; }\n"
AT_RUN_TIME = 'void run(int n) { build("a.cl", "-DN=" + std::to_string(n)); }\n'


def outcome(checker, text):
    report = checker.report("a.cl", text)
    certainties = {row["name"]: row["certainty"] for row in checker.inspect("a.cl")["kernels"]}
    return [(finding.code, finding.severity) for finding in report.findings], certainties


@pytest.mark.parametrize(
    "host",
    [
        '#define SIDE @\nvoid run() { sprintf(o, "%s -DROWS=%d" " -DTILE=%zu", more(a, b), rows, (size_t)SIDE); }',
        '#ifdef OTHER\n#define SIDE OTHER\n#else\n#define SIDE @\n#endif\nvoid run() { f("-D TILE=%d", SIDE); }',
        'const int half = @u / 2;\nvoid run() { options << "-DTILE=" << half * 2 << " -w"; }',
        'void run() { int side = @; use(a & side); auto o = std::string("-DTILE=") + std::to_string(side) + " "; }',
        '#include "sizes.h"\nvoid run() { auto text = std::format("#define TILE {}\\n", SIDE); }',
        '#define SIDE @\nconst char *options = "-DTILE=" STRINGIFY(SIDE);',
    ],
)
@pytest.mark.parametrize(("side", "findings"), [("8", []), ("32", [("workitem-barrier-divergent", "error")])])
def test_a_constant_of_the_host_is_the_macros_value(checker, tmp_path, host, side, findings):
    write(tmp_path / "sizes.h", f"#pragma once\n#define SIDE ({side})\n")
    write(tmp_path / "host.cpp", host.replace("@", side) + "\n")
    assert outcome(checker, SIZED) == (findings, {"k": "exact"})


@pytest.mark.parametrize(
    "change", ["side = atoi(word);", "side *= 2;", 'sscanf(word, "%d", &side);', "in >> side;", "side++;"]
)
def test_a_variable_that_changes_gives_no_value(checker, tmp_path, change):
    write(tmp_path / "host.cpp", f'void run() {{ int side = 32; {change} sprintf(o, "-DTILE=%d", side); }}\n')
    findings, certainties = outcome(checker, SIZED)
    assert ({severity for _, severity in findings}, certainties) == ({"info"}, {"k": "guessed"})


def test_what_a_function_makes_of_a_constant_is_not_that_constant(checker, tmp_path):
    write(tmp_path / "host.cpp", 'void run() { sprintf(o, "-DTILE=%d", getStride(32)); }\n')
    assert outcome(checker, SIZED)[1] == {"k": "guessed"}


def test_a_number_that_is_only_computed_with_needs_no_value(checker, tmp_path):
    assert outcome(checker, STRIDED) == ([("not-checked", "info")], {"k": "guessed"})
    write(tmp_path / "host.cpp", AT_RUN_TIME)
    assert outcome(checker, STRIDED) == ([], {"k": "exact"})
    assert outcome(checker, STRIDED + "kernel void b(global int *o) { *o = nothing; }\n")[0] == [
        ("syntax-error", "error")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "#define WAIT barrier(0)\nint edge(void) { return N; }\nkernel void k(void) { if (edge() > 3) WAIT; }",
        "kernel __attribute__((reqd_work_group_size(N, 1, 1))) void k(void) {}",
        "kernel void k(global int *o) {\n#if N * 2 > 64\n  *o = nothing;\n#endif\n  *o = N;\n}",
        "#define WIDE(n) JOIN(float, n)\n#define JOIN(a, b) a##b\nkernel void k(global WIDE(N) *o) { *o = N; }",
        "typedef struct { int a[N]; } Row;\nkernel void k(local Row *r) { r->a[0] = 1; barrier(0); }",
        "enum { FIRST, LAST = N };\nkernel void k(void) { for (int i = 0; i < LAST; i++) barrier(0); }",
    ],
)
def test_a_number_that_may_change_a_result_stays_a_guess(checker, tmp_path, text):
    write(tmp_path / "host.cpp", AT_RUN_TIME)
    assert outcome(checker, text + "\n") == ([("not-checked", "info")], {"k": "guessed"})


def test_a_word_of_unknown_type_stays_a_guess(checker, tmp_path):
    write(tmp_path / "host.cpp", 'void run(std::string n) { build("a.cl", "-DN=" + n); }\n')
    assert outcome(checker, STRIDED) == ([("not-checked", "info")], {"k": "guessed"})


def test_a_real_number_selects_the_built_ins_overload(checker, tmp_path):
    write(tmp_path / "host.c", 'void run(float scale) { sprintf(o, "-DSCALE=%ff", scale); }\n')
    assert outcome(checker, "kernel void k(global float *o) { *o = sqrt(SCALE); }\n") == ([], {"k": "exact"})


def test_the_host_may_define_a_function_in_a_string(checker, tmp_path):
    text = "int op(int a, int b);\nkernel void k(global int *o) { *o = op(o[1], o[2]); }\n"
    write(tmp_path / "host.cpp", 'int op(int a, int b) { return a; }\nauto text = read("a.cl");\n')
    assert outcome(checker, text)[0] == [("builtin-unresolved", "error")]
    write(tmp_path / "host.cpp", 'auto text = read("a.cl") + "int op(int a, int b)\\n" "{ return a + b; }";\n')
    assert outcome(checker, text)[0] == []


PIECES = ['"-DN=', '"', "%d", "{}", "%%", ",", "(", ")", ";", "<<", "+", "n", "N", " ", "\n", "#define ", "int ", "="]
PIECES += ["4", "1.5f", "*", 'R"(', ')"', "//", "é", "to_string", "const "]


def values_in(name, text):
    near = SimpleNamespace(data=lambda _: text.encode(), resolve=lambda *_: None)
    return [each.value for each in Definer(near, name).definitions("N")]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["host.cpp", "host.py"]))
def test_no_text_after_an_option_changes_its_value(pieces, name):
    line = 'auto a = "-DN=7";' if name.endswith("cpp") else 'a = "-DN=7"'
    assert values_in(name, f"{line}\n{''.join(pieces)}")[:1] in (["7"], [] if name.endswith("py") else ["7"])


def operation(operands):
    signs = st.sampled_from([("+", operator.add), ("*", operator.mul), ("|", operator.or_), ("-", operator.sub)])
    return st.builds(lambda a, sign, b: (f"({a[0]} {sign[0]} {b[0]})", sign[1](a[1], b[1])), operands, signs, operands)


NUMBERS = st.integers(0, 99).map(lambda number: (str(number), number)) | st.just(("side", 12))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.recursive(NUMBERS, operation, max_leaves=6))
def test_arithmetic_on_constants_gives_its_value(expression):
    text, value = expression
    assert values_in("host.cpp", f'const int side = 12;\nvoid f() {{ g("-DN=%d", {text}); }}') == [str(value)]
    assert values_in("host.py", f'side = 12\ng("-DN=%d" % {text})') == [str(value)]


def test_a_buffer_converted_in_place_races_only_with_a_type_that_is_certain(checker, tmp_path):
    text = (
        "kernel void k(global long *grid) {\n  ((global real *)grid)[get_global_id(0)] = grid[get_global_id(0)];\n}\n"
    )
    write(tmp_path / "host.cpp", 'void run(bool wide) { build("a.cl", wide ? "-Dreal=double" : "-Dreal=float"); }\n')
    config = {"launch.local-size": [64, 1, 1]}
    assert checker.codes("a.cl", text, config=config) == []
    assert checker.codes("a.cl", text, flags=["-Dreal=float"], config=config) == ["memory-race"]
