"""Times `kernel-lsp check` on large `.ll` files against LLVM's verifier: python benchmarks/decorations.py OPT."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.project.loader import Project

STEPS = 16
NODES = "!0 = !{!1, !2}\n!1 = !{i32 6442, i32 0, i32 2}\n!2 = !{i32 6442, i32 1, i32 1}\n"


def kernel(number, is_hinted):
    lines = [f"define spir_kernel void @k{number}(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %i0, float %a0) {{"]
    hint = ", !spirv.Decorations !0" * is_hinted
    for n in range(STEPS):
        lines += [
            f"%i{n + 1} = add nsw i64 %i{n}, {n + 1}",
            f"%p{n} = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i{n + 1}{hint}",
            f"%v{n} = load float, ptr addrspace(1) %p{n}, align 4",
            f"%m{n} = fmul float %v{n}, %a0",
            f"%a{n + 1} = fadd float %m{n}, %a{n}",
            f"%q{n} = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i{n + 1}",
            f"store float %a{n + 1}, ptr addrspace(1) %q{n}, align 4",
        ]
    return "\n  ".join(lines) + "\n  ret void\n}\n\n"


def write_module(path, megabytes, every):
    """One kernel in `every` has a hint on each of its loads. Returns the number of hints."""
    size = count = 0
    with path.open("w") as file:
        file.write('target triple = "spir64-unknown-unknown"\n\n')
        while size < megabytes * 10**6:
            size += file.write(kernel(count, count % every == 0))
            count += 1
        file.write(NODES)
    return -(-count // every) * STEPS


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def analyze_here(path):
    """What a worker does: the command line's own memory does not include its worker's."""
    (report,) = analyze(Project(folders=[os.path.dirname(path)]).snapshot(path), WorkerState())
    accesses = sum(len(table.inspect().get("accesses", ())) for table in report.tables)
    print(accesses, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opt", help="LLVM's `opt`, of release 22")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| MB | Hinted loads | `opt` | `check` | Ratio | Peak MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.ll"
        # An installed package has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        for every, megabytes in [(every, megabytes) for every in (20, 1) for megabytes in (1, 5, 10)]:
            hints = write_module(path, megabytes, every)
            commands = (
                [arguments.opt, "-passes=verify", path, "-o", os.devnull],
                [sys.executable, "-m", "kernel_lsp", "check", "--no-cache", path],
            )
            opt, ours = map(min, zip(*([*map(seconds, commands)] for _ in range(arguments.runs)), strict=True))
            found, peak = subprocess.check_output([sys.executable, __file__, "--analyze", path], text=True).split()
            assert int(found) == hints
            print(f"| {megabytes} | {hints} | {opt:.2f} s | {ours:.2f} s | {ours / opt:.1f} | {peak} |", flush=True)


if __name__ == "__main__":
    analyze_here(sys.argv[2]) if sys.argv[1:2] == ["--analyze"] else main()
