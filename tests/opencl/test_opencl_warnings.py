"""clang's warnings."""

import pytest

COMMA = "kernel void k(global float4 *v) {\n  *v = (1, 2, 3, 4);\n}\n"
UNSET = "kernel void k(global float *v) {\n  float sum;\n  sum += 1;\n  v[get_global_id(0)] = sum;\n}\n"


def test_one_mistake_gives_one_warning_with_clangs_name(checker):
    (finding,) = checker.report("a.cl", COMMA).findings
    assert (finding.code, finding.span.line) == ("opencl-warning", 2)
    assert finding.message.endswith("[-Wunused-value]")


@pytest.mark.parametrize(
    ("text", "flags", "count"),
    [
        (UNSET, [], 0),
        (UNSET, ["-Wall"], 1),
        (UNSET, ["-Wall", "-Werror"], 1),
        (COMMA, ["-Wno-unused-value"], 0),
        (COMMA, ["-w"], 0),
    ],
)
def test_flags_choose_them(checker, text, flags, count):
    assert checker.codes("a.cl", text, flags=flags) == ["opencl-warning"] * count


def test_none_comes_of_a_guess(checker):
    text = "kernel void k(global float *v) {\n  float t[TAPS] = {0};\n  *v = t[1000];\n}\n"
    assert {each.severity for each in checker.report("a.cl", text).findings} == {"info"}


def test_cuda_leaves_them_to_the_other_server(checker):
    assert checker.codes("a.cu", "__global__ void k(int *v) { *v = (1, 2); }", flags=["-Wall"]) == []
