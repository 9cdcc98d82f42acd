"""Compares our errors with `mlir-translate --mlir-to-llvmir`, on files and on seeded mutants of them.

    python conformance/mlir_export.py [--mutants N] [--bytecode] [--suffix=-22] FILE...

A file with `// -----` lines is compared part by part. Prints each disagreement, and exits with 1 if there is one.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.frontends.mlir.enumerations import FLAGS, OPERATIONS, TAGS
from kernel_lsp.project.loader import Project

NUMBERS = ["0", "1", "2", "8", "32", "64"]
COMMON_TAGS = [name for name, number in TAGS.numbers.items() if number < 0x100]
COMMON_OPERATIONS = [
    name for name in OPERATIONS.numbers if not re.search(r"(lit|reg)([2-9]|\d\d)$|_[A-KM-Z]", name[5:])
]
EXTRA_FIELDS = ["line = 3", "arg = 1", "dwarfAddressSpace = 1", "rank = <>", "upperBound = 3 : i64", "isDefined = true"]


def expression(rng):
    steps = rng.choices([*COMMON_OPERATIONS, *["DW_OP_LLVM_fragment", "DW_OP_deref"] * 20], k=rng.randint(1, 2))
    counts = [2 if "fragment" in step else rng.choice([0, 0, 1, 1, 2]) for step in steps]
    listed = [f"({', '.join(rng.choices(NUMBERS, k=count))})" if count else "" for count in counts]
    return f" #llvm.di_expression<[{', '.join(map(str.__add__, steps, listed))}]> = "


def mutant(text, rng):
    def earlier_alias(found):
        is_location = found[0].startswith("#loc")
        names = re.findall(r"^(#\w+) = (loc)?", text[: found.start()].rpartition("\n")[0], re.MULTILINE)
        return rng.choice([name for name, location in names if bool(location) == is_location] or [found[0]])

    mutations = [
        *[(r"(?<=[ <(\[])#\w+\b(?![.<])", earlier_alias)] * 4,
        *[(r", \w+ = (#?\w+|\"[^\"]*\"|distinct\[\d+\]<>)(?=[,>])", lambda _: "")] * 2,
        (r"DW_TAG_\w+", lambda _: rng.choice(COMMON_TAGS)),
        (r"(?<=distinct\[)\d+", lambda _: rng.choice(NUMBERS)),
        (r"(?<=Bits = )\d+|(?<=arg = )\d+|(?<=count = )\d+", lambda _: rng.choice(NUMBERS)),
        (r"(?<=type<)(?=tag)|(?<=variable<)|(?<=subrange<)", lambda _: rng.choice(EXTRA_FIELDS) + ", "),
        (r"(?<=composite_type<)(?=tag)", lambda _: f"flags = {rng.choice(list(FLAGS.numbers))}, "),
        (r"(?<=dbg\.value )(#\w+) = ", lambda found: found[1] + expression(rng)),
        (r"(?<= )loc\(.*\)$", lambda found: rng.choice(["loc(unknown)", 'loc("name")', 'loc("a":1:1)'])),
    ]
    while True:
        pattern, change = rng.choice(mutations)
        if places := list(re.finditer(pattern, text, re.MULTILINE)):
            found = rng.choice(places)
            return text[: found.start()] + change(found) + text[found.end() :]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    return (result.stderr.strip() or "no message") if result.returncode else None


def our_errors(path):
    *_, report = analyze(Project().snapshot(str(path)), WorkerState())
    return [finding.message for finding in report.findings if finding.severity == "error"]


def cases(arguments):
    rng = random.Random(arguments.seed)
    for file in arguments.files:
        data = file.read_bytes()
        for number, part in enumerate(re.split(rb"^// -----$", data, flags=re.MULTILINE)):
            yield f"{file.stem}-{number}{file.suffix}", part
            for count in range(arguments.mutants if file.suffix == ".mlir" else 0):
                yield f"{file.stem}-{number}-mutant-{count}.mlir", mutant(part.decode(), rng).encode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bytecode", action="store_true", help="compare what mlir-opt writes for each text")
    parser.add_argument("--suffix", default="-22", help="of the tools' names")
    arguments = parser.parse_args()
    folder, counts = Path(tempfile.mkdtemp(prefix="mlir-export-")), Counter()
    for name, data in cases(arguments):
        path = folder / name
        path.write_bytes(data)
        if arguments.bytecode:
            text, path = path, path.with_suffix(".mlirbc")
            if run(f"mlir-opt{arguments.suffix}", "--emit-bytecode", text, "-o", path):
                continue
        theirs = run(f"mlir-translate{arguments.suffix}", "--mlir-to-llvmir", path)
        ours = our_errors(path)
        verdict = ("both accept", "missed", "false error", "both reject")[bool(theirs) + 2 * bool(ours)]
        counts[verdict] += 1
        if not verdict.startswith("both"):
            print(f"{verdict}: {path}: {(theirs or ours[0]).replace(str(path), '').splitlines()[0]:.200}")
    print(dict(counts))
    return int(bool(counts["missed"] or counts["false error"]))


if __name__ == "__main__":
    sys.exit(main())
