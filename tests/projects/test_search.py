"""What the search for a configuration finds, what its guesses may accuse, and what it keeps across edits."""

from dataclasses import replace

import pytest
from support import write

from kernel_lsp.compilation.compiler import Compiler
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.opening import open_unit
from kernel_lsp.engine.analyze import analyze

NOTE, ERROR = ("not-checked", "info"), ("syntax-error", "error")
DIVERGENT, DOUBTED = ("workitem-barrier-divergent", "error"), ("workitem-barrier-divergent", "info")
WAIT = "barrier(CLK_LOCAL_MEM_FENCE);"
SIZED = f"kernel __attribute__((reqd_work_group_size(N, 1, 1))) void k(void) {{\n if (get_local_id(0) < 8) {WAIT}\n}}\n"


def said(checker, text, name="a.cl"):
    return [(each.code, each.severity) for each in checker.report(name, text).findings]


def kernel(*lines):
    return "kernel void k(global float *v) {\n  " + "\n  ".join(lines) + "\n}\n"


@pytest.mark.parametrize(
    ("name", "host"),
    [
        ("host.cpp", 'void f() { const int n = @; build("a.cl", format("-D N=%d%s", n, x ? "" : " -w")); }'),
        ("host.cpp", 'void f() { const int n = @; { defines["N"] = to_string(n); } }\nvoid g() { int n = 1; }'),
        ("host.cpp", 'enum { SIDE = @ };\nvoid f() { options += toDefine("N", SIDE); }'),
        ("host.cpp", '#define OPTIONS "-DN=@"\n'),
        ("host.cpp", 'auto text = "enum { N = @ };\\n" + read("a.cl");'),
        ("host.py", 'SIDE = @\ndef f():\n    build("a.cl", f"-D N={SIDE} -w")'),
        ("host.py", 'def f():\n    n = @\n    build("a.cl", ["-D", "N=%d" % n])\ndef g():\n    n = 1'),
        ("host.py", 'build("a.cl", "-DN={side}".format(side=@))'),
        ("host.py", 'build("a.cl", {"N": @})'),
    ],
)
def test_the_ways_in_which_a_host_gives_a_value(checker, tmp_path, name, host):
    for side, findings in (("8", []), ("32", [DIVERGENT])):
        write(tmp_path / name, host.replace("@", side) + "\n")
        assert said(checker, SIZED) == findings


@pytest.mark.parametrize("host", ['n = 32\nn += 1\nbuild("a.cl", f"-DN={n}")', 'def f(:\n build("a.cl", "-DN=32")'])
def test_a_script_that_gives_no_constant(checker, tmp_path, host):
    write(tmp_path / "host.py", host + "\n")
    assert said(checker, SIZED) == [NOTE, DOUBTED]


def test_a_macro_that_stands_as_a_statement_is_no_number(checker, tmp_path):
    text = kernel("if (get_local_id(0) < 4)", "  GROUP_WAIT;")
    (note,) = checker.report("a.cl", text).findings
    assert "`-DGROUP_WAIT=`" in note.message
    write(tmp_path / "host.cpp", f'void f() {{ defines["GROUP_WAIT"] = "{WAIT}"; }}\n')
    assert said(checker, text) == [DIVERGENT]


@pytest.mark.parametrize(
    ("lines", "finding"),
    [
        (["T sum = v[0];", "if (get_local_id(0) == 0)"], DIVERGENT),
        (["v[get_global_id(0)] = convertTo(SIZE);", "if (get_local_id(0) == 0)"], DIVERGENT),
        (["int rest = SIZE / 8;", "if (get_local_id(0) * (SIZE / 8))"], DOUBTED),
        (["int first = BROADCAST(get_local_id(0));", "if (first == 0)"], DOUBTED),
        (["v[0] = SIZE;", "#if SIZE > 1", "if (get_local_id(0) == 0)", "#endif"], DOUBTED),
    ],
)
def test_only_a_finding_that_depends_on_the_guess_is_a_note(checker, tmp_path, lines, finding):
    write(tmp_path / "host.c", 'void f() { build("a.cl", format("-DconvertTo=%s", name)); }\n')
    assert said(checker, kernel(*lines, WAIT)) == [NOTE, finding]


