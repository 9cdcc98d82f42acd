"""Checks a checkout with no settings and no SDK, and counts the kernels and annotations that were reached.

Usage: python conformance/projects.py CHECKOUT [PATTERN]
Without a pattern (a regular expression for paths), all files are checked. Each finding is printed, to be read.
"""

import os
import re
import sys
import time
from collections import Counter

from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.engine.worker import Worker
from kernel_lsp.frontends.c.lexer import KERNEL, code_of, uncommented
from kernel_lsp.model.report import Report
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project
from kernel_lsp.project.snapshot import Snapshot

ANNOTATION = re.compile(rb'annotate\s*\(\s*"jit"')
GPU_KERNEL = re.compile(rb"\b__global__\b[^;{}]{0,4000}\{")
SLOW_SECONDS = 10


def tally(snapshot: Snapshot, report: Report) -> Counter[str]:
    results = {key: value for table in report.tables for key, value in table.inspect().items()}
    for key, rows in results.get("switched_off", {}).items():
        results[key] = [*results[key], *rows]
    counts = Counter(f"{finding.severity} {finding.code}" for finding in report.findings)
    if snapshot.language.is_opencl:
        names = set(KERNEL.findall(code_of(unwrapped(snapshot.data) or snapshot.data)))
        kind, written = "kernels", len(names)
        reached = {row["name"]: row["certainty"] for row in results.get("kernels", ()) if row["name"].encode() in names}
    else:
        kind, written = "annotations", len(ANNOTATION.findall(uncommented(snapshot.data)))
        reached = {row["line"]: row["certainty"] for row in results.get("specializations", ()) if "header" not in row}
        counts["kernels in strings, in the text"] = len(KERNEL.findall(uncommented(snapshot.data)))
        counts.update(f"kernels in strings, {row['certainty']}" for row in results.get("kernels", ()))
        # Only a file with a barrier or an annotation has anything to check, and others count as checked.
        is_exact = {*reached.values()} <= {"exact"} and not counts["info not-checked"]
        gpu_kernels = len(GPU_KERNEL.findall(code_of(snapshot.data)))
        counts[f"CUDA and HIP kernels, {'fully checked' if is_exact else 'others'}"] = gpu_kernels
    counts.update(f"{kind}, {certainty}" for certainty in reached.values())
    if len(reached) < written:
        print(f"{snapshot.path}: {len(reached)} of {written} {kind}")
    return counts + Counter({"files": 1, f"{kind} in the text": written})


def main(checkout: str, pattern: str = "") -> None:
    project = Project(folders=[checkout], overrides={"compile.sdk": "none"})
    totals: Counter[str] = Counter()
    with Worker(log=True) as worker:
        for path in filter(re.compile(pattern).search, files_under(os.path.abspath(checkout), project)):
            snapshot = project.snapshot(path)
            start = time.perf_counter()
            *_, report = worker.reports(snapshot, interactive=False)
            if (seconds := time.perf_counter() - start) > SLOW_SECONDS:
                print(f"{os.path.relpath(path, checkout)}: took {seconds:.0f} s")
            for each in report.findings:
                place = f"{os.path.relpath(each.span.path, checkout)}:{each.span.line}"
                print(f"{place}: {each.severity} {each.code}: {each.message}", flush=True)
            totals += tally(snapshot, report)
    for name, count in sorted(totals.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
