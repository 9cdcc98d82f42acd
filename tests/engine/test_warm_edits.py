"""A check after edits gives what a first check of the same text gives, and compiles only a slice for it."""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from test_fixtures import FIXTURES, options

from kernel_lsp.compilation.compiler import Compiler
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.frontends.c.declarations import Index
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.model.text import decode

SOURCES = [path for path in sorted(FIXTURES.glob("*/*")) if path.suffix in (".c", ".cpp", ".cu", ".hip", ".cl", ".h")]
STEPS = int(os.environ.get("EDIT_STEPS", 14))
SEEDS = range(int(os.environ.get("EDIT_SEEDS", 2)))


class WatchedCompiler(Compiler):
    def __init__(self):
        super().__init__()
        self.texts = []

    def compile(self, request, *others, **more):
        self.texts.append(request.texts[request.path])
        return super().compile(request, *others, **more)


class Editor:
    def __init__(self, snapshot):
        self.snapshot = snapshot
        self.state = WorkerState(interactive=True, in_editor=True, compiler=WatchedCompiler())
        self.batch = WorkerState()

    def warm(self, data):
        self.state.compiler.texts.clear()
        return self._report(data, self.state)

    def cold(self, data):
        return self._report(data, self.batch)

    def _report(self, data, state):
        *_, report = analyze(replace(self.snapshot, data=data), state)
        state.compiler.finish(expects_edit=False)
        return replace(report, inputs={})

    @property
    def compiled(self):
        return b"".join(self.state.compiler.texts)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_fixture_gives_the_same_after_edits(path, checker, monkeypatch):
    monkeypatch.chdir(path.parent)
    data = path.read_bytes()
    editor = Editor(checker.snapshot(path, **options(decode(data))))
    index = Index.of(data)
    functions = [
        (at, each) for at, each in zip(index.starts, index.declarations, strict=False) if each.kind is Kind.FUNCTION
    ]
    chosen = random.Random(path.name).sample(functions, min(len(functions), 2))
    edits = [(at + each.parts[0].body + 1, b"\n;") for at, each in chosen] + [(len(data), b"\nvoid added(void) {}\n")]
    while edits:
        edited = data
        for at, text in sorted(edits, reverse=True):
            edited = edited[:at] + text + edited[at:]
        editor.warm(edited)
        edits.pop()
    assert editor.warm(data) == editor.cold(data)