def test_a_dialect_is_found_in_any_file(checker, tmp_path):
    write(tmp_path / "kernel-lsp.toml", "")
    text = "ENTRY void k(MEMORY real *v) {\n  if (LANE < 4)\n    WAIT;\n}\n"
    assert said(checker, text, "shared/k.cc") == []
    write(tmp_path / "cuda/prelude.cu", "#define ENTRY __global__\n#define MEMORY\n")
    write(tmp_path / "cl/prelude.cl", f"#define ENTRY __kernel\n#define MEMORY global\n#define WAIT {WAIT}\n")
    write(tmp_path / "cl/host.cpp", 'void f() { s << "typedef float real;\\n"; defines["LANE"] = "get_local_id(0)"; }')
    assert said(checker, text, "shared/k.cc") == [DIVERGENT]


def test_device_code_that_a_host_compiles_when_it_runs(checker, tmp_path):
    write(tmp_path / "host.cpp", 'void f() { defines["SIDE"] = to_string(n); s << "typedef float real;"; }\n')
    text = (
        "__global__ void k(real *v) {\n  *v = SIDE;\n  if (threadIdx.x == 0) __syncthreads();\n  __syncthreads();\n}\n"
    )
    assert said(checker, text, "k.cu") == [NOTE, DIVERGENT]


def test_a_table_of_programs_is_no_paste_order(checker, tmp_path):
    write(tmp_path / "first.cl", "kernel void k(void) { int x = SPAN; }\n")
    write(tmp_path / "host.cpp", 'Program programs[] = {{"first.cl", 1}, {"a.cl", 2}};\n')
    assert said(checker, kernel("v[STRIDE] = 1;")) == [NOTE]


def test_a_file_of_another_package_may_define_a_function(checker, tmp_path):
    text = kernel("v[0] = wide_add(v[0], v[1]);")
    write(tmp_path / "host.py", 'sources = ("this:a.cl",)\n')
    assert said(checker, text) == [ERROR]
    write(tmp_path / "host.py", 'sources = ("other:wide.cl", "this:a.cl")\n')
    assert said(checker, text) == [NOTE]


def test_a_type_or_an_enumerator_in_the_hosts_header_is_no_mistake(checker, tmp_path):
    write(tmp_path / "shape.h", "#include <vector>\ntypedef struct { int n; } Shape;\nenum { round, flat };\n")
    write(tmp_path / "host.cpp", '#include "shape.h"\nauto name = "a.cl";\n')
    assert said(checker, "kernel void k(global Shape *s) { s->n = 1; }\n") == [NOTE]


def test_a_branch_that_refuses_to_compile_has_no_errors(checker):
    text = "#if FAST\nint spread(void) { return 1; }\n#endif\n#if CODE / 100 == 0 && CODE % 7 != 5\n#error no\n"
    assert said(checker, text + "int f(void) { return spread(); }\n#endif\n" + kernel("v[0] = 1;")) == [NOTE]


def test_stringified_pieces_joined_by_plus_are_one_program(checker):
    text = '#define CODE(...) string(" " #__VA_ARGS__)\nstring all() { return CODE(\nkernel void k(void) {\n'
    text += f')+"#ifndef QUIET"+CODE(\n  if (get_local_id(0)) {WAIT}\n)+"#endif"+CODE(\n}}\n);}}\n'
    assert said(checker, text, "program.cpp") == [DIVERGENT]
    assert said(checker, text.replace("if (get", "if (got"), "program.cpp") == [("builtin-unresolved", "error")]


def test_an_include_under_a_false_condition_decides_no_language(checker):
    text = "#ifdef WITH_HIP\n#include <hip/hip_runtime.h>\n#endif\n__global__ void k() {}\n"
    languages = (
        open_unit(checker.snapshot("a.cu", text, flags=flags), WorkerState()).language for flags in ([], ["-DWITH_HIP"])
    )
    assert list(languages) == ["cuda", "hip"]


