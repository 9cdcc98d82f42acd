"""The advice on the kernels of Olympus-HPC/proteus-benchmarks, against the parameters that their authors specialize.

python conformance/preview_advice.py CHECKOUT --thrust /usr/include
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

# For each program, the file that holds or includes its annotated kernels.
SOURCES = {
    "adam": "main.cu",
    "feynman-kac": "main.cu",
    "LULESH": "lulesh.cu",
    "rsbench": "simulation.c*",
    "sw4ck": "curvilinear4sg.cu",
    "wsm5": "main.cu",
}
FLAGS = ("-DENABLE_PROTEUS", "-DMKX=4", "-DNDEBUG")
# LULESH keeps its data in Thrust's vectors. Its kernels do not use them, so the back end that needs no SDK will do.
THRUST_FLAGS = ("-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP", "-idirafter")


def inspect(path, language, thrust):
    command = [sys.executable, "-m", "kernel_lsp", "inspect", path, "--output-format", "json"]
    command += ["--config", "preview.advice=true", "--config", "compile.sdk=none"]
    command += ["--", "-x", language, f"-I{path.parent}", *FLAGS, *THRUST_FLAGS, thrust]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return json.loads(done.stdout) if done.stdout else sys.exit(done.stderr)


def compare(root, language, thrust):
    tally = Counter()
    for program, pattern in SOURCES.items():
        (path,) = (root / language / program).glob(pattern)
        result = inspect(path, language, thrust)
        for finding in result["findings"]:
            if finding["severity"] != "info" or finding["code"] == "not-checked":
                print(f"{language} {program}:{finding['line']}: {finding['code']}: {finding['message']}")
        if not result.get("advice"):
            print(f"{language} {program}: NO ADVICE")
        for kernel in result.get("advice", ()):
            tally["kernels"] += 1
            for each in kernel["parameters"]:
                tally[each["specialized"], each["verdict"]] += 1
                if each["specialized"] != (each["verdict"] in ("gains", "little")):
                    choice = "specialized" if each["specialized"] else "left free"
                    controls = ", ".join(each["controls"]) or "nothing"
                    print(f"{language} {program} {kernel['name']}: `{each['name']}` is {choice}, controls {controls}")
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--thrust", type=Path, default="/usr/include", help="the folder that holds thrust/")
    arguments = parser.parse_args()
    root = arguments.checkout.resolve() / "benchmarks/hecbench"
    for language in ("cuda", "hip"):
        tally = compare(root, language, arguments.thrust.resolve())
        print(f"\n{language}: {tally.pop('kernels', 0)} kernels, {tally.total()} scalar parameters")
        for verdict in ("gains", "little", "nothing", "unknown"):
            print(f"  {verdict:<8} specialized {tally[True, verdict]:>3}   left free {tally[False, verdict]:>3}")
        agreed = tally[True, "gains"] + tally[True, "little"] + tally[False, "nothing"]
        print(f"  agreement: {agreed} of {tally.total()}\n")


if __name__ == "__main__":
    main()
