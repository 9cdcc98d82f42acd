"""`kernel-lsp preview`, as its users call it."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.actions.preview import literals
from kernel_lsp.flow.variables import number_in

X86 = ("--config", "compile.sdk=none", "--config", "compile.target=x86_64-unknown-linux-gnu")
HOST = """\
__attribute__((annotate("jit", 1, 2, 3)))
void step(int taps, unsigned width, bool damp, const float *in, const float *decay, unsigned *at, float *out) {
  float sum = 0;
  for (int k = 0; k < taps; ++k)
    sum += in[k];
  *at = *at % width;
  if (damp)
    sum *= *decay;
  *out = sum;
}
"""
CALLER = "void run(float *x, unsigned *at, bool b) {\n  int taps = 2 * 2;\n  step(taps, 10, b, x, x, at, x);\n}\n"
KERNEL = """\
__global__ __attribute__((annotate("jit", 2))) void fill(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] = blockIdx.x / gridDim.x;
}
void launch(float *x) {
  dim3 block(32, 2);
  fill<<<10, block>>>(x, 64);
}
"""


@pytest.fixture
def preview(run):
    def call(name, text, function, *words):
        done = run("preview", write(name, text), "--function", function, "--output-format", "json", *X86, *words)
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out)

    return call


def changes(result):
    return [(change["line"], change["kind"]) for change in result["changes"]]


def values(result):
    return {each["name"]: (each["value"], each["source"]) for each in result["values"]}


def test_each_change_is_tied_to_its_line(preview):
    text = b"\xef\xbb\xbf" + HOST.replace("sum = 0;", "sum = 0; // caf\xe9").replace("\n", "\r\n").encode("latin-1")
    result = preview("my file.cpp", text, "step", "--set", "taps=4", "width=10", "--set", "damp=false", "--show", "ir")
    assert changes(result) == [(4, "loop-unrolled"), (6, "division-reduced"), (7, "branch-folded"), (8, "load-removed")]
    assert {key: result["after"][key] for key in ("loops", "branches", "divisions")} == dict.fromkeys(
        ("loops", "branches", "divisions"), 0
    )
    for side in ("before", "after"):
        assert sum(line[side] for line in result["lines"]) == result[side]["instructions"]
    assert "; 6: *at = *at % width;" in result["code"]["after"]
    assert re.search(r"urem i32 %\w+, 10\n", result["code"]["after"])


def test_only_what_a_value_changes_is_reported(preview):
    assert changes(preview("a.cpp", HOST, "step", "--set", "taps=0")) == [(4, "loop-removed"), (5, "load-removed")]
    result = preview("a.cpp", HOST, "step")
    assert (result["changes"], result["before"]) == ([], result["after"])
    assert "No value is known for `taps`, `width`, `damp`" in result["notes"][0]


def test_a_load_that_is_hoisted_in_both_versions_is_not_called_removed(preview):
    text = """void f(const float *__restrict g, float *__restrict m, int n, float scale) {
  for (int t = 0; t < n; t++) {
    float scaled = *g / scale;
    *m = 0.9f * *m + scaled;
  }
}
"""
    kinds = {kind for _, kind in changes(preview("a.cpp", text, "f", "--set", "n=1000", "scale=256"))}
    assert "division-reduced" in kinds and "load-removed" not in kinds


def test_the_text_says_where_values_come_from_and_what_the_counts_are(run):
    done = run(
        "preview", write("a.cpp", HOST + CALLER), "--function", "step", "--set", "3=1", "--show", "assembly", *X86
    )
    assert "taps = 4  (a constant at the call site a.cpp:13)" in done.out
    assert "damp = 1  (from the command)" in done.out
    assert "line 4: loop unrolled" in done.out
    assert "static counts" in done.out and "not predicted run times" in done.out
    sides = [(line[:78], line[81:]) for line in done.out.splitlines()]
    assert any("divl" in left for left, _ in sides) and not any("divl" in right for _, right in sides)


def test_the_command_outranks_the_settings_the_trace_and_the_call(preview):
    symbol = "_Z4stepijbPKfS0_PjPf"
    seen = [(0, "i32 7"), (1, "i32 16"), (1, "i32 3"), (1, "i32 16")]
    write("run.log", "".join(f"[ArgSpec] Replaced Function {symbol} ArgNo {n} with value {v}\n" for n, v in seen))
    write("kernel-lsp.toml", 'preview.values = ["step.taps=3", "step.damp=1"]\nproteus.trace = "run.log"\n')
    found = values(preview("a.cpp", HOST + CALLER, "step", "--set", "damp=false"))
    assert found == {"taps": ("3", "settings"), "width": ("16", "trace"), "damp": ("false", "command")}
    assert "taps" not in values(preview("a.cpp", HOST + CALLER, "step", "--set", "taps="))


def test_a_launch_is_taken_as_the_checks_know_it(preview):
    computed = KERNEL.replace("dim3 block(32, 2);", "dim3 block; block.x = 32;").replace("<10,", "<640 / block.x,")
    found = values(preview("a.cu", computed, "fill"))
    assert (found["gridDim"], found["blockDim"]) == (("20,1,1", "call site"), ("32,1,1", "call site"))
    alone = KERNEL.partition("void launch")[0]
    found = values(preview("a.cu", alone, "fill", "--config", "launch.local-size=[16,4,1]"))
    assert found["blockDim"] == ("16,4,1", "settings")


def test_a_variable_that_changes_is_no_constant(preview):
    caller = CALLER.replace("2 * 2;", "4; if (b) taps = 5;")
    assert values(preview("a.cpp", HOST + caller, "step")) == {"width": ("10", "call site")}
    assert "blockDim" not in values(preview("a.cu", KERNEL.replace("2);", "2); block.x = *x;"), "fill"))


@pytest.mark.parametrize(
    ("name", "triple", "reads_size", "bound"),
    [("a.cu", "nvptx64", "%ntid.x", ".maxntid 64"), ("a.hip", "amdgcn", "0xffff", "s_endpgm")],
)
def test_a_kernel_gets_its_launch(preview, name, triple, reads_size, bound):
    result = preview(name, KERNEL, "fill", "--show", "assembly")
    assert result["target"].startswith(triple)
    assert {key: value for key, (value, _) in values(result).items()} == {
        "n": "64",
        "gridDim": "10,1,1",
        "blockDim": "32,2,1",
    }
    assert (3, "division-reduced") in changes(result)
    assert reads_size in result["code"]["before"] and reads_size not in result["code"]["after"]
    assert bound in result["code"]["after"]


@pytest.mark.parametrize(("name", "function"), [("a.cpp", "lambda:7"), ("a.cu", "each"), ("a.hip", "each")])
def test_captures(preview, name, function):
    is_host = name == "a.cpp"
    marking = '() __attribute__((annotate("jit")))' if is_host else "__device__ ()"
    text = f"""#include <proteus/JitInterface.h>