@pytest.mark.parametrize("name", ["fold.cuh", "fold.hiph"])
def test_a_header_has_the_language_of_its_includers(checker, tmp_path, name):
    write(tmp_path / "kernel-lsp.toml", "")
    write(tmp_path / "amd/use.hip", f'#include "../include/{name}"\n')
    snapshot = checker.snapshot(f"include/{name}", "__global__ void k() {}\n")
    assert open_unit(snapshot, WorkerState()).language == "hip"


class CountingCompiler(Compiler):
    count = 0

    def compile(self, *arguments, **options):
        self.count += 1
        return super().compile(*arguments, **options)


def test_a_file_that_compiles_costs_one_compile(checker):
    state = WorkerState(compiler=CountingCompiler())
    unit = open_unit(checker.snapshot("a.cl", kernel("v[0] = 1;")), state)
    assert (unit.as_written().errors, state.compiler.count) == ((), 1)


def test_the_search_lasts_across_edits_and_gives_what_a_new_one_would(checker, tmp_path):
    write(tmp_path / "host.c", 'void f() { build("a.cl", "-DROWS=4"); }\n')
    text = kernel("T sum = v[ROWS];", "sum %= 2;", "v[SIZE] = sum;", "v[1] = 1;")
    snapshot = checker.snapshot("a.cl", text)
    editor = WorkerState(interactive=True, in_editor=True, compiler=CountingCompiler())

    def compiles_for(edited):
        editor.compiler.count, reports = 0, []
        for state in (editor, WorkerState()):
            *_, report = analyze(replace(snapshot, data=edited.encode()), state)
            state.compiler.finish(expects_edit=False)
            reports.append(replace(report, inputs={}))
        assert reports[0] == reports[1]
        return editor.compiler.count

    assert compiles_for(text) > 3
    assert compiles_for("\n" + text.replace("= 1;", "= 2;")) == 1
    for old, new in (("sum %= 2;", ""), ("= 1;", "= MORE;"), ("v[SIZE]", "v[0]"), ("kernel", "#define T int\nkernel")):
        assert compiles_for(text.replace(old, new)) > 1
    write(tmp_path / "host.c", 'void f() { build("a.cl", "-DROWS=4 -DSIZE=2"); }\n')
    assert compiles_for(text) > 1


def test_a_header_that_borrows_nvccs_command_may_be_hip(checker, tmp_path):
    write(tmp_path / "other.cu", "")
    write(
        tmp_path / "compile_commands.json",
        '[{"directory": ".", "file": "other.cu", "command": "nvcc -arch=sm_80 other.cu"}]',
    )
    text = "#include <hip/hip_runtime.h>\n__global__ void k(int *v) { *v = __builtin_amdgcn_readfirstlane(1); }\n"
    assert said(checker, text, "fold.cuh") == []


def test_of_two_files_that_define_a_function_the_fitting_one_is_pasted(checker, tmp_path):
    write(tmp_path / "four.cl", "float join(float a, float b, float c, float d) { return a; }\n")
    write(tmp_path / "two.cl", "float join(float a, float b) { return a; }\n")
    assert said(checker, kernel("*v = join(1, 2);")) == []
    assert said(checker, kernel("*v = join(1, 2, 3);")) == [NOTE]


def test_a_macro_between_a_type_and_a_name_is_no_syntax_error(checker, tmp_path):
    text = "void OVERLOAD wait(int n) {}\n" + kernel("wait(1);")
    assert said(checker, text) == [NOTE]
    write(tmp_path / "base.cl", "#define OVERLOAD __attribute__((overloadable))\n")
    assert said(checker, text) == []


def test_a_guess_gives_an_array_no_length(checker):
    assert said(checker, kernel("const float all[] = {WEIGHTS};", "v[get_global_id(0)] = all[2];")) == [
        NOTE,
        ("memory-out-of-bounds", "info"),
    ]


def test_helpers_that_only_their_includer_switches_on_are_checked_there(checker, tmp_path):
    write(tmp_path / "main.cl", f'#define WIDE\nvoid wait(void) {{ {WAIT} }}\n#include "a.cl"\n')
    assert said(checker, "#ifdef WIDE\nvoid f(void) { if (get_local_id(0)) wait(); }\n#endif\n") == [DIVERGENT]
