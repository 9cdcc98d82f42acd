"""A preview of a 100-line kernel, against `clang -O3 -S` on its file; and what the advice adds to a check.

python benchmarks/preview.py [--runs 7]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from kernel_lsp.actions.preview.job import preview
from kernel_lsp.actions.preview.result import Preview, Request
from kernel_lsp.areas.gain.analysis import analyze
from kernel_lsp.areas.jit.analysis import analyze as analyze_annotations
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.project.loader import Project
from kernel_lsp.project.toolchain import clang_command

VALUES = (("taps", "4"), ("width", "1024"), ("clamp", "true"))
HEADERS = "#include <cmath>\n#include <iostream>\n#include <vector>\n"
STAGE = """\
  {{
    float sum = 0;
    for (int k = 0; k < taps; ++k)
      sum += in[(x + k * {n}) % width] * weights[k + {n}];
    if (clamp && sum > {n})
      sum = {n};
    out[x + {n} * width] = sum / taps;
  }}
"""


def program(is_gpu, headers):
    """The kernel has 100 lines."""
    qualifier, index, launch = ("__global__ ", "threadIdx.x", "<<<1, 64>>>") if is_gpu else ("", "int(*in)", "")
    return (
        f'{headers}{qualifier}__attribute__((annotate("jit", 1, 2, 3)))\n'
        "void stages(int taps, int width, bool clamp, const float *in, const float *weights, float *out) {\n"
        f"  int x = {index};\n"
        + "".join(STAGE.format(n=n) for n in range(1, 13))
        + f"}}\nvoid run(int n, float *x) {{ for (int i = 0; i < n; ++i) stages{launch}(4, n, true, x, x, x); }}\n"
    )


def seconds(work):
    """Of processor time, with that of all child processes: compiling two sides at once earns nothing."""
    start = processor_time()
    work()
    return processor_time() - start


def processor_time():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def in_a_worker(snapshot):
    result = preview(snapshot, Request("stages", VALUES, "ir"))
    assert isinstance(result, Preview) and result.changes


def measure(path, runs):
    snapshot = Project(overrides={"compile.sdk": "none"}).snapshot(str(path))
    unit = Unit(snapshot, WorkerState())
    # One compile for each side, as clang's driver would run them.
    compiles = [[*clang_command(), *unit.invocation(side).driver, "-w", "-O3", "-S", path] for side in unit.sides]
    command = [sys.executable, "-m", "kernel_lsp", "preview", path, "--function", "stages"]
    command += ["--config", "compile.sdk=none", "--set", *map("=".join, VALUES)]
    run = partial(subprocess.run, check=True, capture_output=True)
    works = (
        lambda: [run([*each, "-o", path.with_suffix(".s")]) for each in compiles],
        partial(in_a_worker, snapshot),
        partial(run, command),
    )
    # In turns, so that a busy machine slows all three alike. The first round warms up.
    rounds = [[seconds(work) for work in works] for _ in range(runs + 1)][1:]
    clang, warm, cold = map(median, zip(*rounds, strict=True))
    analyze_annotations(unit)
    keystroke, idle = (seconds(partial(analyze, unit, with_advice=wanted)) for wanted in (False, True))
    print(
        f"{path.name:<16}{clang * 1000:>8.0f}{warm * 1000:>9.0f} ({warm / clang:.1f}x){cold * 1000:>9.0f} "
        f"({cold / clang:.1f}x){keystroke * 1000:>11.1f}{idle * 1000:>8.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    print(f"{'milliseconds':<16}{'clang':>8}{'preview':>16}{'command':>16}{'keystroke':>11}{'idle':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("bare.cpp", "headers.cpp", "kernel.cu", "kernel.hip"):
            path = Path(folder, name)
            path.write_text(program(path.suffix != ".cpp", HEADERS if path.stem == "headers" else ""))
            measure(path, runs)


if __name__ == "__main__":
    main()
