"""Completion in OpenCL, from the text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.engine.completion import complete
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

HEADER = """\
typedef struct __attribute__((packed)) { float radius; float2 centre; union { int id; uint8 bits; }; } Circle;
struct Node { struct Node *next; Circle shape[2]; };
enum { RED, GREEN = 2 };
#define PASTE(a, b) a##b
#define VECTOR(type, n) PASTE(type, n)
#define IDS const size_t row = get_global_id(0), column = get_global_id(1);
"""
PROGRAM = """\
#include "shapes.h"
#define TILE 16
#define FIRST (circles[0])
float limited(float value, float most) { return fmin(value, most); }
Circle unit(void);
kernel void area(global Circle *circles, global float4 *restrict out, global struct Node *nodes, image2d_t in) {
    float4 sums = 0, *other = &sums;
    VECTOR(float, WIDTH) wide;
    IDS
    if (row) { int gone; }
    for (int done = 0; done < 2; done++) sums += 1;
    HERE
    int later;
}
"""
PAIR, QUAD = {"x", "y", "s1"}, {"x", "w", "xyz", "s3", "lo"}


def labels(checker, line, name="k.cl"):
    write(checker.folder / "shapes.h", HEADER)
    return [each.label for each in checker.complete(name, PROGRAM.replace("HERE", line), flags=["-DWIDTH=8"])]


@pytest.mark.parametrize(
    ("line", "present", "absent"),
    [
        ("li@@", {"limited", "get_local_id"}, {"sums"}),
        ("barrier(CLK_L@@", {"CLK_LOCAL_MEM_FENCE"}, {"sqrt"}),
        (
            "@@",
            {"sums", "other", "out", "column", "TILE", "WIDTH", "GREEN", "Circle", "float4", "global", "native_sin"},
            {"__KLSP_VECTOR", "gone", "done", "later", "value", "radius"},
        ),
        ("for (int i = 0, j = 1; i < @@", {"i", "j"}, {"done"}),
        ("for (int i = 0; i < 2; i++) out[@@", {"i"}, {"done"}),
        ("for (int i = 0; i < 2; i++) { switch (i) { case 1: { int k = 1, m = @@", {"i", "k"}, {"done"}),
        ("#if@@", {"ifdef"}, {"fmin"}),
        ("#ifdef cl_@@", {"cl_khr_fp64"}, {"sums"}),
        ("circles->@@", {"radius", "centre", "bits"}, {"sqrt", "next", "x"}),
        ("nodes->next->shape[row + 1].@@", {"radius"}, {"next"}),
        ("((global Circle *)nodes->next)->@@", {"radius"}, {"next"}),
        ("(nodes + 1)->@@", {"next"}, {"radius"}),
        ("if (row) (*circles).@@", {"radius"}, {"next"}),
        ("unit().@@", {"radius"}, {"next"}),
        ("FIRST.bits.@@", {"s7"}, {"s8", "x"}),
        ("out[0].x = sums.@@", QUAD, {"s4", "sqrt", "radius"}),
        ("sqrt(circles[0].centre.@@", PAIR, {"z"}),
        ("wide.@@", {"s7"}, {"s8"}),
        ("wide.lo.@@", QUAD, {"s4"}),
        ("(float)other->xy.@@", PAIR, {"z"}),
        ("(float2)(1, 2).@@", PAIR, {"z"}),
        ("(2 * sums).@@", QUAD, {"radius"}),
        ("read_imagef(in, (int2)(0)).@@", QUAD, {"radius"}),
        ("vload2(0, (global float *)out).@@", PAIR, {"z"}),
        ("as_int2(row).@@", PAIR, {"z"}),
        ("convert_int4(sums).@@", QUAD, {"s4", "radius"}),
        ("mix(sums.xy, sums.zw, 0.5f).@@", PAIR, {"z"}),
        ("UNKNOWN v; v.@@", {"x", "radius"}, {"sqrt"}),
    ],
)
def test_completion(checker, line, present, absent):
    found = set(labels(checker, line))
    assert present <= found
    assert not absent & found


@pytest.mark.parametrize("line", ["// get_@@", 'printf("get_@@', "sums = 1.@@", "row.@@", "#include <a.@@"])
def test_none_where_nothing_fits(checker, line):
    assert labels(checker, line) == []


def test_the_nearest_variable_comes_first(checker):
    assert labels(checker, "{ int sign_bit; s@@")[:2] == ["sign_bit", "sums"]


def test_it_follows_the_version(checker):
    found = checker.complete("k.cl", "kernel void a() { r@@ }", flags=["-cl-std=CL1.2"])
    assert [each.label for each in found if "barrier" in each.label or "memory_order" in each.label] == ["barrier"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [("box.@@", ["size", "area", "id"]), ("auto copy = box; copy.size.x@@", ["x", "xy"]), ("geo::@@", ["Base", "Box"])],
)
def test_classes(checker, line, expected):
    text = """namespace geo {
    struct Base { int id; };
    template <class T> class Box : public Base { public: Box(int n) {} float2 size; T area() const { return 0; } };
    }
    kernel void k() { geo::Box<int> box(1); """
    assert [each.label for each in checker.complete("k.clcpp", text + line)] == expected


PIECES = [
    *'(){}[]<>;,.*&=:#"\n',
    "::",
    "->",
    *["struct", "enum", "typedef", "template", "for", "a", "b", "int", "float4", "namespace", "class"],
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "\n#define a ", "\n#define b(a) "]), max_size=30))
def test_any_half_typed_text_gets_an_answer(pieces):
    for language, end in ((Language.OPENCL, "."), (Language.CPP, ' __attribute__((annotate("jit", ')):
        before = " ".join(pieces) + end
        source = SourceText("/project/k", f"{before}))) f({' '.join(pieces)}) {{}}".encode())
        found = complete(
            Snapshot(source.path, source.data, language, "/project"), source.span(len(before), len(before))
        )
        assert all(each.label for each in found)
