"""Where a group's size comes from, what that does to a finding, and what `coverage` says of it."""

from pathlib import Path

import pytest

from kernel_lsp.areas.launch.compiled_launches import launches_in
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.text import SourceText

MIRROR = """\
__global__ void mirror(float *data) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
"""
LAUNCH = "void run(float *data, int n) { mirror<<<n, 96, 384>>>(data); }\n"
SETTING = {"launch.local-size": [128, 2, 1]}


@pytest.mark.parametrize(
    ("host", "config", "size", "origin", "severity"),
    [
        (LAUNCH, SETTING, 96, "launch", "error"),
        (LAUNCH.replace("96", "n"), SETTING, 128, "setting", "error"),
        ("", {"pocl.local-size": [128, 1, 1]}, 256, "trial", "warning"),
        (f"#ifndef __CUDA_ARCH__\n{LAUNCH.replace('(data)', '(missing)')}#endif\n", {}, 256, "trial", "warning"),
    ],
)
def test_the_size_decides_the_severity(checker, host, config, size, origin, severity):
    report = checker.report("a.cu", MIRROR + host, config=config)
    assert [each.severity for each in report.findings if each.code == "memory-race"] == [severity]
    (kernel,) = report.coverage
    assert kernel.as_json()["memory"] == {"sizes": [{"local_size": [size, 1, 1], "from": origin}], "unseen": []}


def test_the_handler_takes_the_launch_size(checker):
    config = {"pocl.version": "6.0", "pocl.replication-threshold": 8}
    kernels = [
        checker.inspect("a.cl", "kernel void f() {}", config=config | more)["kernels"]
        for more in ({}, {"launch.local-size": [4]}, {"pocl.local-size": [4]})
    ]
    assert kernels[0] != kernels[1] == kernels[2]


@pytest.mark.parametrize("config", [{"ignore": ["memory"]}, {"select": ["workitem"]}])
def test_nothing_runs_with_the_rules_off(checker, config):
    assert [each.memory for each in checker.report("a.cu", MIRROR, config=config).coverage] == [None]


def test_a_launch_tells_its_constants(checker):
    unit = Unit(checker.snapshot("a.cu", MIRROR + LAUNCH.replace("384", "100")), WorkerState())
    (launch,) = launches_in(unit)
    assert (launch.block, launch.grid, launch.shared_bytes, launch.span.line) == ((96, 1, 1), None, 100, 6)
    assert Side.HOST not in unit.compiled


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_example_is_mended_by_its_fix(checker, newline):
    text = b"// \xe9\n" + (Path(__file__).parents[2] / "examples/matmul.cu").read_bytes()
    (race,) = checker.report("a.cu", text := text.replace(b"\n", newline)).findings
    mended = SourceText(race.span.path, text).edited(race.fixes[0].edits)
    assert b"[k][x];%b    __syncthreads();%b  }" % (newline, newline) in mended
    assert checker.codes("a.cu", mended) == []


def test_no_fix_puts_a_barrier_where_some_do_not_come(checker):
    text = MIRROR.replace(
        "  tile[threadIdx.x] =", "  if (data[threadIdx.x + 1000] == 0) return;\n  tile[threadIdx.x] ="
    )
    guarded = MIRROR.replace("data) {", "data, int n) {\n  if (blockIdx.x * blockDim.x + threadIdx.x < n) {") + "}"
    assert checker.codes("a.cu", text) == []
    assert [each.fixes for each in checker.report("a.cu", guarded).findings] == [()]


def test_a_file_that_lacks_a_library_gets_its_fix(checker):
    text = f"#include <nowhere/library.h>\n{MIRROR}void run() {{ nowhere::start(); }}\n"
    (race,) = (each for each in checker.report("a.cu", text).findings if each.code == "memory-race")
    assert [each.title for each in race.fixes] == ["Insert a barrier after line 4"]


def test_a_trial_size_is_small_enough_for_what_arguments_carve_out(checker):
    text = """\
__global__ void attend(float *data, int rows, int width) {
  extern __shared__ float pool[];
  float *keys = pool + rows * width;
  keys[threadIdx.x * width] = data[threadIdx.x];
  BARRIER
  for (int row = 0; row < rows; row++) data[1024 + threadIdx.x] += keys[row * width];
}
"""
    assert checker.codes("a.cu", text.replace("BARRIER", "__syncthreads();")) == []
    assert checker.codes("a.cu", text.replace("BARRIER", "")) == ["memory-race"]


@pytest.mark.parametrize(("row", "codes"), [("get_group_id(0)", []), ("get_global_id(0)", ["memory-race"])])
def test_a_kernel_for_cpus_runs_as_one_work_item(checker, row, codes):
    text = f"kernel void k(global int *data) {{\n  local int sum;\n  sum = data[{row}];\n"
    text += "  sum += data[get_global_id(0)];\n  data[get_global_id(0)] = sum;\n}\n"
    assert sorted(set(checker.codes("a.cl", text))) == codes
