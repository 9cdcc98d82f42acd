"""Hosts whose kernels stand in other files."""

import pytest
from support import write

from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import query
from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.span import Span

HOST = """void run(cl_context context, cl_mem v) {
  const char *text = read_text("%s");
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  cl_kernel k = clCreateKernel(program, "fade", NULL);
  clSetKernelArg(k, 1, sizeof v, &v);
}
"""
ONE, TWO = "kernel void fade(global int *v) {}\n", "kernel void fade(int n, global int *v) {}\n"
OTHER = ONE.replace("fade", "other")


@pytest.mark.parametrize(
    ("files", "loaded", "codes"),
    [
        ({"a.cl": ONE, "b.cl": TWO}, "a.cl", ["launch-argument-index"]),
        ({"a.cl": ONE, "b.cl": TWO}, "b.cl", []),
        ({"a.cl": ONE, "b.cl": TWO}, "elsewhere", []),
        ({"a.cl": ONE}, "elsewhere", ["launch-argument-index"]),
        ({"a.cl": ONE.replace("*v", "*v\n#if MORE\n, global int *w\n#endif\n")}, "a.cl", []),
        ({"a.cl": ONE.replace("*v", "*v MORE")}, "a.cl", []),
        ({"a.cl": OTHER}, "a.cl", ["launch-unknown-kernel"]),
        ({"a.cl": OTHER + "void fade(void) {}\n"}, "a.cl", ["launch-unknown-kernel"]),
        ({"a.cl": "#define LONG(a) a##L\n" + OTHER}, "a.cl", ["launch-unknown-kernel"]),
        ({"a.cl": OTHER}, "absent.cl", []),
        ({"a.cl": '#include "absent.h"\n' + OTHER}, "a.cl", []),
        ({"a.cl": "#define K(a) kernel void fa##a() {}\nK(de)\n" + OTHER}, "a.cl", []),
    ],
)
def test_the_tie(checker, files, loaded, codes):
    for name, text in files.items():
        write(checker.folder / name, text)
    assert checker.codes("host.c", HOST % loaded) == codes


def test_a_name_leads_to_its_kernel_and_back(checker):
    write(checker.folder / "a.cl", TWO)
    kernel, name = Span(str(checker.folder / "a.cl"), 1, 13, 1, 17), Span(str(checker.folder / "host.c"), 4, 41, 4, 47)
    report = checker.report("host.c", HOST % "a.cl")
    assert [span for table in report.tables for span in table.definitions(name)] == [kernel]
    assert kernel.path in report.inputs
    assert name in query(checker.snapshot("a.cl"), Query(QueryKind.REFERENCES, kernel), WorkerState()).references


def test_the_hosts_size_chooses_the_handler(checker):
    launch = "size_t one = 1; clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, &one, 0, NULL, NULL);\n}"
    config = {"pocl.version": "6.0"}
    assert checker.inspect("a.cl", TWO, config=config)["kernels"][0]["handler"] == "LOOPS"
    write(checker.folder / "host.c", (HOST % "a.cl").replace("}", launch))
    assert checker.inspect("a.cl", config=config)["kernels"][0]["handler"] == "FULL_REPLICATION"


def test_a_program_that_a_macro_makes_from_a_string_of_the_build(checker):
    write(checker.folder / "blur.cl", OTHER)
    host = """#define MAKE(p, s) cl_program p = clCreateProgramWithSource(context, 1, &s, NULL, NULL)
#define REMAKE(p, s) p = clCreateProgramWithSource(context, 1, &s, NULL, NULL)
extern const char *cl_source_blur;
void run(cl_context context) { MAKE(program, cl_source_blur); clCreateKernel(program, "fade", NULL); }
"""
    assert checker.codes("host.c", host) == ["launch-unknown-kernel"]


CREATES = '#include "app.h"\nvoid App::build(cl_program p) { fading = clCreateKernel(p, "fade", 0); }\n'
SETS = '#include "app.h"\nvoid App::set(cl_mem v) { clSetKernelArg(fading, %d, sizeof v, &v); }\n'
RUNS = '#include "app.h"\nvoid run(App &app) { clEnqueueTask(queue, app.fading, 0, 0, 0); } // Of a cl_kernel.\n'


@pytest.mark.parametrize(
    ("kernel", "index", "found"),
    [(ONE, 0, {}), (ONE, 1, {"set.cpp": "launch-argument-index"}), (TWO, 1, {"run.cpp": "launch-argument-count"})],
)
def test_a_member_is_followed_through_the_files_that_see_it(checker, kernel, index, found):
    files = {"build.cpp": CREATES, "set.cpp": SETS % index, "run.cpp": RUNS}
    header = "class APP_EXPORT App { public: cl_kernel fading; void build(cl_program); void set(cl_mem); };"
    other = "cl_kernel fading; void set(cl_mem v) { clSetKernelArg(fading, 0, sizeof v, &v); }"
    for name, text in {**files, "app.h": header, "a.cl": kernel, "other_program.cpp": other}.items():
        write(checker.folder / name, text)
    assert {name: code for name in files for code in checker.codes(name)} == found


def test_a_program_is_followed_back_through_its_callers(checker):
    write(checker.folder / "a.cl", OTHER)
    write(checker.folder / "main.c", 'int main() { use(build_program(read_text("a.cl"))); }')
    assert checker.codes("use.c", 'void use(cl_program p) { clCreateKernel(p, "fade", 0); }') == [
        "launch-unknown-kernel"
    ]


@pytest.mark.parametrize(("program", "codes"), [("p", ["launch-unknown-kernel"]), ("q", [])])
def test_a_program_has_the_text_that_its_other_kernels_stand_in(checker, program, codes):
    write(checker.folder / "a.cl", OTHER)
    host = 'void f(cl_program p, cl_program q) { clCreateKernel(p, "other", 0); clCreateKernel(%s, "fade", 0); }'
    assert checker.codes("host.c", host % program) == codes


@pytest.mark.parametrize(("given", "codes"), [(16_384, []), (32_768, ["launch-local-memory"])])
def test_a_kernels_own_local_memory_and_its_hosts_add_up(checker, given, codes):
    kernel = "kernel void fade(local int *t) { local int own[10000]; own[0] = 1; *t = own[0]; }"
    launch = f"clSetKernelArg(k, 0, {given}, NULL); clEnqueueTask(queue, k, 0, NULL, NULL);"
    write(checker.folder / "host.c", (HOST % "a.cl").replace("clSetKernelArg(k, 1, sizeof v, &v);", launch))
    assert checker.codes("a.cl", kernel) == codes