template <class F> {"" if is_host else '__global__ __attribute__((annotate("jit")))'} void each(F f) {{ f(); }}
void go(float *x, bool b) {{
  int n = 3;
  each{"" if is_host else "<<<1, 1>>>"}(
    proteus::register_lambda(
      [x, n = proteus::jit_variable(n), b = proteus::jit_variable(b)] {marking} {{

        for (int i = 0; i < n; ++i)
          x[i] += x[i + 9];
        if (b)
          x[20] = 1;
      }}));
}}
"""
    result = preview(name, text, function, "--set", "b=true")
    assert values(result)["n"] == ("3", "call site")
    assert {(9, "loop-unrolled"), (11, "branch-folded")} <= set(changes(result))


def test_instances_methods_and_functions_with_no_annotation(preview, run):
    text = """template <class T> __attribute__((annotate("jit", 2))) T half(T x, int by) { return x / by; }
double both(int n) { return half(n, 2) + half(1.0 * n, 4); }
namespace geo { struct Grid { int cell(int at, int cols); }; int Grid::cell(int at, int cols) { return at / cols; } }
"""
    assert values(preview("a.cpp", text, "half<double>")) == {"by": ("4", "call site")}
    assert "fits 2 functions" in run("preview", "a.cpp", "--function", "half", *X86).err
    result = preview("a.cpp", text, "geo::Grid::cell", "--set", "cols=8")
    assert changes(result) == [(3, "division-reduced")]
    assert not result["values"][0]["annotated"]
    assert any("undefined" in note for note in preview("a.cpp", text, "cell", "--set", "cols=0")["notes"])


@pytest.mark.parametrize("name", ["a.cu", "a.hip"])
def test_a_kernels_maths_stays_a_call_in_assembly(preview, name):
    text = """__global__ void wave(double *x, float *y, int n) {
  *x = pow(*x, x[1]) + sin(*x) + exp(*x) + log10(*x) + tanh(*x) + atan2(*x, x[2]) + fmod(*x, x[3]) + ldexp(*x, n);
  *y = powf(*y, n) + cosf(*y) + sqrtf(*y) + lroundf(*y) + roundf(*y) + erff(*y);
}
"""
    assert "device_library_sin" in preview(name, text, "wave", "--set", "n=3", "--show", "assembly")["code"]["after"]


def test_llvm_ir_and_flags(preview):
    text = "define i32 @f(i32 %0, i32 %1) {\n  %3 = udiv i32 %0, %1\n  ret i32 %3\n}\n"
    assert "lshr i32 %0, 3" in preview("a.ll", text, "f", "--set", "2=8", "--show", "ir")["code"]["after"]
    result = preview("a.c", "int f(int n) { return n * K; }\n", "f", "--set", "n=6", "--show", "ir", "--", "-DK=7")
    assert "ret i32 42" in result["code"]["after"]


def test_a_variable_that_other_code_writes_is_not_folded(preview):
    text = "static int base = 5;\nvoid set(int b) { base = b; }\nint f(int n) { return n + base; }\n"
    assert preview("a.cpp", text, "f", "--set", "n=1")["after"]["loads"] == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--function", "stpe"], "did you mean `step`?"),
        (["--function", "step", "--set", "tap=1"], "did you mean `taps`?"),
        (["--function", "step", "--set", "taps"], "not PARAM=VALUE"),
        (["--function", "step", "--set", "taps=1.5"], "an integer of 32 bits"),
        (["--function", "step", "--set", "taps=3000000000"], "of type `int`"),
        (["--function", "step", "--set", "width=-1"], "of type `unsigned int`"),
        (["--function", "step", "--set", "damp=2"], "true or false"),
        (["--function", "step", "--set", "in=[1,2]"], "`jit_array`"),
        (["--function", "step", "--set", "blockDim=4"], "is no kernel"),
    ],
)
def test_a_bad_argument(run, words, message):
    done = run("preview", write("a.cpp", HOST), *words, *X86)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [("sum = 0", "sum = zero", "a.cpp:3:15: error[syntax-error]"), ("2, 3", "2, 9", "a.cpp:1:38: error[jit-index-out")],
)
def test_a_file_with_errors(run, old, new, error):
    done = run("preview", write("a.cpp", HOST.replace(old, new)), "--function", "step", *X86)
    assert (done.status, done.out) == (1, "")
    assert error in done.err


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, width=32), st.text("0123456789abefx+-._ul\n%@", max_size=12))
def test_a_value_reads_back_or_is_refused(number, text):
    assert number_in("float", literals.scalar("float", literals.spelled("float", number))) == number
    for ir_type in ("i1", "i8", "i64", "float", "double"):
        try:
            literal = literals.scalar(ir_type, text)
        except literals.Unfit:
            continue
        assert number_in(ir_type, literal) is not None