# Each line of a program is one of its alternatives. An edit swaps one, so all pairs of states can meet.
CUDA = [
    ["#include <proteus/JitInterface.h>"],
    ["#define LIMIT 7", "#define LIMIT 2048"],
    ["#define WAIT() __syncthreads()", "#define WAIT() __threadfence()"],
    ["constexpr int index_of() { return 1; }", "constexpr int index_of() {\n  return 5;\n}"],
    ["struct Pair { int a; };", "struct Pair { long a, b; };"],
    ["", "// a comment", "int counter;", "__device__ int spare() { return 1; }"],
    ["static __device__ int lane() { return threadIdx.x; }", "static __device__ int lane() { return blockIdx.x; }"],
    [
        "__device__ void meet() { WAIT(); }",
        "__device__ void meet() {}",
        "__device__ void meet() {\n  if (lane() < 3)\n    WAIT();\n  WAIT();\n}",
    ],
    [
        "template <int N> __device__ void fold(float *d) { if (threadIdx.x < N) __syncthreads(); __syncthreads(); }",
        "template <int N> __device__ void fold(float *d) { d[N] = 1; }",
    ],
    [
        "inline __device__ void unused(float *d) { if (lane()) __syncthreads(); __syncthreads(); }",
        "inline __device__ void unused(float *d) { *d = 0; }",
        "",
    ],
    [
        '__attribute__((annotate("jit", index_of())))',
        '__attribute__((annotate("jit", 2)))',
        '__attribute__((annotate("jit", 9)))',
        "",
    ],
    ["__global__ void first(int n, int m, float *d) {"],
    [
        "  if (lane() < LIMIT) meet();",
        "  meet();",
        "  fold<4>(d);",
        "  d[0] = missing;",
        "  proteus::jit_arg(n);",
        "\n\n  unused(d);",
    ],
    ["  __syncthreads();\n}"],
    ["template <class T, int N>\n__global__ void second(T *d) {"],
    [
        "  fold<N>(nullptr);",
        "  if (threadIdx.x > N) __syncthreads();\n  __syncthreads();",
        "  d->nothing();",
        "  meet();",
    ],
    ["}"],
    ["__global__ void third(float *d, int n) {"],
    [
        "  d[0] = n;",
        "#ifdef FAST\n  if (threadIdx.x) __syncthreads();\n#endif\n  __syncthreads();",
        "  again: if (n) { for (;;) { inner: meet(); if (d[n]) goto again; } } goto inner;",
        "  meet();",
    ],
    ["}"],
    ["static void launch(float *d) {"],
    [
        "  second<float, 4><<<1, 64>>>(d);",
        "  second<float, 4096><<<1, 64>>>(d);",
        "",
        "  for (int i = 0; i < 9; ++i) first<<<1, 64>>>(i, i, d);",
    ],
    ["}"],
    [
        "void run(float *d) { launch(d); }",
        "void run(float *d) { third<<<1, 32>>>(d, 1); }",
        "void run(float *d) { launch(d) }",
    ],
]
WITHOUT_A_LIBRARY = [
    ["#include <vendor/blas.h>"],
    ["struct Setup { int size; };", "struct Setup { vbHandle handle; int size; };"],
    [
        "__device__ void meet() { __syncthreads(); }",
        "__device__ void meet() { vb_wait(); }",
        "__device__ void meet() {}",
    ],
    ["template <int N> __global__ void first(Setup setup) {"],
    ["  if (threadIdx.x < N) meet();", "  meet();", "  if (threadIdx.x < setup.size) __syncthreads();"],
    ["  __syncthreads();\n}"],
    [
        "__global__ void second(float *d) { *d = 1; }",
        "__global__ void second(float *d) {\n  if (threadIdx.x) meet();\n  meet();\n}",
    ],
    ["void run() { first<4><<<1, 64>>>({}); }", "void run() { vbStart(); first<4><<<1, 64>>>({}); }", "void run() {}"],
    ["int main() { vbCreate(); run(); }", "int main() { run(); }"],
]
CPP = [
    ["#include <proteus/JitInterface.h>"],
    ['#define SPECIALIZE(...) __attribute__((annotate("jit", __VA_ARGS__)))'],
    ['#define JIT __attribute__((annotate("jit")))'],
    ["struct Pair { int a; };", "struct Pair { long a, b; };", "struct Pair { long a, b, c; };"],
    [
        "constexpr int which() { return 1; }",
        "constexpr int which() { return 2; }",
        "constexpr int which() { return __LINE__ - 3; }",
    ],
    ["static int hidden;", "int hidden;", "\nconst int hidden = 1;"],
    ["namespace ns {"],
    [
        "int helper(int n) { return n; }",
        "int helper(int n) { return n + hidden; }",
        "static int helper(int n) {\n  return n + hidden;\n}",
    ],
    [
        "SPECIALIZE(which()) int first(Pair p, int n) { return helper(n); }",
        "SPECIALIZE(2) int first(Pair p, int n) { return n; }",
        "int first(Pair p, int n) { proteus::jit_arg(n); return n; }",
        "SPECIALIZE(1) int first(Pair p, int n);",
    ],
    ["}"],
    [
        "template <class T> SPECIALIZE(2) int second(T t, int n) { return n; }",
        "template <class T> SPECIALIZE(1) int second(T t, int n) { return ns::helper(n); }",
    ],
    [
        "SPECIALIZE(1) static int third(int n) { return n; }",
        "SPECIALIZE(1) inline int third(int n) { return ns::first({}, n); }",
    ],
    ["", "int spare(int n) { return n; }", "double scale = 2;", "int spare(int n) { return typo; }"],
    ["int use(int n) {"],
    [
        "  return second(Pair{}, n);",
        "  return second(1.0, n) + second(n, n);",
        "  return third(n);",
        "  for (int i = 0; i < 9; ++i) ns::first({}, i);\n  return 0;",
        "  return 0;",
    ],
    ["}"],
    ["int other(int n) {"],
    [
        "  return second(n, n);",
        "  return 1;",
        '  auto f = [k = proteus::jit_variable(n)]() __attribute__((annotate("jit"))) { return k; };\n  return f();',
        "  return proteus::register_lambda([k = proteus::jit_variable(n)]() JIT { return k; })();",
    ],
    ["}"],
]
OPENCL = [
    ["#define WAIT barrier(CLK_LOCAL_MEM_FENCE)", "#define WAIT mem_fence(CLK_LOCAL_MEM_FENCE)"],
    ["constant int limit = 3;", "\nconstant int limit = 0;"],
    ["int item(void) { return get_local_id(0); }", "int item(void) { return get_group_id(0); }", "int item(void);"],
    [
        "static void meet(void) { WAIT; }",
        "static void meet(void) {\n  if (item() < limit)\n    WAIT;\n}",
        "static void meet(void) {}",
    ],
    ["", "float spare(float x) { return sqrt(x); }", "// a comment"],
    ["kernel void first(global float *d, int n) {"],
    [
        "  meet();",
        "  if (item()) meet();",
        "  d[0] = cos(d[1]);",
        "  d[0] = missing;",
        "  float kept = d[item()];\n  meet();\n  d[0] = kept;",
        "  d[0] = sqr(d[1]);",
    ],
    ["}"],
    ["", "__attribute__((reqd_work_group_size(2, 1, 1)))"],
    ["kernel void second(global float *d, int n) {"],
    ["  d[0] = 1;", "  meet();", "#pragma unroll\n  for (int i = item(); i < n; ++i) WAIT;", "  d[0] = 1"],
    ["}"],
    [
        "kernel void third(global float *d) { d[0] = sin(d[1]); }",
        "#ifdef MORE\nkernel void third(global float *d) { if (item()) WAIT; }\n#endif",
    ],
    ["kernel void fourth(global float *d) { WAIT; }"],
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "program"),
    [("a.cu", CUDA), ("a.cu", WITHOUT_A_LIBRARY), ("a.cpp", CPP), ("a.cl", OPENCL)],
    ids=["cu", "library", "cpp", "cl"],
)
def test_random_edits_give_what_a_cold_check_gives(name, program, seed, checker):
    chance = random.Random(seed)
    config = {"preview.advice": True} if seed % 2 else {}
    editor = Editor(checker.snapshot(name, "", config=config))
    lines = [choices[0] for choices in program]
    editable = [at for at, choices in enumerate(program) if len(choices) > 1]
    sliced, before = 0, b""
    for _ in range(STEPS):
        for at in chance.sample(editable, chance.choice([1, 1, 1, 2])):
            lines[at] = chance.choice([each for each in program[at] if each != lines[at]])
        data = "\n".join([*lines, ""]).encode()
        assert editor.warm(data) == editor.cold(data), f"{before.decode()}\n----- became -----\n{data.decode()}"
        sliced, before = sliced + (data not in editor.compiled), data
    assert sliced


