"""Compares races with Oclgrind's, on seeded random kernels.

    python conformance/opencl/oclgrind_races.py /usr/lib/oclgrind/liboclgrind-rt.so

Each statement has a line of its own. Every race that kernel-lsp reports must be one that Oclgrind reports between the
same two lines. kernel-lsp tells one race for each missing barrier, so what it misses is counted in kernels.
"""

import argparse
import random
import re
import sys
import tempfile
from pathlib import Path

from harness import inspect, output_of_launches
from kernels import PARAMETERS

SIZE = 16
ARGUMENTS = [(n, m) for n in (2, 16, 19) for m in (0, 1, 3)]
LEAST_FOUND = 0.9
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
OWN = ("lid", "lid", "15 - lid", "(lid + 1) % 16", "lid ^ 1", "lid * 2", "lid + 16", "(lid + {r}) & 15", "lid * 5 & 15")
SHARED = ("0", "lid / 2", "{r} & 15", "lid & 3", "stop[lid] & 3")
CONDITIONS = (
    "lid < 8",
    "lid == 0",
    "lid & 1",
    "lid >= 4",
    "lid < n",
    "n > 2",
    "m == 1",
    "stop[lid] > 2",
    "stop[0] > 1",
)


def random_body(generator):
    def index(loops, *, may_be_shared):
        return generator.choice(OWN + SHARED * may_be_shared).format(r=f"r{loops}")

    def access(loops):
        array, kind = generator.choice(("a", "a", "tile")), generator.random()
        if kind < 0.45:
            return f"v += {array}[{index(loops, may_be_shared=True)}];"
        cell = f"{array}[{index(loops, may_be_shared=generator.random() < 0.1)}]"
        if kind < 0.9:
            return f"{cell} {generator.choice(('=', '=', '+='))} v = v * 3 + lid + 1;"
        return f"atomic_add(&{array}[{index(loops, may_be_shared=True)}], lid + 1);"

    def statements(loops):
        for _ in range(generator.randint(2, 3)):
            kind = generator.random()
            if kind < 0.2 and loops < 2:
                counter = f"r{loops + 1}"
                yield f"for (int {counter} = 0; {counter} < {generator.choice('23n')}; {counter}++) {{"
                yield from statements(loops + 1)
                yield "}"
            else:
                yield f"if ({generator.choice(CONDITIONS)}) {access(loops)}" if kind < 0.5 else access(loops)
            if (kind := generator.random()) < 0.7:
                yield BARRIER if kind > 0.04 else "barrier(CLK_GLOBAL_MEM_FENCE);"

    start = ["local int a[32]; int lid = get_local_id(0), r0 = 1, v = lid * 1000 + stop[lid];"]
    start += ["a[lid] = a[lid + 16] = tile[lid] = tile[lid + 16] = -1;", BARRIER]
    return [*start, *statements(0), "data[get_global_id(0)] = v;"]


def races_of_oclgrind(output):
    """As pairs of lines."""
    reports = re.split(r"data race at ", output or "")[1:]
    return {frozenset(map(int, re.findall(r"At line (\d+)", each)[:2])) for each in reports if each.startswith("local")}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", help="Oclgrind's runtime library")
    parser.add_argument("--random", type=int, default=200, metavar="N", help="random kernels (default: 200)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    generator, lines, extents = random.Random(arguments.seed), [], {}
    for number in range(arguments.random):
        head = f"__attribute__((reqd_work_group_size({SIZE}, 1, 1))) kernel void random{number}({PARAMETERS}) {{"
        text = [head, *random_body(generator), "}"]
        extents[f"random{number}"] = range(len(lines) + 1, len(lines) + len(text) + 1)
        lines += text
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cl")
        source.write_text("\n".join(lines) + "\n")
        findings = [each for each in inspect(source)["findings"] if each["code"].startswith("memory-")]
        launches = [[name, [SIZE, 1, 1], n, m] for name in extents for n, m in ARGUMENTS]
        variables = {"OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable", "OCLGRIND_NUM_THREADS": "1"}
        variables |= {"OCLGRIND_MAX_ERRORS": str(10**9), "OCLGRIND_DATA_RACES": "1", "OCLGRIND_QUICK": "1"}
        outputs = output_of_launches(arguments.library, source, launches, environment=variables)
    theirs = set().union(*map(races_of_oclgrind, outputs))
    ours = [frozenset([each["line"], (each.get("related") or [each])[0]["line"]]) for each in findings]
    unconfirmed = [finding for finding, pair in zip(findings, ours, strict=True) if pair not in theirs]
    racy = [name for name, extent in extents.items() if any(min(pair) in extent for pair in theirs)]
    missed = [name for name in racy if not any(min(pair) in extents[name] for pair in ours)]
    for name, extent in extents.items():
        wrong = [f"line {each['line']}: {each['message']}" for each in unconfirmed if each["line"] in extent]
        if wrong or name in missed:
            print(
                f"only kernel-lsp: {wrong}" if wrong else "only Oclgrind:",
                *(sorted(p) for p in theirs if min(p) in extent),
            )
            print("".join(f"{at:6} {lines[at - 1]}\n" for at in extent[4:-2]))
    print(f"{len(ours) - len(unconfirmed)} of our {len(ours)} findings are races that Oclgrind reports")
    print(
        f"of {len(extents)} kernels Oclgrind finds races in {len(racy)}, and we in {len(racy) - len(missed)} of those"
    )
    return int(bool(unconfirmed) or len(missed) > (1 - LEAST_FOUND) * len(racy))


if __name__ == "__main__":
    sys.exit(main())
