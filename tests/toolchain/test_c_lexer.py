"""Texts are put together from pieces whose kind is known, and the lexer must tell them apart again."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of, open_at_end, uncommented
from kernel_lsp.frontends.clang.preamble import split_preamble

CODE = [b"x", b"1'000'000", b"0xA'b'C", b"0b1'0", b"1'0.0'1e1'0", b"a / b", b"*", b"BAR", b"\\\n", b"\\ \n"]
COMMENTS = [b"/**/", b"/* ' \" // */", b"/*/ a\n\n#if b */", b"/\\\n* a *\\\n/", b'/* \xe9 R"( */']
LITERALS = [
    *(b'""', b'"/* \\" // \'"', b'"\\\\"', b'"a\\\nb"', b'"\\\\\n""'),
    *(b"'\"'", b"'\\''", b"'\\U0001F600'", b"'a'", b"'/*'"),
    *(b'R"(" /* \\)"', b'u8R"x-(a)" // )x-"'),
]
# What may stand directly before a quote, and what ends a line without being closed.
PREFIXED = [(b"u8", b"'a'"), (b"case", b"'1'"), (b"L", b"'\"'"), (b"BAR", b'"(a"')]
ENDINGS = [(b"", "code"), (b"// /* '", "comment"), (b"// a \\\n b", "comment"), (b'"a /*', "literal")]

pieces = st.sampled_from(
    [[(text, "code")] for text in CODE]
    + [[(text, "comment")] for text in COMMENTS]
    + [[(text, "literal")] for text in LITERALS]
    + [[(prefix, "code"), (text, "literal")] for prefix, text in PREFIXED]
)
lines = st.tuples(st.sampled_from([b"y", b"#define", b" # define"]), st.lists(pieces), st.sampled_from(ENDINGS))


def spaced(text):
    return text.replace(b"\f", b" ").replace(b"\v", b" ")


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(lines, max_size=5), st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_each_piece_is_told_for_what_it_is(lines, newline):
    parts, directives = [], []
    for head, middle, ending in lines:
        start = sum(len(text) for text, _ in parts)
        line = [(head, "code"), *(part for piece in [*middle, [ending]] for part in [(b" ", "code"), *piece])]
        parts += [(text.replace(b"\n", newline), kind) for text, kind in line]
        if b"#" in head:
            directives.append((start, sum(len(text) for text, _ in parts)))
        parts.append((newline, "code"))

    def keeping(*kinds):
        return b"".join(bytes(b if kind in kinds or b in b"\r\n" else 32 for b in text) for text, kind in parts)

    data = keeping("code", "comment", "literal")
    assert spaced(code_of(data)) == keeping("code")
    assert spaced(uncommented(data)) == keeping("code", "literal")
    for text in (code_of(data), uncommented(data)):
        assert [found.span() for found in DIRECTIVE.finditer(text)] == directives


@pytest.mark.parametrize(
    ("data", "expected"),
    [(b'f("a\\', b'"a\\'), (b'f("a"', None), (b"/* a */ 1'0", None), (b"a // b", b"// b"), (b'R"(a"', b'R"(a"')],
)
def test_what_is_open_at_the_end(data, expected):
    assert open_at_end(data) == expected


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_includes_and_preambles_with_each_line_end(newline):
    head = newline.join([b'#define OPEN "/*"', b"#define A /* b", b"*/ 1", b"#include <a>", b""])
    data = head + b'int x; // */ #include "b"' + newline
    assert [each.name for each in includes_of(data)] == ["a"]
    assert split_preamble(data).directives.splitlines() == head.splitlines()
