"""What the memory check costs, on GPUVerify's benchmarks with their true sizes.

python benchmarks/memory.py CHECKOUT

CHECKOUT is as for conformance/gpuverify.py. All times are CPU times, of this process and of clang. A kernel's time is
all that the area does for it: inlining, parsing, runs, hovers, and the compile that tries a fix.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "conformance"))

from gpuverify import ANNOTATIONS, FOLDERS, HEADER, kernels_in, snapshot_of

from kernel_lsp.areas import memory
from kernel_lsp.areas.memory import analysis  # noqa: F401 (so that no kernel pays for the imports)
from kernel_lsp.areas.workitem.program import program_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.opening import configured


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def kernel_times(checkout):
    state = WorkerState()
    for path in kernels_in(checkout):
        unit = configured(Unit(snapshot_of(path), state))
        program_of(unit)
        start = cpu_seconds()
        if found := memory.AREA.analyze(unit):
            yield (cpu_seconds() - start) / len(found.kernels) * 1000


def cold_check(checkout, *options):
    """One command cannot give each kernel its size, so all are by trial, which costs more."""
    seconds = 0
    for suffix, flags in ((".cl", ANNOTATIONS), (".cu", [*ANNOTATIONS, "-include", HEADER])):
        paths = [str(path) for path in kernels_in(checkout) if path.suffix == suffix]
        settings = ["--config", 'compile.sdk="none"', "--config", f"compile.flags={json.dumps(flags)}", *options]
        command = [sys.executable, "-m", "kernel_lsp", "check", "--no-cache", *settings, *paths]
        check = subprocess.Popen(command, cwd=checkout, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(check.pid, 0)
        seconds += usage.ru_utime + usage.ru_stime
    return seconds


def main(checkout):
    checkout = os.path.abspath(checkout)
    times = list(kernel_times(checkout))
    median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{len(times)} kernels: median {median:.0f} ms, 95th percentile {high:.0f} ms, most {max(times):.0f} ms")
    # Side by side, so that both meet the same load on the machine.
    with ThreadPoolExecutor(2) as pool:
        without, with_area = pool.map(lambda more: cold_check(checkout, *more), [("--config", 'ignore=["memory"]'), ()])
    print(
        f"check of {', '.join(FOLDERS)}: {with_area:.1f} s, {with_area / without:.2f} times the {without:.1f} s without"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
