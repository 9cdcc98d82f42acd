"""Annotations behind guards, in fragments, and in files whose headers are elsewhere or nowhere."""

import json

import pytest
from support import write

WRONG = '__attribute__((annotate("jit", 3)))'
RIGHT = '__attribute__((annotate("jit", 1)))'
GUARDED = f"#ifdef USE_JIT\n{WRONG}\n#endif\nint half(int n) {{ return n / 2; }}\n"
OUT_OF_RANGE = "jit-index-out-of-range"


def said(report):
    return [(finding.code, finding.severity, finding.span.line) for finding in report.findings]


def found(report):
    results = {key: value for table in report.tables for key, value in table.inspect().items()}
    return {row["name"]: row["certainty"] for row in results.get("specializations", ())}


def test_a_switched_off_annotation_is_checked_without_blame(checker):
    report = checker.report("a.cpp", GUARDED, config={"severity.jit": "error"})
    assert said(report) == [(OUT_OF_RANGE, "info", 2)]
    assert "-DUSE_JIT" in report.findings[0].message


def test_only_the_live_annotations_reach_the_manifest(checker):
    report = checker.report("a.cpp", GUARDED.replace(WRONG, RIGHT) + f"{RIGHT} int same(int n) {{ return n; }}\n")
    assert found(report) == {"same": "exact"}
    assert [row["name"] for row in checker.inspect("a.cpp")["switched_off"]["specializations"]] == ["half"]
    assert {entry["symbol"] for table in report.tables for entry in table.manifest().get("host", ())} == {"_Z4samei"}


@pytest.mark.parametrize(
    ("name", "text"), [("Makefile", "FLAGS += -DUSE_JIT\n"), ("CMakeLists.txt", "add_compile_definitions(USE_JIT)\n")]
)
def test_a_guard_that_the_build_names_is_no_guess(checker, tmp_path, name, text):
    write(tmp_path / name, text)
    assert said(checker.report("a.cpp", GUARDED)) == [(OUT_OF_RANGE, "error", 2)]
    assert said(checker.report("a.cpp", flags=["-UUSE_JIT"])) == [(OUT_OF_RANGE, "info", 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GUARDED + "#ifdef USE_JIT\nint broken = nothing;\n#endif\n", "nothing"),
        ("#define USE_JIT 0\n" + GUARDED.replace("ifdef", "if"), "the source itself"),
    ],
)
def test_a_guard_that_cannot_be_turned_on_is_named(checker, text, cause):
    (note,) = checker.report("a.cpp", text).findings
    assert (note.code, "-DUSE_JIT" in note.message, cause in note.message) == ("not-checked", True, True)


def test_a_fragment_is_checked_inside_its_includer(checker, tmp_path):
    write(tmp_path / "main.cu", f'typedef float real;\n#include "all.h"\n{WRONG} int own(int n) {{ return n; }}\n')
    write(tmp_path / "all.h", '#include "part.cpp"\n')
    part = f"__global__ {RIGHT} void scale(real by, real *x) {{ *x *= by; }}\n"
    report = checker.report("part.cpp", part)
    assert (said(report), found(report)) == ([], {"scale": "exact"})
    assert said(checker.report("part.cpp", part.replace(RIGHT, WRONG))) == [(OUT_OF_RANGE, "error", 1)]


def test_a_fragment_that_nothing_includes_is_a_guess(checker, tmp_path):
    write(tmp_path / "types.h", "typedef float real;\n")
    assert found(checker.report("part.cpp", f"{RIGHT} real same(real x) {{ return x; }}\n")) == {"same": "guessed"}


def test_folders_and_macros_come_from_the_project(checker, tmp_path):
    write(tmp_path / "include/lib/types.h", "typedef float real;\n")
    write(tmp_path / "Makefile", "# -DSIZE=oops\nFLAGS = -DSIZE=4\n")
    report = checker.report("a.cpp", f"#include <lib/types.h>\n{RIGHT} real times(real x) {{ return x * SIZE; }}\n")
    assert (said(report), found(report)) == ([], {"times": "exact"})


def test_a_missing_library_costs_only_what_needs_it(checker):
    users = "".join(f"void use{n}() {{ absent::list<int> all; all.sort(); }}\n" for n in range(150))
    kernel = f"template <bool b> __global__ {RIGHT} void fill(int n, int *x) {{ *x = n; }}\n"
    launch = "void run() { absent::list<int> all; fill<true><<<1, 1>>>(1, all.data()); }\n"
    report = checker.report("a.cu", f"#include <absent/list.h>\n{kernel}{users}{launch}")
    assert (said(report), found(report)) == ([("not-checked", "info", 1)], {"fill": "recovered"})


def test_a_switched_off_annotation_survives_a_missing_library(checker):
    report = checker.report("a.cpp", f"#include <absent/list.h>\nabsent::list<int> all;\n{GUARDED}")
    assert said(report) == [("not-checked", "info", 1), (OUT_OF_RANGE, "info", 4)]


