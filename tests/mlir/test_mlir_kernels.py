"""`inspect` accounts for each kernel in IR. `mlir-opt` 21 made the other forms of `kernels.mlir`."""

import json
from pathlib import Path

import pytest

from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.stored_kernels import stored_kernels

SAMPLES = Path(__file__).parent / "samples"
KERNELS = ["outlined", "nvidia", "amd", "lowered", "outlined", "spir", "ptx", "amdgpu"]
LLVM_IR = """\
target triple = "spir64-unknown-unknown"
define spir_kernel void @first() {
  ret void
}
define spir_kernel void @second() {
  MISTAKE
  ret void
}
"""


def coverage(run, path):
    return json.loads(run("inspect", "--output-format", "json", path).out)["coverage"]


@pytest.mark.parametrize("name", ["kernels.mlir", "kernels-generic.mlir", "kernels-21.mlirbc", "kernels-21-v4.mlirbc"])
def test_each_form_lists_the_same_kernels(run, name):
    assert [(each["name"], each["state"]) for each in coverage(run, SAMPLES / name)] == [
        (k, "checked") for k in KERNELS
    ]


@pytest.mark.parametrize(
    ("name", "kernels"),
    [("kernels-21.mlirbc", KERNELS), ("kernels-21-v4.mlirbc", KERNELS), ("gpu-func-arith.mlirbc", ["scale"])],
)
def test_columns_list_them_too(name, kernels, monkeypatch):
    monkeypatch.setattr("kernel_lsp.frontends.mlir.container.LARGE", 0)
    bytecode = Bytecode(Container((SAMPLES / name).read_bytes()))
    assert bytecode.store and [each.name for each in stored_kernels(bytecode)] == kernels


def test_an_error_in_mlir_leaves_them_not_checked(run, tmp_path):
    text = (SAMPLES / "kernels.mlir").read_text().replace("@ptx() { llvm.return", "@ptx() { llvm.return loc(#absent)")
    (tmp_path / "a.mlir").write_text(text)
    found = coverage(run, "a.mlir")
    assert [each["name"] for each in found] == KERNELS
    assert [each["line"] for each in found] == [3, 7, 8, 9, 12, 14, 15, 16]
    assert all(each["state"] == "not-checked" and "#absent" in each["reason"] for each in found)


@pytest.mark.parametrize("mistake", ["%x = ad i32 1, 2", "%x = add i32 %x, 2", "call void @f(("])
def test_an_error_in_llvm_ir_leaves_them_not_checked(run, tmp_path, mistake):
    (tmp_path / "a.ll").write_text(LLVM_IR.replace("MISTAKE", mistake))
    found = [(each["name"], each["line"], each["state"], bool(each["reason"])) for each in coverage(run, "a.ll")]
    assert found == [("first", 2, "not-checked", True), ("second", 5, "not-checked", True)]
