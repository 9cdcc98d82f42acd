"""Completion inside an annotation, from the text. The compiler judges each index."""

import pytest
from support import write

JIT = '__attribute__((annotate("jit", @@)))'
TYPES = """\
#include "types.h"
struct Pair { double x, y; };
struct Mixed { int a; float b; double c; };
struct Floats { float v[3]; };
struct Big { long a[9]; };
struct Empty {};
struct Owner { int *p; ~Owner(); };
struct Derived : Empty { Index first; char second; };
union Either { int i; double d; };
enum class Mode : char { ON };
"""


def offered(checker, text, name="a.cpp", **options):
    write(checker.folder / "types.h", "#define WIDE long\ntypedef WIDE Index;\nusing Real = float;\n")
    return {each.label: each.insert for each in checker.complete(name, TYPES + text, **options)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JIT void f(int n, Pair p, float a, short s) {}", {"n": [1], "p": [2, 3], "a": [4]}),
        ("JIT Big f(Index n, Real r, Mode m) { return {}; }", {"n": [2], "r": [3], "m": [4]}),
        ("JIT Owner f(Empty e, Big b, Floats v, int n) { return {}; }", {"n": [5]}),
        ("JIT Pair f(Mixed m, Derived d, Either e) { return {}; }", {"m": [1, 2], "d": [3, 4], "e": [5]}),
        (
            "JIT void f(int a, int b, int c, int d, int e, Derived late, bool on) {}",
            {"a": [1], "b": [2], "c": [3], "d": [4], "e": [5], "on": [7]},
        ),
        ("struct S { public: JIT int f(int n) const { return n; } }; int v = S().f(1);", {"n": [2]}),
        ("struct S { JIT static int f(int n) { return n; } }; int v = S::f(1);", {"n": [1]}),
        ("struct S { JIT S(int n) {} }; S s(1);", {"n": [2]}),
        ("struct S { JIT int operator()(int n) { return n; } }; int v = S()(1);", {"n": [2]}),
        ("struct S { int f(int); static int g(int); };\nJIT int S::f(int n) { return n; }", {"n": [2]}),
        ("struct S { int f(int); static int g(int); };\nJIT int S::g(int n) { return n; }", {"n": [1]}),
        ("namespace a { int f(int); }\nJIT int a::f(int n) { return n; }", {"n": [1]}),
        ('namespace a { extern "C" { int JIT f(const Pair &p, int n = 2) { return n; } } }', {"p": [1], "n": [2]}),
        ("int f(int v[], int (*g)(int)) JIT;\nint f(int v[], int (*g)(int)) { return 0; }", {"v": [1], "g": [2]}),
        ("template <class T> JIT T f(T *v, int n) { return n; } int v = f<int>(0, 1);", {"v": [1], "n": [2]}),
        ('[[clang::annotate("jit", @@)]] auto f(int n) -> Big { return {}; }', {"n": [2]}),
        ('__attribute__((noinline, annotate("jit", @@), cold)) int f(int n) { return n; }', {"n": [1]}),
        ("int g(int k) { auto f = [=](int n) JIT { return n + k; }; return f(1); }", {"n": [2]}),
        ("int g(int k) { return [&](int n) JIT { return n + k; }(1); }", {"n": [2]}),
        (
            "int g(int k) { auto f = [k](int v[], int n) JIT mutable { return k++; }; return f(0, 1); }",
            {"v": [2], "n": [3]},
        ),
        ("template <class F> void run(F f) { f(1); }\nvoid g() { run([](int n) JIT {}); }", {"n": [2]}),
    ],
)
def test_indexes_complete_by_name_and_count_ir_arguments(checker, text, expected):
    text = text.replace("JIT", JIT)
    items = offered(checker, text)
    assert items == {name: ", ".join(f"/*{name}=*/{each}" for each in found) for name, found in expected.items()}
    codes = checker.codes("a.cpp", TYPES + text.replace("@@", ", ".join(items.values())))
    assert {"jit-index-name", "jit-index-shifted", "jit-index-out-of-range", "not-checked"}.isdisjoint(codes)


def test_a_kernel_has_one_argument_for_each_parameter(checker):
    text = 'template <class T> __global__ __attribute__((annotate("jit", 1, ta@@\nvoid k(int n, Pair p, T taps) {}'
    assert offered(checker, text, "a.cu") == {"taps": "/*taps=*/3"}


def test_another_abi_splits_no_struct(checker):
    config = {"compile.target": "aarch64-unknown-linux-gnu"}
    assert offered(checker, f"{JIT} void f(Pair p, int n) {{}}", config=config) == {"n": "/*n=*/2"}


def test_what_the_text_cannot_tell_is_said_or_comes_from_an_earlier_report(checker):
    text = TYPES + f"template <class T> {JIT} void f(T p, int n) {{}}\nvoid g() {{ f(Pair(), 1); }}"
    assert offered(checker, text[len(TYPES) :])["n"] == "/*n=*/2"
    assert checker.complete("a.cpp", text)[1].detail == "/*n=*/2 (int), if T is passed like a number"
    earlier = text.replace("@@", "1")
    assert checker.complete("a.cpp", text, earlier=earlier)[1].detail == "/*n=*/3 (int)"
    assert "if T" in checker.complete("a.cpp", text.replace("T p, int n", "T p, long n"), earlier=earlier)[1].detail


def test_keys_complete_inside_the_object_at_the_cursor(checker):
    text = '__attribute__((annotate("jit", R"({"arg": 1, "objinfo": {"size": 4, @@}})"))) void f(int *p) {}'
    assert [each.label for each in checker.complete("a.cpp", text)] == ['"pass-by-value"']
