"""Deletes barriers from GPUVerify's benchmarks, and counts the races that are found.

Usage: python conformance/gpuverify.py CHECKOUT [PATTERN]
CHECKOUT is mc-imperial/GPUVerifyBenchmarks. Only the folders below are used. Each kernel runs with the size on its
second line, and again with none. A deletion counts as found if it brings a race that the kernel did not have.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from kernel_lsp.compilation.instances import device_code
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.opening import configured
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.project.loader import Project

FOLDERS = ("CUDA50", "shoc", "rodinia_2.4")
ANNOTATIONS = [
    *(f"-D{name}(x)=__builtin_assume(x)" for name in ("__requires", "__assume")),
    *(f"-D{name}(...)=((void)0)" for name in ("__invariant", "__global_invariant", "__ensures")),
    *("-D__implies(...)=1", "-D__add_noovfl(...)=1", "-D__other_int(x)=((x)+1)"),
]
HEADER = str(Path(__file__).resolve().with_name("gpuverify.h"))
BARRIER = re.compile(rb"\b(?:__syncthreads|barrier)\s*\([^()]*\)(?=\s*;)")
RACES = ("memory-race", "memory-warp-lockstep")


def kernels_in(checkout, pattern=""):
    paths = (path for folder in FOLDERS for path in sorted(Path(checkout, folder).resolve().rglob("*.c[lu]")))
    return [path for path in paths if re.search(pattern, str(path))]


def snapshot_of(path, *, with_size=True, **settings):
    options = "".join(path.read_text(errors="replace").splitlines()[1:2])
    size = re.search(r"--(?:blockDim|local_size)=\[?([\d,]+)", options)
    flags = [*ANNOTATIONS, *re.findall(r"-D\S+", options)]
    if path.suffix == ".cu":
        flags += ["-include", HEADER]
    overrides = {"compile.sdk": "none", "compile.flags": flags, **settings}
    if size and with_size:
        overrides["launch.local-size"] = [int(each) for each in size[1].split(",")]
    return Project(folders=[str(path.parent)], overrides=overrides).snapshot(str(path))


def without(data, barriers):
    for found in barriers:
        data = data[: found.start()] + b"(void)0".ljust(len(found[0])) + data[found.end() :]
    return data


def compiled_barriers(snapshot, state):
    """Those in the kernel's own file that no `#if` or constant condition leaves out."""
    written = list(BARRIER.finditer(code_of(snapshot.data)))
    module = device_code(configured(Unit(snapshot, state))).module if written else None
    calls = module.calls_to(name for name in module.functions if "barrier" in name) if module else ()
    places = {place[:2] for _, call in calls if (place := module.location(call.metadata))}
    return [each for each in written if (snapshot.path, line_of(snapshot, each)) in places]


def line_of(snapshot, barrier):
    return snapshot.data.count(b"\n", 0, barrier.start()) + 1


def report_on(snapshot, state):
    *_, report = analyze(snapshot, state)
    return report


def races_in(report):
    return {(each.code, each.span.line, each.related[:1]) for each in report.findings if each.code in RACES}


def measure(path, with_size, state):
    snapshot, counts = snapshot_of(path, with_size=with_size), Counter()
    name, report = f"{path} ({'true' if with_size else 'no'} size)", report_on(snapshot, state)
    if not any(each.memory for each in report.coverage):
        print(f"not run: {name}: {[each.reason for each in report.coverage]}")
        return Counter(["kernels that do not compile"])
    alarms = [each for each in report.findings if each.code.startswith("memory-") and each.severity != "info"]
    for each in alarms:
        print(f"alarm: {name}:{each.span.line}: {each.code}: {each.message}")
    counts.update({f"kernels with {each.code}" for each in alarms} | {"kernels"})
    barriers = compiled_barriers(snapshot, state)
    trials = [("single deletions", [each]) for each in barriers] + [("complete deletions", barriers)] * bool(barriers)
    for kind, deleted in trials:
        is_found = races_in(report_on(replace(snapshot, data=without(snapshot.data, deleted)), state)) - races_in(
            report
        )
        counts.update([kind, *[f"{kind} found"] * bool(is_found)])
        if not is_found:
            lines = [line_of(snapshot, each) for each in deleted]
            print(f"missed {kind[:-1]}: {name}: {lines}")
    return counts


def main(checkout, pattern=""):
    state, totals = WorkerState(), {True: Counter(), False: Counter()}
    for path in kernels_in(checkout, pattern):
        for with_size, counts in totals.items():
            counts += measure(path, with_size, state)
    for with_size, counts in totals.items():
        print(f"With {'the true' if with_size else 'no'} sizes:")
        print("".join(f"  {count:4} {what}\n" for what, count in sorted(counts.items())), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
