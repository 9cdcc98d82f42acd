"""Plants faults in a checkout's kernels, in memory, and counts those that are found.

Usage: python conformance/planted.py CHECKOUT [PATTERN]
Each kind goes into a few files that a seed picks. A fault may fall in code that no build compiles, so read the misses.
"""

import os
import random
import re
import sys
from collections import Counter

from kernel_lsp.engine.worker import Worker
from kernel_lsp.frontends.c.lexer import uncommented
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project

FILES_FOR_A_KIND = 5
# What is replaced, with what, and the start of the code that must then appear.
FAULTS = {
    "wrong index": (rb'(annotate\s*\(\s*"jit",\s*)\d+', rb"\g<1>99", "jit-index"),
    "divergent barrier": (
        rb"(?m)^([ \t\"]*)(barrier\s*\([^;\n]*\);)",
        rb"\1if (get_local_id(0) == 0) \2",
        "workitem-barrier",
    ),
    # Threads that leave the kernel are not waited for, so the others must meet a barrier too.
    "divergent __syncthreads": (
        rb"(?m)^([ \t]*)(__syncthreads\(\);)",
        rb"\1if (threadIdx.x == 0) \2 \2",
        "workitem-barrier",
    ),
    "misspelt built-in": (rb"(?<![\w.>])get_(global|local)_id(?=\s*\()", rb"get_\1_idx", "builtin-unresolved"),
    "misspelt variable": (rb"(\bint\s+\w+)(\s*=\s*get_(?:global|local)_id\s*\()", rb"\1_\2", "syntax-error"),
}


def planted(data, pattern, replacement):
    found = re.search(pattern, uncommented(data))
    return found and data[: found.start()] + found.expand(replacement) + data[found.end() :]


def findings(worker, snapshot, code):
    *_, report = worker.reports(snapshot, interactive=False)
    return Counter(each.severity for each in report.findings if each.code.startswith(code))


def main(checkout, pattern=""):
    project = Project(folders=[checkout], overrides={"compile.sdk": "none"})
    paths = sorted(filter(re.compile(pattern).search, files_under(os.path.abspath(checkout), project)))
    random.Random(0).shuffle(paths)
    totals = Counter()
    with Worker(log=True) as worker:
        for kind, (wanted, replacement, code) in FAULTS.items():
            snapshots = [each for each in map(project.snapshot, paths) if planted(each.data, wanted, replacement)]
            for clean in snapshots[:FILES_FOR_A_KIND]:
                faulty = project.snapshot(clean.path, planted(clean.data, wanted, replacement))
                new = findings(worker, faulty, code) - findings(worker, clean, code)
                outcome = "missed" if not new else "found on a guess" if set(new) == {"info"} else "found"
                totals[outcome] += 1
                if not new:
                    print(f"{os.path.relpath(clean.path, checkout)}: missed a {kind}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(totals.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
