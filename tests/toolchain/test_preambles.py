"""A precompiled preamble, a waiting compiler and a skipped parse never change a result."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from kernel_lsp.engine import jobs
from kernel_lsp.frontends.clang.preamble import split_preamble

USER = '#include "types.h"\n__attribute__((annotate("jit", 2))) int f(T a, int b) { return b + WIDTH; }\n'
SCALAR, SPLIT = "typedef int T;\n#define WIDTH 16\n", "struct T { double x, y; };\n#define WIDTH 16\n"
LINES = [
    b"#include <a>",
    b"#if A",
    b"#endif",
    b"#define B \\",
    b"/* c",
    b"*/",
    b"// d",
    b"int e;",
    b"#pragma once",
    b"",
]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(LINES)), st.sampled_from([b"\n", b"\r\n"]))
def test_splitting_keeps_every_place(lines, end):
    data = end.join(lines)
    directives, rest = split_preamble(data)
    assert [len(line) for line in rest.splitlines()] == [len(line) for line in data.splitlines()]
    assert data.endswith(rest.lstrip()) and bool(directives) == (rest != data)
    assert b"int e;" not in directives.replace(b"\\" + end + b"int e;", b"") or b"/* c" in data


def codes_each_time(checker, name, text, **options):
    """The third compile of a batch has a precompiled preamble."""
    found = [checker.codes(name, text, **options) for _ in range(3)]
    assert found[0] == found[1] == found[2]
    return found[0]


def test_a_header_that_changes_or_is_shadowed_is_seen(checker):
    write(checker.folder / "far/types.h", SCALAR)
    assert codes_each_time(checker, "a.cpp", USER, flags=["-Ifar"]) == []
    write(checker.folder / "far/types.h", SPLIT)
    assert codes_each_time(checker, "a.cpp", USER, flags=["-Ifar"]) == ["jit-index-shifted"]
    write(checker.folder / "types.h", SCALAR)
    assert codes_each_time(checker, "a.cpp", USER, flags=["-Ifar"]) == []


def test_a_macro_that_the_preamble_undefines_stays_so(checker):
    write(checker.folder / "types.h", "#undef SPLIT\n#define WIDTH 16\n")
    text = USER.replace("\n", f"\n#ifdef SPLIT\n{SPLIT}#else\n{SCALAR}#endif\n", 1)
    assert codes_each_time(checker, "a.cpp", text, flags=["-DSPLIT"]) == []


@pytest.mark.parametrize("header", ["struct T {", "#error no\n", SCALAR + "int f(int, int) { return 0; }"])
def test_errors_about_the_preamble_name_the_same_places(checker, header):
    write(checker.folder / "types.h", header)
    first, _, third = (checker.report("a.cpp", USER).findings for _ in range(3))
    assert first == third != ()


@pytest.mark.parametrize("include", ['#include "in.h"', '#define NAME "in.h"\n#include NAME', "#/**/include <in.h>"])
def test_an_annotation_in_a_header_is_found_however_it_is_included(checker, include):
    write(checker.folder / "in.h", '__attribute__((annotate("jit", 2))) int f(int a) { return a; }\n')
    assert checker.codes("a.cpp", include + "\n", flags=["-I."]) == ["jit-index-out-of-range"]


def test_a_barrier_that_was_safe_is_checked_again_when_its_callee_changes(checker):
    text = "__device__ int id() { return blockIdx.x; }\n"
    text += "__global__ void k() { if (id() < 4) __syncthreads(); __syncthreads(); }"
    for edited, count in ((text, 0), ("\n" + text, 0), (text.replace("blockIdx", "threadIdx"), 1), (text, 0)):
        snapshot = checker.snapshot("a.cu", edited)
        *_, final = checker.worker.reports(snapshot, interactive=True)
        assert len(final.findings) == count
    checker.worker.call(jobs.forget, snapshot.path)


def test_a_reparse_sees_what_a_header_newly_includes(checker):
    write(checker.folder / "more.h", '__attribute__((annotate("jit", 2))) int g(int a) { return a; }\n')
    for header, count in ((SCALAR, 0), (SCALAR, 0), (SCALAR + '#include "more.h"\n', 1), (SCALAR, 0)):
        write(checker.folder / "types.h", header)
        early, final = checker.worker.reports(checker.snapshot("a.cpp", USER), interactive=True)
        assert (len(final.findings), str(checker.folder / "more.h") in early.inputs) == (count, bool(count))


def test_an_unsaved_header_with_pragma_once_is_read_once(checker):
    header = write(checker.folder / "once.h", "")
    snapshot = checker.snapshot("a.cl", '#include "once.h"\nconstant int early = 1;\n#include "once.h"\n')
    snapshot = replace(snapshot, overlays={str(header): b"#pragma once\nint one(void) { return 1; }\n"})
    for _ in range(3):
        *_, report = checker.worker.reports(snapshot, interactive=False)
        assert report.findings == ()
        time.sleep(1.05)  # clang keeps a file's time in whole seconds.
