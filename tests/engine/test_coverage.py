"""Every kernel is checked, or says why not."""

import json

from support import write

KERNELS = """\
#define KERNEL extern "C" __global__
KERNEL void plain(float *d) { *d = 1; }
__device__ void broken() { missing(); }
__global__ void calls_broken() { broken(); }
template <int N> __global__ void unused(float *d) { *d = N; }
#ifdef EXTRA
__global__ void optional(float *d) { *d = 2; }
#endif
#if __has_feature(nothing_of_the_kind)
__global__ void elsewhere(float *d) { *d = 3; }
#endif
#define DEFINE(name) __global__ void name(float *d) { *d = 4; }
DEFINE(generated)
"""


def test_inspect_and_the_summary_account_for_each_kernel(run):
    write("a.cu", KERNELS)
    rows = json.loads(run("inspect", "a.cu", "--output-format", "json", "--config", "compile.sdk=none").out)["coverage"]
    assert [(row["name"], row["line"], row["state"]) for row in rows] == [
        ("plain", 2, "checked"),
        ("calls_broken", 4, "not-checked"),
        ("unused", 5, "checked"),
        ("optional", 7, "guessed"),
        ("elsewhere", 10, "not-checked"),
        ("generated", 13, "checked"),
    ]
    for row, words in zip(rows[1:], ("`broken` does not compile", "`<32>`", "`-DEXTRA`", "a condition"), strict=False):
        assert words in row["reason"]
    summary = run("check", "a.cu", "--config", "compile.sdk=none").err
    assert "6 kernels: 3 checked, 1 checked only on a guess, 2 not checked." in summary


def test_the_kernels_of_a_header_that_also_compiles_for_the_host_are_checked(checker):
    body = "  if (threadIdx.x) __syncthreads();\n  __syncthreads();\n"
    report = checker.report("both.h", f"#ifdef __CUDACC__\n__global__ void k() {{\n{body}}}\n#endif\n")
    assert [(each.severity, each.span.line) for each in report.findings] == [("error", 3)]
    assert [(each.name, each.state) for each in report.coverage] == [("k", "checked")]


def test_a_barrier_that_is_switched_off_is_checked_on_a_guess(checker):
    text = "#define WAIT __syncthreads()\n__device__ void meet() { WAIT; }\n__global__ void k() {\n"
    (finding,) = checker.report("a.cu", text + "#if FAST\n  if (threadIdx.x) meet();\n#endif\n  meet();\n}\n").findings
    assert (finding.severity, finding.span.line, finding.message[:24]) == ("info", 5, "on a guess, with `-DFAST")


def test_a_template_with_very_many_instances_is_sampled(checker):
    kernel = "template <int N, int M> __global__ void k() {\n"
    kernel += "  if (N > 8 && threadIdx.x) __syncthreads();\n  __syncthreads();\n}\n"
    launches = "".join(f"k<{n}, M><<<1, 64>>>(); " for n in range(10))
    calls = "".join(f"launch<{m}>(); " for m in range(10))
    report = checker.report(
        "a.cu", f"{kernel}template <int M> void launch() {{ {launches}}}\nvoid run() {{ {calls}}}\n"
    )
    assert [(each.severity, each.span.line) for each in report.findings] == [("error", 2)]
    assert [(each.state, each.reason) for each in report.coverage] == [
        ("checked", "some of its instances were checked")
    ]
