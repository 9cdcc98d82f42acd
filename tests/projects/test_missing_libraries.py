"""A library that is not installed costs only the code that uses it."""

import pytest
from support import write

DIVERGENT = "  if (threadIdx.x < 7) __syncthreads();\n  __syncthreads();\n"
SCALE = '__global__ __attribute__((annotate("jit", 2))) void scale(float *data, int n) { *data = n; }\n'


def said(report):
    return [(each.code, each.severity, each.span.line) for each in report.findings]


def states(report):
    return {kernel.name: kernel.state for kernel in report.coverage}


def manifest(report):
    return [entry["symbol"] for table in report.tables for entry in table.manifest().get("manifest", ())]


def test_host_code_in_a_header_that_needs_the_library_is_no_loss(checker):
    header = "#include <vendor/blas.h>\nstruct Setup {\n public:\n  vbHandle handle;\n  int size;\n};\n"
    write(checker.folder / "common.h", header + "inline void check(vbStatus status) { vbReport(status); }\n")
    kernel = f"template <class T> __global__ void fill(T *data, Setup setup) {{\n{DIVERGENT}  *data = setup.size;\n}}\n"
    launch = "void run(float *data) { fill<<<1, 64>>>(data, Setup{}); }\nint main() { check(vbCreate()); }\n"
    report = checker.report("a.cu", f'#include "common.h"\n{kernel}{launch}')
    assert (said(report), states(report)) == ([("workitem-barrier-divergent", "error", 3)], {"fill": "checked"})


def test_only_the_kernel_that_uses_it_is_not_checked(checker):
    helper = "__device__ float draw(vendorState *state) { return vendor_uniform(state); }\n"
    kernels = (
        f"__global__ void noise(float *data) {{ *data = draw(nullptr); }}\n__global__ void plain() {{\n{DIVERGENT}}}\n"
    )
    report = checker.report("a.cu", f"#include <vendor_random.h>\n{helper}{kernels}")
    assert said(report) == [("not-checked", "info", 1), ("workitem-barrier-divergent", "error", 5)]
    assert states(report) == {"noise": "not-checked", "plain": "checked"}
    assert "vendorState" in report.coverage[0].reason


def test_the_standard_headers_that_it_would_bring_are_there(checker):
    kernel = "__global__ void fill(__nv_bfloat16 *data, uint8_t *more) { *more = std::numeric_limits<char>::digits; }\n"
    report = checker.report("a.cu", f"#include <vendor_blas.h>\n#include <iostream>\n{kernel}")
    assert (said(report), states(report)) == ([], {"fill": "checked"})


@pytest.mark.parametrize(
    ("launcher", "severity"),
    [
        ("void run(Tensor t) { fill<Shape<double, 5>><<<1, 64>>>(t.data()); }", "error"),
        ("template <int N> void go(Tensor t) { using S = Shape<int, N + 1>; fill<S><<<1, 64>>>(t.data()); }\n"
         "void run(Tensor t) { constexpr int four = 4; go<four>(t); }", "error"),
        ("#define CASE(n, ...) case n: fill<Shape<__VA_ARGS__, n>><<<1, 64>>>(t.data()); break;\n"
         "void run(Tensor t) { switch (t.size()) { CASE(5, short) } }", "error"),
        ('void run(Tensor t) { DISPATCH(t.type(), [&] { fill<Shape<scalar_t, 5>><<<1, 64>>>(t); }); }', "warning"),
    ],
)  # fmt: skip
def test_template_arguments_come_from_a_launch_that_does_not_compile(checker, launcher, severity):
    shape = "template <class T, int N> struct Shape { using Type = T; static_assert(N == 5); };\n"
    kernel = f"template <class S> __global__ void fill(typename S::Type *data) {{\n{DIVERGENT}}}\n"
    report = checker.report("a.cu", f"#include <vendor/tensor.h>\n{shape}{kernel}{launcher}\n")
    assert (said(report), states(report)) == ([("workitem-barrier-divergent", severity, 4)], {"fill": "checked"})


def test_an_unused_library_costs_neither_the_manifest_nor_the_preview(checker, run):
    report = checker.report("a.cu", f"#include <vendor_blas.h>\n{SCALE}int main() {{ vbHandle h; vbCreate(&h); }}\n")
    assert (said(report), manifest(report)) == ([], ["_Z5scalePfi"])
    assert run("preview", "a.cu", "--function", "scale", "--set", "n=4", "--config", "compile.sdk=none").status == 0


@pytest.mark.parametrize(
    "text",
    [
        f'#include "generated.h"\n{SCALE}',
        f"#include <vendor.h>\n#ifdef VENDOR_WIDE\n#define float double\n#endif\n{SCALE}",
        f"#include <vendor.h>\nstruct P {{ char a; int b; }};\n{SCALE.replace('int n', 'int n, P p')}",
        f"#include <vendor.h>\n{SCALE}VENDOR_HOT int other(int n) {{ return n; }}\n",
    ],
    ids=["the project's own", "a condition", "a layout", "a hidden annotation"],
)
def test_a_header_that_may_change_the_results_keeps_them_out_of_the_manifest(checker, text):
    report = checker.report("a.cu", text)
    assert (said(report), manifest(report)) == ([("not-checked", "info", 1)], [])


def test_an_empty_class_with_a_declarator_that_needs_the_library(checker):
    users = f"__global__ void tagged(Tag *tag) {{ *tag = Tag(); }}\n__global__ void plain() {{\n{DIVERGENT}}}\n"
    report = checker.report("a.cu", f"#include <vendor/x.h>\nstruct Tag {{}} tag = vendor::make();\n{users}")
    assert said(report) == [("not-checked", "info", 1), ("workitem-barrier-divergent", "error", 5)]
    assert states(report) == {"tagged": "not-checked", "plain": "checked"}
