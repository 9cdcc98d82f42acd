"""Compares barrier verdicts with Oclgrind's.

    python conformance/opencl/oclgrind_barriers.py /usr/lib/oclgrind/liboclgrind-rt.so

Oclgrind sees only the launches that it runs. The written kernels are made so that these launches split every faulty
one, and must agree both ways. Of the random ones, each that Oclgrind catches must have a finding.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import inspect, output_of_launches
from kernels import BARRIERS, random_kernels, source_of

DIVERGENCE = "Work-group divergence detected"
ARGUMENTS = [(n, m) for n in (1, 2, 3, 5, 11) for m in (0, 1, 2, 3)]


def verdicts(library, kernels):
    """For each kernel: whether kernel-lsp has a finding, and whether Oclgrind saw a group diverge."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cl")
        source.write_text(source_of(kernels))
        report = inspect(source)
        launches = [[name, [8, 1, 1], n, m] for name in kernels for n, m in ARGUMENTS]
        # Unoptimized, or the compiler would merge two barriers into one.
        variables = {"OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable", "OCLGRIND_NUM_THREADS": "1"}
        variables["OCLGRIND_MAX_ERRORS"] = str(10**9)
        outputs = output_of_launches(library, source, launches, environment=variables)
    caught = {launch[0] for launch, output in zip(launches, outputs, strict=True) if DIVERGENCE in (output or "")}
    findings = [finding for finding in report["findings"] if finding["code"].startswith("workitem-barrier")]
    lines = {place["line"] for finding in findings for place in (finding, *finding.get("related", ()))}
    return [(kernel["name"], kernel["line"] in lines, kernel["name"] in caught) for kernel in report["kernels"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", help="Oclgrind's runtime library")
    parser.add_argument("--random", type=int, default=100, metavar="N", help="random kernels (default: 100)")
    arguments = parser.parse_args()
    failed = False
    for title, kernels in (
        ("written", BARRIERS),
        ("random", random_kernels(arguments.random, with_varying_conditions=True)),
    ):
        results = verdicts(arguments.library, kernels)
        for name, ours, real in results:
            if ours != real:
                print(f"only {'kernel-lsp' if ours else 'Oclgrind'}: {name}: {kernels[name]}")
                failed |= real or kernels is BARRIERS
        both, neither = (sum(ours == real == verdict for _, ours, real in results) for verdict in (True, False))
        print(f"{title}: {both + neither} of {len(results)} agree ({both} faulty, {neither} sound)")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
