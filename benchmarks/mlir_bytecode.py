"""`check` on a large MLIR bytecode file, against `mlir-opt` reading and verifying it.

python benchmarks/mlir_bytecode.py [--megabytes 10] [--mlir-opt mlir-opt-22]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEAD = """#file = #llvm.di_file<"big.c" in ".">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = true,
                              emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#type = #llvm.di_subroutine_type<types = #int, #int>
"""
FUNCTION = """#f{n} = #llvm.di_subprogram<id = distinct[{n}]<>, compileUnit = #unit, scope = #file, name = "f{n}",
    file = #file, line = {n}, subprogramFlags = Definition, type = #type>
#x{n} = #llvm.di_local_variable<scope = #f{n}, name = "x", file = #file, line = {n}, arg = 1, type = #int>
llvm.func @f{n}(%x: i32) -> i32 {{
  llvm.intr.dbg.value #x{n} = %x : i32 loc(fused<#f{n}>["big.c":{n}:9])
  %y = llvm.mul %x, %x : i32 loc("big.c":{n}:20)
  llvm.return %y : i32 loc("big.c":{n}:13)
}} loc(fused<#f{n}>["big.c":{n}:1])
"""
FUNCTIONS_IN_A_MEGABYTE = 5400


def best_of_three(command):
    """Wall and processor seconds."""
    runs = []
    for _ in range(3):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((time.perf_counter() - start, sum(after[:2]) - sum(before[:2])))
    return min(runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=10)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--keep", type=Path, help="where to leave the file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.keep or Path(folder, "big.mlirbc")
        count = arguments.megabytes * FUNCTIONS_IN_A_MEGABYTE
        text = HEAD + "".join(FUNCTION.format(n=number + 1) for number in range(count))
        subprocess.run([arguments.mlir_opt, "--emit-bytecode", "-o", path], input=text.encode(), check=True)
        print(f"{path.stat().st_size / 1e6:.1f} MB, {count} functions")
        # It always writes its result, and bytecode is the cheapest form.
        theirs = best_of_three([arguments.mlir_opt, path, "--emit-bytecode", "-o", "/dev/null"])
        ours = best_of_three([sys.executable, "-m", "kernel_lsp", "check", "--no-cache", path])
    for name, (wall, processor) in (("mlir-opt", theirs), ("kernel-lsp", ours)):
        print(f"{name}: {wall:.2f} s, {processor:.2f} s of processor time")
    print(f"ratio: {ours[0] / theirs[0]:.2f}")


if __name__ == "__main__":
    main()
