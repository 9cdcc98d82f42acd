"""The declaration index, which must agree with itself however a text came about."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.frontends.c.declarations import Index
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.model.text import SourceText

PIECES = [
    *(b"int f(int a) { return a; }\n", b"struct S { int a; } s;\n", b"int x = 1;", b"namespace n {\n", b"void g() {"),
    *(b"#if A\n", b"#else\n", b"#endif\n", b"#define M }\n", b"// }\n", b"/* {", b"*/", b'"', b'R"(', b')"', b"\\\n"),
    *(b"{", b"}", b"(", b")", b";", b",", b"\n", b"\r\n", b"\r", b" ", b"\xe9"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(b"".join)
SOUND = st.lists(st.sampled_from(PIECES[:2]), max_size=3).map(b"".join)


def shape(index):
    return index.is_sound, [(each.text, each.parts, each.scope) for each in index.declarations]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(SOUND, TEXTS, TEXTS, SOUND)
def test_an_edited_index_is_that_of_the_new_text(before, old, new, after):
    data = before + new + after
    index = Index.of(before + old + after).edited(data)
    assert b"".join(each.text for each in index.declarations) == data
    assert shape(index) == shape(Index.of(data))
    assert index.first_lines[-1] == SourceText("", data).line_count
    dropped = b"".join(each.dropped for each in index.declarations)
    assert SourceText("", dropped).line_count == SourceText("", data).line_count


@pytest.mark.parametrize(
    ("text", "kind", "names"),
    [
        ("template <class T, int N = (3 > 2)> std::array<T, N> f(T t) noexcept(true) {}", Kind.FUNCTION, "f"),
        ('extern "C" __global__ void __launch_bounds__(256) k(float *p) {}', Kind.FUNCTION, "k"),
        ("KERNEL_ATTRIBUTES(64) void k(int a) ALWAYS_INLINE(1) {}", Kind.FUNCTION, "k"),
        ("Tile<4>::Tile(int a) : rows{a}, cols(a) {}", Kind.FUNCTION, "Tile"),
        ("struct S *make(void) { return 0; }", Kind.FUNCTION, "make"),
        ("void f(int);", Kind.NAMED, "f"),
        ("struct aligned_to(32) Pair { float a, b; };", Kind.NAMED, "Pair"),
        ("enum {};", Kind.IMPLICIT, ""),
        ("typedef void (*callback)(int);", Kind.NAMED, "callback"),
        ("typedef struct tag {\n  int a;\n}\nname;", Kind.NAMED, "name tag"),
        ("enum class Mode : int { FAST = other, SAFE };", Kind.NAMED, "FAST Mode SAFE"),
        ("static const Pair a = {b, c}, d[3];", Kind.NAMED, "a d"),
        ("struct Wide final : public Base<int>, Other {};", Kind.NAMED, "Wide"),
        ("template <class T> using Map = map<int, T, Less>;", Kind.NAMED, "Map"),
        ("int a = x < y, b = 2;", Kind.NAMED, "a b"),
        ("using real = float;", Kind.NAMED, "real"),
        ("using namespace std;", Kind.IMPLICIT, ""),
        ("Pair operator+(Pair a, Pair b) { return a; }", Kind.IMPLICIT, ""),
        ("DEFINE_KERNEL(add, +);", Kind.IMPLICIT, ""),
        ("#if A\nvoid f(int a) {\n#else\nvoid f(long a) {\n#endif\n}", Kind.FUNCTION, "f"),
    ],
)
def test_what_a_declaration_declares(text, kind, names):
    index = Index.of(f"// before\n{text} // after\nint last;\n".encode())
    first, _ = index.declarations
    assert (index.is_sound, first.kind, sorted(first.names)) == (True, kind, names.encode().split())


def test_a_nul_before_parentheses_is_no_call_of_a_macro():
    assert MacroWords([b"#define A 1\n"], ()).with_calls_expanded(b"a\0(b)", b"k") == b"a\0(b)"
