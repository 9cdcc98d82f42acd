"""`check` on large MLIR bytecode files, against `mlir-opt` reading and verifying them.

python benchmarks/mlir_bytecode.py [--megabytes 10] [--release 22] [FILE...]

Without files, it makes three of its own.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 15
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
C_HEAD = "static inline float clamp(float x, float top) { return x < 0 ? 0 : x > top ? top : x; }\n"
C_FUNCTION = """struct grid{n} {{ int rows, columns; float *cells; struct grid{n} *next; }};
float smooth{n}(struct grid{n} *grid, float top) {{
  float sum = 0;
  for (int row = 1; row < grid->rows; row++)
    for (int column = 1; column < grid->columns; column++) {{
      float *cell = grid->cells + row * grid->columns + column;
      *cell = clamp(cell[-1] + cell[-grid->columns] * {n}, top);
      sum += *cell;
    }}
  return sum;
}}
"""
CPP_HEAD = """#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <string>
#include <vector>
template <int N> struct Key { int rank; std::string name; };
template <int N> bool operator<(const Key<N> &one, const Key<N> &other) { return one.rank < other.rank; }
template <int N> int arrange(int count) {
  std::vector<Key<N>> keys(count);
  std::map<Key<N>, std::vector<Key<N>>> groups;
  std::deque<Key<N>> queue;
  for (auto &key : keys) groups[key].push_back(key), queue.push_front(key);
  std::stable_sort(keys.begin(), keys.end());
  std::sort(queue.begin(), queue.end());
  std::list<Key<N>> list(keys.begin(), keys.end());
  list.sort();
  return groups.size() + list.size();
}
"""


def output(command, given):
    return subprocess.run(command, input=given, check=True, capture_output=True).stdout


def small_functions(megabytes, _release):
    return (HEAD + "".join(FUNCTION.format(n=number + 1) for number in range(megabytes * 5400))).encode()


def compiled_c(megabytes, release):
    """Loops, inlined calls and recursive types, with a scope on every operation."""
    source = C_HEAD + "".join(C_FUNCTION.format(n=number + 2) for number in range(megabytes * 215))
    return imported(source, "c", release)


def compiled_cpp(megabytes, release):
    """The standard library's templates. MLIR 22 cannot export their static members, so this one has findings."""
    uses = "".join(f"template int arrange<{number}>(int);\n" for number in range(megabytes * 11 // 5))
    return imported(CPP_HEAD + uses, "c++", release)


def imported(source, language, release):
    ir = output([f"clang-{release}", f"-x{language}", "-g", "-O1", "-emit-llvm", "-c", "-o-", "-"], source.encode())
    return output([f"mlir-translate-{release}", "--import-llvm", "--mlir-print-debuginfo"], ir)


def timed(command, **options):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return time.perf_counter() - start, done


def one_round(path, mlir_opt):
    # mlir-opt always writes its result. Bytecode is the cheapest form, and its own clock tells how long that took.
    theirs, done = timed([mlir_opt, path, "--emit-bytecode", "-o", os.devnull, "--mlir-timing"], check=True)
    phases = {name: float(seconds) for seconds, name in re.findall(r"([\d.]+) \( *[\d.]+%\) +(\w+)\n", done.stderr)}
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "kernel_lsp", "check", "--output-format", "json", path]
        ours, done = timed(command, env=os.environ | {"XDG_CACHE_HOME": cache})
    codes = [finding["code"] for finding in json.loads(done.stdout)]
    if {"not-checked", "syntax-error"}.intersection(codes):
        sys.exit(f"{path} was not checked: {done.stdout}")
    return ours, theirs, theirs - phases["Output"], phases["Parser"], len(codes)


def compare(path, mlir_opt):
    rounds = [one_round(path, mlir_opt) for _ in range(ROUNDS)]
    ours, whole, unwritten, parser, findings = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{path.name}: {path.stat().st_size / 1e6:.1f} MB, {findings} findings; check with an empty cache {ours:.2f} s"
    )
    for name, theirs in (("less its writing", unwritten), ("with its writing", whole), ("its parser alone", parser)):
        print(f"  mlir-opt, {name}: {theirs:.2f} s, ratio {ours / theirs:.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=int, default=10)
    parser.add_argument("--release", default="22", help="of clang, mlir-translate and mlir-opt")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files for the next run")
    arguments = parser.parse_args()
    mlir_opt = f"mlir-opt-{arguments.release}"
    for path in arguments.files:
        compare(path, mlir_opt)
    with tempfile.TemporaryDirectory() as folder:
        for shape in () if arguments.files else (small_functions, compiled_c, compiled_cpp):
            path = Path(arguments.keep or folder, f"{shape.__name__}-{arguments.megabytes}.mlirbc")
            if not path.exists():
                output([mlir_opt, "--emit-bytecode", "-o", path], shape(arguments.megabytes, arguments.release))
            compare(path, mlir_opt)


if __name__ == "__main__":
    main()
