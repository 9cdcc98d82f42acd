"""A finding in a binary file says where it stands, in words."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import write

from kernel_lsp.cli.formats import FORMATS

TESTS = Path(__file__).parents[1]
HEAD = "__attribute__((overloadable)) unsigned long get_local_id(unsigned);\n"
HEAD += "__attribute__((overloadable)) void barrier(unsigned);\nkernel void guarded() {\n"
GUARDED = "    if (get_local_id(0) == {}) barrier(1);\n"


def bitcode(barriers):
    write("guard.cl", HEAD + "".join(map(GUARDED.format, range(barriers))) + "}\n")
    flags = ["-target", "spir64", "-cl-no-stdinc", "-g", "-O0", "-c", "-emit-llvm"]
    subprocess.run([sys.executable, "-m", "ziglang", "clang", *flags, "guard.cl", "-o", "guard.bc"], check=True)


@pytest.mark.parametrize("output", FORMATS)
def test_in_every_format(run, output):
    bitcode(1)
    samples = (
        "decoration/binaries/lost-in-cast.bc",
        "decoration/binaries/big-endian.spv",
        "mlir/samples/clone-22.mlirbc",
    )
    out = run("check", "guard.bc", *(TESTS / each for each in samples), "--output-format", output).out
    assert "(in `guarded`: `call spir_func void @_Z7barrierj(i32 noundef 1)`, at guard.cl:4)" in out
    assert "the condition on line 4 of guard.cl depends" in out
    assert "(in `fill`: `store i32 " in out
    assert "(in `shift`: `OpStore %3 %13 Aligned 4`)" in out.replace("%25", "%")
    assert "(in `@copy_clone`: `llvm.func`, at copy.c:4:1)" in out
    assert "byte 0" not in out and "offset 0" not in out


def test_only_an_entry_that_names_no_instruction_accepts_several(run):
    """Like faults in bitcode were once one finding."""
    bitcode(2)
    entry = {"path": "guard.bc", "code": "workitem-barrier-divergent", "severity": "error", "count": 1}
    write("old.json", json.dumps({"version": 1, "findings": [{**entry, "context": "only some work-items"}]}))
    result = run("check", "guard.bc", "--baseline", "old.json")
    assert (result.status, "2 findings are in the baseline" in result.err, "gone" in result.err) == (0, True, False)
    run("check", "guard.bc", "--baseline", "old.json", "--update-baseline")
    bitcode(3)
    result = run("check", "guard.bc", "--baseline", "old.json", "--output-format", "concise")
    assert (result.status, result.out.count("\n"), "at guard.cl:6)" in result.out) == (1, 1, True)
