"""Writes the SPIR-V reader's table of names and numbers: python scripts/spirv_grammar.py FOLDER.

FOLDER is `include/spirv/unified1` of an installed SPIRV-Headers.
"""

import json
import sys
from pathlib import Path

TABLE = Path(__file__).parent.parent / "kernel_lsp" / "frontends" / "spirv" / "grammar.txt"
SETS = {"OpenCL.std": "extinst.opencl.std.100", "OpenCL.DebugInfo.100": "extinst.opencl.debuginfo.100"}
SHORT = {
    "IdResultType": "type",
    "IdResult": "result",
    "IdRef": "id",
    "IdScope": "id",
    "IdMemorySemantics": "id",
    "LiteralInteger": "int",
    "LiteralString": "string",
    "LiteralFloat": "float",
    "LiteralContextDependentNumber": "number",
    "LiteralExtInstInteger": "extended",
    "LiteralSpecConstantOpInteger": "opcode",
    "PairLiteralIntegerIdRef": "case+id",
    "PairIdRefLiteralInteger": "id+int",
    "PairIdRefIdRef": "id+id",
}
# What Intel's tools write and the headers lack. A name of `-` has no spelling in assembly.
UNLISTED = {
    "Op": [
        "6120 OpJointMatrixLoadINTEL type result id raw*",
        "6121 OpJointMatrixStoreINTEL id raw*",
        "6193 OpCooperativeMatrixLoadCheckedINTEL type result id raw*",
        "6194 OpCooperativeMatrixStoreCheckedINTEL id raw*",
        "6239 OpCooperativeMatrixLoadOffsetINTEL type result id raw*",
        "6240 OpCooperativeMatrixStoreOffsetINTEL id raw*",
        "6258 OpPredicatedLoadINTEL type result id id id MemoryAccess?",
        "6259 OpPredicatedStoreINTEL id id id MemoryAccess?",
        "6449 OpCooperativeMatrixPrefetchINTEL id raw*",
    ],
    "Capability": ["6146 GlobalVariableDecorationsINTEL", "6257 PredicatedIOINTEL"],
    "Decoration": ["6147 - int=Access string=Name", "6148 - int=Trigger", "6149 - int=Value"],
}


def row(entry, *, labelled=False):
    number = entry.get("opcode", entry.get("value"))
    words = [str(int(str(number), 0)), "/".join([entry.get("opname") or entry["enumerant"], *entry.get("aliases", [])])]
    for operand in entry.get("operands", entry.get("parameters", [])):
        label = "_".join(operand.get("name", "").replace("'", "").split()) if labelled else ""
        word = SHORT.get(operand["kind"], operand["kind"]) + operand.get("quantifier", "")
        words.append(f"{word}={label}" if label else word)
    return " ".join(words)


def section(name, rows, *, is_mask=False):
    numbers = {line.split()[0] for line in rows}
    rows = rows + [line for line in UNLISTED.get(name, []) if line.split()[0] not in numbers]
    return f"[{name}{' mask' if is_mask else ''}]\n" + "".join(f"{line}\n" for line in rows)


def main(folder):
    sections = []
    for name, stem in {"Op": "spirv.core", **SETS}.items():
        grammar = json.loads((Path(folder) / f"{stem}.grammar.json").read_text())
        sections.append(section(name, [row(entry) for entry in grammar["instructions"]]))
        for kind in grammar.get("operand_kinds", []):
            if "enumerants" in kind:
                rows = [row(entry, labelled=kind["kind"] == "Decoration") for entry in kind["enumerants"]]
                sections.append(section(kind["kind"], rows, is_mask=kind["category"] == "BitEnum"))
    TABLE.write_text("# Written by scripts/spirv_grammar.py: number, names, operands.\n" + "".join(sections))


if __name__ == "__main__":
    main(*sys.argv[1:])
