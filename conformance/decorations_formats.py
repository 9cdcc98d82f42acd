"""Checks that a module gives the same results as `.ll`, `.bc`, `.spvasm` and `.spv`, and that we disassemble it right.

python conformance/decorations_formats.py --llvm-as PATH --llvm-spirv PATH --spirv-tools BIN FILE.ll...
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from kernel_lsp.frontends.spirv.binary import read_binary
from kernel_lsp.frontends.spirv.disassembly import disassembly
from kernel_lsp.model.text import SourceText

EXTENSIONS = "cache_controls", "subgroups", "global_variable_host_access", "joint_matrix"


def results(path):
    words = ["inspect", path, "--output-format", "json", "--no-cache"]
    report = json.loads(subprocess.run([sys.executable, "-m", "kernel_lsp", *words], capture_output=True).stdout)
    return Counter(
        [(each["kind"], each["value"]) for each in report.get("accesses", ())]
        + [(each["global"], each["name"], each["mode"]) for each in report.get("host_access", ())]
        + [each["code"] for each in report["findings"] if each["code"] in ("syntax-error", "not-checked")]
    )


def judge(source, tools, folder):
    bitcode, binary, assembly, ours, again = (
        folder / name for name in ("a.bc", "a.spv", "a.spvasm", "b.spvasm", "b.spv")
    )
    extensions = ",".join(f"+SPV_INTEL_{name}" for name in EXTENSIONS)
    for command in (
        [tools.llvm_as, source, "-o", bitcode],
        [tools.llvm_spirv, f"--spirv-ext={extensions}", bitcode, "-o", binary],
        [tools.spirv_tools / "spirv-dis", binary, "-o", assembly],
    ):
        if subprocess.run(command, capture_output=True).returncode:
            return f"refused by {Path(command[0]).name}"
    ours.write_text(disassembly(read_binary(SourceText(str(binary), binary.read_bytes())))[0])
    done = subprocess.run([tools.spirv_tools / "spirv-as", "--preserve-numeric-ids", ours, "-o", again])
    if done.returncode or again.read_bytes()[20:] != binary.read_bytes()[20:]:
        return "DIFFERENT: our disassembly"
    text, *others = map(results, (source, bitcode, assembly, binary))
    if all(other == text for other in others):
        return "the same"
    print(f"  .ll {dict(text)}\n  .spv {dict(others[-1])}")
    if (
        text == others[0]
        and others[1] == others[2]
        and assembly.read_text().count("OpBitcast") > source.read_text().count("bitcast")
    ):
        return "the translator added a cast"
    return "DIFFERENT"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--llvm-as", "--llvm-spirv", "--spirv-tools"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    tools = parser.parse_args()
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for source in tools.files:
            verdict = judge(source, tools, Path(folder))
            verdicts[verdict] += 1
            if verdict != "the same":
                print(f"{source}: {verdict}")
    print(dict(verdicts))
    return any(verdict.startswith("DIFFERENT") for verdict in verdicts)


if __name__ == "__main__":
    sys.exit(main())
