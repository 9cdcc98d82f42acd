"""Hovers and navigation in MLIR text, and on loop pragmas in source."""

from pathlib import Path

import pytest

from kernel_lsp.model.features import QueryKind

GRID = (Path(__file__).parent / "samples/grid.mlir").read_text()


def hover(checker, name, text):
    (found,) = checker.ask(QueryKind.HOVER, name, text).hovers
    return found.markdown


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("dbg.value #", "Scope: the lexical block at line 7 → subprogram `fill` → namespace `grid`"),
        ("dbg.declare #", "Type `int *`, 64 bits"),
        ("#sp = #llvm.di_", "Type `void (int *, int)`"),
        ("#i #llvm.di_exp", "`DW_OP_plus_uconst(1)`: add 1"),
        ("llvm.cond_", '| vectors of 4 lanes | `!{!"llvm.loop.vectorize.width", i32 4}` |'),
        ("loop_annotation = #", '`!{!"llvm.loop.vectorize.enable", i1 true}`'),
        ("llvm.sto", "**Location** `step.inc:1:8`"),
    ],
)
def test_hover(checker, before, expected):
    assert expected in hover(checker, "a.mlir", GRID.replace(before, before + "@@", 1))


def test_aliases_lead_to_their_definition_and_uses(checker):
    answer = checker.ask(QueryKind.REFERENCES, "a.mlir", GRID.replace("type = #row", "type = #r@@ow"))
    assert [(span.line, span.column) for span in answer.definitions] == [(6, 1)]
    assert [span.line for span in answer.references] == [17]


@pytest.mark.parametrize(
    ("name", "head", "pragma", "expected"),
    [
        ("a.c", "void f(int n, int *p)", "#pragma unroll 4", '`!{!"llvm.loop.unroll.count", i32 4}`'),
        ("a.cpp", "void f(int n, int *p)", "#pragma clang loop vectorize_width(8) unroll_count(2)", "unroll 2 times"),
        ("a.cu", "__global__ void f(int n, int *p)", "#pragma nounroll", "do not unroll"),
        ("a.cl", "kernel void f(int n, global int *p)", "__attribute__((opencl_unroll_hint(2)))", "unroll 2 times"),
        ("a.cpp", "static void f(int n, int *p)", "#pragma unroll", "No code is generated"),
    ],
)
def test_a_loop_pragma_shows_its_metadata(checker, name, head, pragma, expected):
    text = f"{head} {{\n  for (; n > 9; --n) p[n] = 0;\n  @@{pragma}\n  // for now\n  while (n--) p[n] = n;\n}}\n"
    assert expected in hover(checker, name, text)
