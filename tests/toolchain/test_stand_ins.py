"""The stand-in headers cover what ordinary programs use."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
# Only a file with an annotation is compiled.
ANNOTATED = '\n__global__ __attribute__((annotate("jit", 1))) void annotated(int n) {}\n'


@pytest.mark.parametrize(
    "name",
    [f"{stem}.{suffix}" for stem in ("everyday", "with_thrust", "with_cub", "with_torch") for suffix in ("cu", "hip")]
    + ["with_toolkit.cu"],
)
def test_device_code_compiles_on_both_sides(checker, name):
    text = (PROGRAMS / name).with_suffix(".cu").read_text() + ANNOTATED
    # The everyday program only lists calls, and all of its threads write the same cells.
    report = checker.report(name, text, config={"ignore": ["memory-race"] * name.startswith("everyday")})
    assert (report.findings, report.complete) == ((), True)
    assert [row["name"] for each in report.tables for row in each.inspect().get("specializations", ())] == ["annotated"]


def test_a_symbol_that_names_a_type_of_thrust_reaches_no_manifest(checker):
    text = "#include <thrust/device_ptr.h>\n" + ANNOTATED.replace("int n", "int n, thrust::device_ptr<int> out")
    (note,) = checker.report("a.cu", text).findings
    assert (note.code, "Thrust" in note.message) == ("not-checked", True)
    assert [row["certainty"] for row in checker.inspect("a.cu")["specializations"]] == ["recovered"]


@pytest.mark.parametrize(
    ("header", "held", "library"),
    [
        ("glm/glm.hpp", "glm::vec3", "glm"),
        ("torch/extension.h", "at::Half", "PyTorch"),
        ("cuda/std/array", "cuda::std::array<int, 2>", "libcu++"),
    ],
)
def test_a_layout_that_rests_on_a_stand_in_reaches_no_manifest(checker, header, held, library):
    text = f"#include <{header}>\nusing Held = {held};\nstruct Point {{ Held held; }};"
    assert checker.report("a.cu", text + ANNOTATED).findings == ()
    (note,) = checker.report("a.cu", text + ANNOTATED.replace("int n", "int n, Point point")).findings
    assert (note.code, library in note.message) == ("not-checked", True)


def test_a_block_primitive_is_a_barrier(checker):
    text = "#include <cub/cub.cuh>\n__global__ void sum(int *p) {\n  using Reduce = cub::BlockReduce<int, 64>;\n"
    text += "  __shared__ Reduce::TempStorage storage;\n  int total = 0;\n"
    text += "  if (threadIdx.x < 7) total = Reduce(storage).Sum(1);\n  __syncthreads();\n  p[threadIdx.x] = total;\n}"
    assert [(each.span.line, each.severity) for each in checker.report("a.cu", text).findings] == [(6, "error")]


def test_host_code_that_a_stand_in_does_not_cover_costs_no_kernel(checker):
    text = "#include <torch/extension.h>\ntemplate <class T> __global__ void fill(T *p) { p[threadIdx.x] = 1; }\n"
    text += "void run(torch::Tensor out) { fill<at::Half><<<1, 64>>>(out.data_ptr<at::Half>()); }"
    report = checker.report("a.cu", text)
    assert (report.findings, report.complete) == ((), True)


def test_a_stand_in_never_hides_the_real_header(checker):
    checker.snapshot("vendor/glm/glm.hpp", "struct OnlyHere {};")
    text = "#include <glm/glm.hpp>\n" + ANNOTATED.replace("int n", "int n, OnlyHere *")
    assert checker.report("a.cu", text, flags=["-isystem", str(checker.folder / "vendor")]).findings == ()


def test_a_program_that_compiles_kernels_when_it_runs(checker):
    text = "#include <cuda.h>\n#include <nvrtc.h>\nvoid load(nvrtcProgram program, CUmodule *module, char *ptx) {\n"
    text += "  if (nvrtcGetPTX(program, ptx) == NVRTC_SUCCESS) cuModuleLoadDataEx(module, ptx, 0, 0, 0);\n}"
    assert checker.report("a.cu", text + ANNOTATED).findings == ()


@pytest.mark.parametrize("flags", [[], ["-DUSE_HIP"]])
@pytest.mark.parametrize("name", ["a.c", "a.cpp"])
def test_the_runtime_api_compiles_in_plain_host_code(checker, name, flags):
    (function,) = checker.inspect(name, (PROGRAMS / "host_only.c").read_bytes(), flags=flags)["specializations"]
    assert (function["name"], function["certainty"]) == ("first", "exact")


def test_the_bundled_library_serves_a_target_that_the_machine_has_no_headers_for(checker):
    text = '#include <vector>\n__attribute__((annotate("jit", 2))) int at(std::vector<int> &v, int i) { return v[i]; }'
    (function,) = checker.inspect("a.cpp", text, config={"compile.target": "riscv64-linux-gnu"})["specializations"]
    assert (function["symbol"], function["certainty"]) == ("_Z2atRNSt3__16vectorIiNS_9allocatorIiEEEEi", "exact")
