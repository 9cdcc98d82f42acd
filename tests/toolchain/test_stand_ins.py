"""The stand-in headers cover what ordinary programs use."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
# Only a file with an annotation is compiled.
ANNOTATED = '\n__global__ __attribute__((annotate("jit", 1))) void annotated(int n) {}\n'


@pytest.mark.parametrize("name", ["everyday.cu", "everyday.hip", "with_thrust.cu", "with_thrust.hip"])
def test_device_code_compiles_on_both_sides(checker, name):
    report = checker.report(name, (PROGRAMS / name).with_suffix(".cu").read_text() + ANNOTATED)
    assert (report.findings, report.complete) == ((), True)
    assert [row["name"] for each in report.tables for row in each.inspect().get("specializations", ())] == ["annotated"]


def test_a_symbol_that_names_a_type_of_thrust_reaches_no_manifest(checker):
    text = "#include <thrust/device_ptr.h>\n" + ANNOTATED.replace("int n", "int n, thrust::device_ptr<int> out")
    (note,) = checker.report("a.cu", text).findings
    assert (note.code, "Thrust" in note.message) == ("not-checked", True)
    assert [row["certainty"] for row in checker.inspect("a.cu")["specializations"]] == ["recovered"]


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
