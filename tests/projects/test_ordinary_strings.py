"""OpenCL in a host program's ordinary string literals."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.context import literals

LINES = [
    "#define FIRST 0 // of the group",
    "kernel void wait(global float *out) {",
    "  if (get_local_id(0) == FIRST)",
    "    barrier(CLK_LOCAL_MEM_FENCE);",
    '  printf(\\"%f\\\\n\\", *out);',
    "}",
]


def said(checker, text):
    report = checker.report("host.c", text)
    return [(finding.code, finding.severity, finding.span.line) for finding in report.findings]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("const char *source =", '"{}\\n" /* é */', ";"),
        ("const char *source = \\", '"{}   \\n" \\', ";"),
        ("const char *lines[] = {", '"{}\\n",', "};"),
        ('const char *source = "\\', "{}\\n\\", '";'),
    ],
)
def test_a_kernel_is_checked_in_place(checker, before, line, after, newline):
    text = newline.join([before, *map(line.format, LINES), after, ""])
    assert said(checker, text) == [("workitem-barrier-divergent", "error", 5)]
    assert said(checker, text.replace("*out);", "*uot);")) == [("syntax-error", "error", 6)]


@pytest.mark.parametrize(
    "text",
    [
        'const char *s = "#define N 1\\nkernel void k(global int *o) { *o = N; }";',
        'void f() { s << "kernel void k(global " << type << " *o) { *o = 1; }"; }',
        'void f() { char *s = "kernel void k(global int *o) {"; strcat(s, "}"); }',
        'void f() { s << "__kernel void " << name; s << "(" << parameters << ") {}"; }',
        'const char *s = "kernel void k(global %s *o) { *o = 1; }";',
        "const char *s = TEXT(kernel void k(global int *o) { *o = 1; });",
    ],
)
def test_a_kernel_that_cannot_be_read_gets_one_note(checker, text):
    assert [each[:2] for each in said(checker, text + "\n")] == [("not-checked", "info")]


def test_a_header_with_a_kernel_is_left_to_the_kernel_file_that_includes_it(checker, tmp_path):
    (note,) = checker.report("part.h", "kernel void k(global int *o) { *o = 1; }\n").findings
    assert "`languages`" in note.message
    (tmp_path / "main.cl").write_text('#include "part.h"\n')
    assert checker.report("part.h").findings == ()


def test_talk_of_kernels_is_no_kernel(checker):
    text = '// kernel void k(global int *o) {}\nconst char *s = "a kernel void of meaning";\n'
    assert said(checker, text) == []


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(['"', '" "', "\\n", "\\\\", '\\"', "\\\n", "\n", "\r\n", "a", ",", "{", "//", "é"])))
def test_any_run_keeps_its_offsets(pieces):
    data = "".join(pieces).encode()
    for start, end in literals.runs(data):
        run, text = data[start:end], literals.in_place(data[start:end])
        assert (len(text), text.count(b"\n")) == (len(run), run.count(b"\n"))
