"""Compares `kernel-lsp link` with `llvm-link --only-needed` and `opt`: the functions defined, and the time taken.

    python benchmarks/libclc_link.py /usr/lib/llvm-22/bin /usr/lib/clc/amdgcn-amd-amdhsa.bc ...

Times are medians of alternating runs with a warm index. `link` is timed as `--timings` does, from opening the index
to the finished bitcode, in a process that has loaded LLVM; the whole command, with Python's start, is shown too.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kernel_lsp.actions.link import Options, link
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.frontends.llvm_ir import library as libraries
from kernel_lsp.project.loader import Project

KERNELS = {
    "one call": "f[0].x = cos(f[0].y);",
    "maths": "float4 v = f[get_global_id(0)]; f[0] = pow(sin(v), exp(v)) + atan2(v, tan(v)) + erf(v) + cbrt(v);",
    "doubles": "d[0] = exp(d[1]) + sin(d[2]) + asinh(d[3]) + hypot(d[4], d[5]) + tgamma(d[6]);",
    "integers": "i[0] = clamp(i[1], 0, 9) + mul_hi(i[2], i[3]) + popcount(i[4]) + convert_int_sat_rte(f[0].x);",
    "memory": "atomic_add(i, 1); barrier(CLK_GLOBAL_MEM_FENCE); vstore4(vload4(1, i), 0, i); *f = fract(*f, f + 2);",
}
RUNS = 9
TARGET_RATIO = 1 / 3


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def defined(tools, path):
    return set(re.findall(r"^define [^@]*@([^(]+)\(", run(tools / "llvm-dis", path, "-o", "-"), re.MULTILINE))


def compile_kernel(body, triple, folder):
    source, module = folder / "kernel.cl", folder / "kernel.ll"
    source.write_text(f"kernel void k(global float4 *f, global double *d, global int *i) {{ {body} }}\n")
    snapshot = Project(flags=[f"--target={triple}", "-cl-std=CL1.2"]).snapshot(str(source))
    module.write_bytes(Unit(snapshot, WorkerState()).as_written().ir)
    return module


def compare(tools, library, module):
    ours, linked, theirs = (module.with_name(name) for name in ("ours.bc", "linked.bc", "theirs.bc"))
    snapshot = Project(overrides={"builtins.libraries": [library]}).snapshot(str(module))

    def pipeline():
        run(tools / "llvm-link", "--only-needed", "--internalize", module, library, "-o", linked)
        run(tools / "opt", "-passes=globaldce", linked, "-o", theirs)

    def in_process():
        # The index is warm, but nothing that was read from it is remembered.
        libraries.forget_libraries()
        link(snapshot, Options())

    def command():
        run(sys.executable, "-m", "kernel_lsp", "link", module, "--library", library, "-o", ours)

    command()
    times = [[seconds(action) for action in (in_process, pipeline, command)] for _ in range(RUNS)]
    run(tools / "opt", "-passes=verify", "-disable-output", ours)
    return defined(tools, ours), defined(tools, theirs), *map(statistics.median, zip(*times, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", type=Path, help="the folder of llvm-link, opt and llvm-dis")
    parser.add_argument("libraries", nargs="+", metavar="LIBRARY")
    arguments = parser.parse_args()
    failed = False
    for library in arguments.libraries:
        print(library)
        for name, body in KERNELS.items():
            with tempfile.TemporaryDirectory() as folder:
                module = compile_kernel(body, libraries.open_library(library).triple, Path(folder))
                try:
                    ours, theirs, own, other, whole = compare(arguments.tools, library, module)
                except subprocess.CalledProcessError as error:
                    sys.exit(f"{name}: {error.stderr}")
            verdict = "the same" if ours == theirs else f"DIFFERENT: {sorted(ours ^ theirs)}"
            print(
                f"  {name:<10}{len(ours):3} functions, {verdict}; {own * 1000:.1f} ms against {other * 1000:.0f} ms "
                f"({own / other:.2f}); the whole command {whole * 1000:.0f} ms"
            )
            failed |= ours != theirs or own / other > TARGET_RATIO
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