def test_a_missing_header_is_noted_only_where_it_may_hide_an_annotation(checker, tmp_path):
    write(tmp_path / "other.cpp", "int other;\n")
    assert checker.codes("a.cpp", '#include <mpi.h>\n#include "config.h"\n') == []
    write(tmp_path / "other.cpp", GUARDED)
    assert checker.codes("a.cpp") == ["not-checked"]


def test_a_comment_is_no_reason_to_compile(checker):
    assert checker.codes("a.h", "// Cannot annotate this.\nannotated broken;\n") == []


def test_an_mpi_wrappers_folder_is_found_without_running_it(checker, tmp_path):
    write(tmp_path / "mpi/include/mpi.h", "typedef int MPI_Comm;\n")
    entry = {"directory": ".", "file": "a.cpp", "arguments": ["ccache", str(tmp_path / "mpi/bin/mpicxx"), "a.cpp"]}
    write(tmp_path / "app/compile_commands.json", json.dumps([entry]))
    report = checker.report("app/a.cpp", f"#include <mpi.h>\n{RIGHT} int rank(MPI_Comm all) {{ return all; }}\n")
    assert (said(report), found(report)) == ([("jit-no-plugin", "info", 2)], {"rank": "exact"})


def test_a_fragment_that_nothing_includes_names_the_header_that_was_guessed(checker, tmp_path):
    write(tmp_path / "types.h", "typedef double real;\n")
    (note,) = checker.report("part.cu", '__global__ __attribute__((annotate("jit", 1))) void k(real a) {}\n').findings
    assert (note.code, "`types.h` read first" in note.message) == ("not-checked", True)


def test_a_file_in_cxx_20_needs_no_flag(checker):
    text = "#include <span>\nint first(std::span<int> all) { return all[0]; }\n"
    text += '__global__ __attribute__((annotate("jit", 1))) void k(int n) {}\n'
    text += "void run() { k<<<1, 1, 0, hipStreamDefault>>>(1); }\n"
    assert [row["certainty"] for row in checker.inspect("a.hip", text)["specializations"]] == ["exact"]


def test_a_headers_template_is_checked_where_it_is_instantiated(checker, tmp_path):
    write(tmp_path / "main.cu", '#include "sum.cuh"\nvoid run(float *data) { sum<<<1, 64>>>(data); }\n')
    text = "template <class T> __global__ void sum(T *data) {\n  if (threadIdx.x < 32) __syncthreads();\n"
    (finding,) = checker.report("sum.cuh", text + "  __syncthreads();\n}\n").findings
    assert (finding.code, finding.span.line) == ("workitem-barrier-divergent", 2)
    write(tmp_path / "main.cu", '#include <gtest/gtest.h>\n#include "sum.cuh"\n')
    (finding,) = checker.report("sum.cuh").findings
    assert (finding.severity, finding.message[:35]) == ("warning", "with the trial arguments `<float>`,")


def test_the_note_on_a_guessed_header_outlasts_later_steps(checker, tmp_path):
    write(tmp_path / "types.h", '#include "wide.h"\ntypedef double real;\ntypedef int count;\n')
    write(tmp_path / "include/wide.h", "typedef double wide;\n")
    text = '__global__ __attribute__((annotate("jit", 1))) void k(real a, count n) {}\n'
    (note,) = checker.report("part.cu", text).findings
    assert "`types.h` read first" in note.message


def test_a_header_that_spells_device_through_a_macro_is_cuda(checker):
    write(checker.folder / "base.h", "#ifdef __CUDACC__\n#define DEVICE __device__\n#else\n#define DEVICE\n#endif\n")
    text = '#include "base.h"\nDEVICE inline void wait() { if (threadIdx.x == 0) __syncthreads(); __syncthreads(); }\n'
    assert checker.codes("wait.h", text) == ["workitem-barrier-divergent"]


@pytest.mark.parametrize(
    ("defined", "width", "codes"),
    [("", 32, ["workitem-barrier-divergent"]), ("", 1024, []), ("#define WIDTH 1024\n", 32, [])],
)
def test_the_macro_that_an_error_line_asks_for_comes_from_the_build(checker, tmp_path, defined, width, codes):
    write(tmp_path / "CMakeLists.txt", f"add_definitions(-DWIDTH={width})\n")
    write(tmp_path / "config.h", f'{defined}#ifndef WIDTH\n#error "the build sets this"\n#endif\n')
    text = '#include "config.h"\n__global__ void k(int *out) {\n  __shared__ int cell;\n  cell = 0;\n'
    text += "  if (threadIdx.x < WIDTH) __syncthreads();\n  out[threadIdx.x] = cell;\n}\n"
    assert checker.codes("a.cu", text) == codes


def test_a_header_is_checked_inside_a_test_only_for_want_of_another_source(checker, tmp_path):
    write(tmp_path / "a_test.cu", 'const int rows = 1;\n#include "part.cuh"\n')
    text = "__global__ void k(int *out) { out[threadIdx.x] = rows; }\n"
    assert "it is checked inside a_test.cu" in checker.inspect("part.cuh", text)["context"]
    write(tmp_path / "user.cu", 'const int rows = 2;\n#include "part.cuh"\n')
    assert "it is checked inside user.cu" in checker.inspect("part.cuh")["context"]