KERNELS = "".join(
    f"__global__ void k{n}(float *d) {{\n  if (threadIdx.x < {n + 1})\n    __syncthreads();\n  __syncthreads();\n}}\n"
    for n in range(3)
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_edit_compiles_only_its_kernel(newline, checker):
    editor, data = Editor(checker.snapshot("a.cu", "")), KERNELS.replace("\n", newline).encode()
    assert len(editor.warm(data).findings) == 3
    report = editor.warm(edited := data.replace(b"threadIdx.x < 2", b"blockIdx.x < 2"))
    assert [finding.span.line for finding in report.findings] == [3, 13]
    assert (b"k0" in editor.compiled, b"k1" in editor.compiled, b"k2" in editor.compiled) == (False, True, False)
    assert report == editor.cold(edited)


def test_a_changed_header_is_not_hidden_by_kept_results(checker):
    header = Path(checker.snapshot("wait.h", "#define WAIT __syncthreads()\n").path)
    data = b'#include "wait.h"\n' + KERNELS.replace("__syncthreads()", "WAIT").encode()
    editor = Editor(checker.snapshot("a.cu", data))
    assert len(editor.warm(data).findings) == 3
    header.write_text("#define WAIT __threadfence()\n")
    assert editor.warm(data.replace(b"< 2", b"< 4")).findings == ()


def test_nvccs_dialect_and_architectures_survive_slicing(checker):
    text = b"""struct Slot { Slot() {} int value; };
template <int N> __global__ void first(int *p) {
  __shared__ Slot slot;
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x < N) { slot.value = 1; __syncthreads(); }
#endif
  p[threadIdx.x] = slot.value;
  __syncthreads();
}
__global__ void second(int *p) { p[threadIdx.x] = 12345; }
__global__ void third(int *p) { p[threadIdx.x] = 67890; }
void launch(int *p) { first<3> << <1, 64 >> > (p); }
"""
    editor = Editor(checker.snapshot("a.cu", text))
    editor.warm(text)
    moved = text.replace(b"12345;", b"12345;\n")
    assert editor.warm(moved) == editor.cold(moved)
    assert b"12345" in editor.compiled and b"67890" not in editor.compiled
    assert 5 in [each.span.line for each in editor.cold(moved).findings if each.severity == "error"]
    mended = moved.replace(b"threadIdx.x < N", b"blockIdx.x < N")
    assert editor.warm(mended) == editor.cold(mended)


def test_an_edit_in_python_compiles_only_its_program_after_a_check_at_idle(checker):
    programs = (f'cl.Program(None, "kernel void k{at}(global int *v) {{ *v = {at}0; }}")\n' for at in (1, 2))
    data, plain = f"import pyopencl as cl\n{''.join(programs)}".encode(), checker.snapshot("a.py", "")
    editor = Editor(plain)
    passes = replace(plain, postpones_runs=True), replace(plain, settings=replace(plain.settings, preview_advice=True))
    for snapshot in passes:
        editor.snapshot = snapshot
        editor.warm(data)
    for snapshot in passes:
        editor.snapshot = snapshot
        editor.warm(data.replace(b"20", b"21"))
        assert (b"k1" in editor.compiled, b"k2" in editor.compiled) == (False, True)
