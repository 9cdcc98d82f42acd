"""Kernels inside Python's strings."""

import ast
import random

import pytest
from support import write

from kernel_lsp.frontends.python.programs import PythonFile
from kernel_lsp.model.features import QueryKind
from kernel_lsp.model.text import SourceText

DIVERGENT = "workitem-barrier-divergent"
KERNEL = "kernel void k(global int *v) { if (get_local_id(0) < %s) barrier(CLK_LOCAL_MEM_FENCE); *v = 1; }"
CUDA = "__global__ void k(int *v) { __shared__ int s[2]; s[2] = 1; *v = s[0]; }"


def opencl(expression, before="", options=""):
    return (
        f"import pyopencl as cl\nimport string, textwrap\n{before}\ncl.Program(None, {expression}).build({options})\n"
    )


def shown(checker, text):
    source = SourceText("a.py", text if isinstance(text, bytes) else text.encode())
    return [(each.code, source.slice(each.span)) for each in checker.report("a.py", text).findings]


@pytest.mark.parametrize(
    "expression",
    [
        repr(KERNEL % 4),
        f"r'''\n{KERNEL % 4}'''",
        f"'// é\\t\\x41\\N{{DEGREE SIGN}}\\n' {KERNEL % 4!r}",
        f"textwrap.dedent('''\\\n    {KERNEL % 4}''').strip()",
        f"{KERNEL!r} % (SIZE // 2)",
        f"{KERNEL.replace('%s', '%(n)d')!r} % {{'n': SIZE}}",
        "f" + repr((KERNEL % "<N>").replace("{", "{{").replace("}", "}}").replace("<N>", "{SIZE + 1}")),
        repr((KERNEL % "<N>").replace("{", "{{").replace("}", "}}").replace("<N>", "{n}")) + ".format(n=SIZE)",
        f"string.Template({KERNEL % '${n}'!r}).substitute(n=SIZE)",
        f"'\\n'.join(['#define N ' + str(SIZE), {KERNEL % 'N'!r}])",
        f"{KERNEL % '@N@'!r}.replace('@N@', str(SIZE))",
    ],
)
def test_a_finding_lands_on_its_characters(checker, expression):
    assert shown(checker, opencl(expression, "SIZE = 8")) == [(DIVERGENT, "barrier")]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
    ],
)
def test_however_the_file_is_saved(checker, saved):
    text = opencl(f"'/* é */' '''\\\n\n/* é */ {KERNEL % 4}'''")
    assert shown(checker, saved(text)) == [(DIVERGENT, "barrier")]


def test_build_options_define_macros(checker):
    assert checker.codes("a.py", opencl(repr(KERNEL % "N"), options="['-D', 'N=4']")) == [DIVERGENT]


def test_a_blank_that_is_not_known_accuses_nobody(checker):
    findings = checker.report("a.py", opencl(f"{KERNEL!r} % input()")).findings
    assert "not-checked" in [each.code for each in findings]
    assert {each.severity for each in findings} == {"info"}


def test_a_text_made_at_run_time_gets_a_note(checker):
    assert shown(checker, opencl("render(TEXT)", f"TEXT = {KERNEL % 4!r}")) == [("not-checked", "kernel")]


@pytest.mark.parametrize(
    "text",
    [
        f"import cupy\ncupy.RawKernel('extern \"C\" ' {CUDA!r}, 'k')",
        f"from cupy import RawModule\nRawModule(code={'template <int> ' + CUDA!r}, name_expressions=['k<1>'])",
        f"from pycuda.compiler import SourceModule as Module\nModule({CUDA!r})",
        f"from torch.utils.cpp_extension import load_inline\nload_inline('m', '', cuda_sources=[{CUDA!r}])",
    ],
)
def test_each_cuda_library(checker, text):
    assert checker.codes("a.py", text) == ["memory-out-of-bounds"]


def test_a_syntax_error_in_cuda_shows_since_no_other_server_looks(checker):
    text = "import cupy\ncupy.RawKernel('__global__ void k(int *v) { *v = cuont + nothing; }', 'k')"
    assert ("syntax-error", "nothing") in shown(checker, text)


@pytest.mark.parametrize(
    "text",
    [
        f"import pyopencl\nclass Program: ...\nProgram(None, {KERNEL % 4!r})",
        f"import pyopencl as cl\ncl.Program(None, {KERNEL % 4!r}\ndef",
        f"import pyopencl as cl\ncl.Program(None, {KERNEL % 4!r})  # kernel-lsp: ignore[{DIVERGENT}]",
    ],
    ids=["own class", "broken Python", "suppressed"],
)
def test_what_says_nothing(checker, text):
    assert checker.codes("a.py", text) == []


def test_a_folder_counts_only_python_that_may_hold_kernels(run):
    write("plain.py", "open('ran', 'w')")
    write("gpu.py", opencl(repr(KERNEL % 4), "open('ran', 'w')"))
    result = run("check", ".")
    assert "in 1 file. 1 kernel: 1 checked" in result.out + result.err
    assert not list(write("plain.py", "").parent.glob("ran"))


def test_hover_inside_a_string(checker):
    text = opencl("'// é\\t\\n' " + repr(KERNEL % 4)).replace("get_local_id", "get_lo@@cal_id")
    assert "get_local_id" in checker.ask(QueryKind.HOVER, "a.py", text).hovers[0].markdown


@pytest.mark.parametrize("seed", range(20))
def test_a_literal_reads_as_python_reads_it(seed):
    choose = random.Random(seed)
    parts = ["a", " ", "é", "\\n", "\\\\", "\\'", '\\"', "\\\n", "\\x41", "\\101", "\\u00e9", "{{", "}}", "#", "%"]
    spelled = (
        f"{choose.choice(['', 'r', 'f', 'u', 'Rf'])}{quote}{''.join(choose.choices(parts, k=12))}{quote}"
        for quote in choose.choices(["'", '"', "'''", '"""'], k=3)
    )
    expression = "(" + " # note\n".join(spelled) + ")"
    node = ast.parse(expression, mode="eval").body
    wanted = "".join(each.value for each in getattr(node, "values", [node]))
    (program,) = PythonFile(SourceText("a.py", opencl(expression).encode())).programs
    assert program.source.text == wanted
    assert len(program.source.origins) == len(wanted)
    assert sorted(program.source.origins) == list(program.source.origins)


def test_an_error_directive_keeps_its_words(checker):
    program = f"\n#error see line 1 of the manual\n{KERNEL % 4}"
    findings = checker.report("a.py", opencl(f"'''{program}'''")).findings
    assert [each.message for each in findings if each.code == "syntax-error"] == ["see line 1 of the manual"]


def test_a_finding_in_a_header_names_the_headers_line(checker):
    write(checker.folder / "a.h", "void f() { if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE); }")
    (finding,) = checker.report("a.py", opencl(repr('#include "a.h"\nkernel void k() { f(); }'))).findings
    assert "the condition on line 1 " in finding.message


def test_a_text_that_is_only_ever_appended_to_is_read_once():
    (program,) = PythonFile(SourceText("a.py", opencl("S", 'S += " kernel"').encode())).programs
    assert program.source.text == "BLANK_S kernel"
