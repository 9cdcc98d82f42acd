"""OpenCL compiles with no SDK, in each version, and an editor's questions get answers."""

import pytest
from support import write

from kernel_lsp.model.features import QueryKind

EVERYDAY = """\
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void everyday(read_only image2d_t image, global float4 *out, global half *halves, volatile global uint *count) {
    float4 pixel = read_imagef(image, nearest, (int2)((int)get_global_id(0), 0));
    size_t me = get_global_id(0);
    out[me] = clamp(pixel.wzyx * M_PI_F, -FLT_MAX, INFINITY) + as_float4(convert_uint4_sat_rte(pixel));
    halves[me] = HALF_MAX * (half)(DBL_EPSILON + M_SQRT2) + vload_half(me, halves);
    if (get_image_channel_order(image) == CLK_RGBA && out != NULL)
        printf("%u", atomic_min(count, UINT_MAX));
}
"""
SINCE_2 = """\
kernel void modern(global atomic_int *flag) {
    atomic_store_explicit(flag, work_group_reduce_add(1), memory_order_release, memory_scope_device);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group);
}
"""
PROGRAM = """\
#include "shapes.h"
#define TILE 16
/// Keeps a value in range.
float limited(float value, float most) { return fmin(value, most); }
kernel void area(global Circle *circles, global float4 *out) {
    float4 sums = 0;
    HERE
}
"""


@pytest.mark.parametrize("standard", ["CL1.2", "CL2.0", "CL3.0", "CLC++", "CLC++2021"])
def test_each_version_has_its_built_ins(checker, standard):
    text = EVERYDAY + SINCE_2 * (standard != "CL1.2")
    assert checker.codes("k.cl", text, flags=[f"-cl-std={standard}", "-march=haswell", "-cl-mad-enable"]) == []


def test_an_error_leaves_the_other_kernels_checked(checker):
    text = "kernel void a(int n) {\n  n = 1\n}\nkernel void b() {\n  if (get_local_id(0)) barrier(1);\n}\n"
    report = checker.report("k.cl", text)
    assert [(each.code, each.span.line) for each in report.findings] == [
        ("syntax-error", 2),
        ("workitem-barrier-divergent", 5),
    ]
    assert report.findings[0].fixes[0].edits[0].span.start == (2, 8)
    assert not report.complete
    assert [(each["name"], each["certainty"]) for each in checker.inspect("k.cl")["kernels"]] == [("b", "recovered")]


def test_beside_clangd_an_error_is_only_a_note(checker):
    config = {"opencl.standalone": False}
    assert checker.codes("k.cl", "kernel void a(int n) { n = sqr(n); }", config=config) == ["not-checked"]
    assert checker.complete("k.cl", "kernel void a() { get_@@ }", config=config) == []


def test_an_error_in_a_header_is_anchored_at_the_include(checker):
    write(checker.folder / "bad.h", "int f(void) { return missing; }\n")
    (finding,) = checker.report("k.cl", '\n#include "bad.h"\nkernel void a() {}\n').findings
    assert (finding.span.path.endswith("bad.h"), finding.anchor.line) == (True, 2)


@pytest.mark.parametrize("call", ["intel_sub_group_shuffle(p[1], 0u)", "amd_bitalign(p[1], p[2], 8u)"])
def test_a_vendors_extension_is_on_only_if_used_unguarded(checker, call):
    guard = "#if defined(cl_intel_subgroups) || defined(cl_amd_media_ops)\nconstant int vendor = ;\n#endif\n"
    assert checker.codes("k.cl", f"kernel void a(global uint *p) {{ p[0] = {call}; }}") == []
    assert checker.codes("k.cl", guard) == []
    assert checker.codes("k.cl", guard, config={"opencl.extensions": ["cl_intel_subgroups"]}) == ["syntax-error"]


def test_an_extension_can_be_switched_off(checker):
    text = "#ifdef cl_khr_fp16\n#error halves\n#endif\n"
    assert checker.codes("k.cl", text) == ["syntax-error"]
    assert checker.codes("k.cl", text, config={"opencl.extensions": ["-cl_khr_fp16"]}) == []


def test_a_file_as_people_save_it(checker):
    text = "/* größe */ kernel void a() { if (get_local_id(0)) barrier(1); }\n"
    saved = [text.encode(), b"\xef\xbb\xbf" + text.encode(), text.replace("\n", "\r\n").encode("latin-1")]
    spans = {checker.report("my kernels/K.CL", data).findings[0].span for data in saved}
    assert [(span.column, span.end_column) for span in spans] == [(52, 59)]


@pytest.fixture
def ask(checker):
    write(checker.folder / "shapes.h", "typedef struct { float radius; float2 centre; } Circle;\n")
    return lambda kind, line: checker.ask(kind, "k.cl", PROGRAM.replace("HERE", line))


@pytest.mark.parametrize(
    ("line", "label", "active"),
    [
        ("mix(sums, (float4)(1, 2, 3, 4), /* , */ @@", "gentype mix(gentype x, gentype y, gentype a)", 2),
        ("limited(fmin(1, 2), (3 + @@", "float limited(float value, float most)", 1),
        ('printf("%d, %d", 1, 2, @@);', "int printf(constant char *format, ...)", 1),
    ],
)
def test_signature_help(ask, line, label, active):
    first = ask(QueryKind.SIGNATURES, line).signatures[0]
    assert (first.label, first.active) == (label, active)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("sums = nor@@malize(sums);", "The vector of length 1"),
        ("sums = nor@@malize(sums);", "`float4 normalize(float4)`"),
        ("lim@@ited(1, 2);", "float limited(float value, float most)\n```\n\nKeeps a value in range."),
        ("cir@@cles->radius = 0;", "global Circle *circles"),
        ("sums = TI@@LE;", "#define TILE 16"),
        ("barrier(CLK_LOCAL@@_MEM_FENCE);", "#define CLK_LOCAL_MEM_FENCE 1"),
    ],
)
def test_hover(ask, line, shown):
    assert shown in ask(QueryKind.HOVER, line).hovers[0].markdown


def test_navigation(ask):
    def places(spans):
        return [(span.path.rpartition("/")[2], span.line, span.column) for span in spans]

    assert places(ask(QueryKind.DEFINITIONS, "circles->rad@@ius = 0;").definitions) == [("shapes.h", 1, 24)]
    assert places(ask(QueryKind.DEFINITIONS, "sums = TI@@LE;").definitions) == [("k.cl", 2, 9)]
    assert ask(QueryKind.DEFINITIONS, "sums = sq@@rt(sums);").definitions == ()
    uses = ask(QueryKind.REFERENCES, "su@@ms = 1; { int sums = 2; } // sums").references
    assert places(uses) == [("k.cl", 6, 12), ("k.cl", 7, 5)]
    assert [symbol.name for symbol in ask(QueryKind.SYMBOLS, "@@").symbols] == ["TILE", "limited", "area"]
