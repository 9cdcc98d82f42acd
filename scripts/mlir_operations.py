"""Writes the table of the LLVM dialect's properties for each release, from what the releases install.

    python scripts/mlir_operations.py llvm-22=/usr/lib/llvm-22/include/mlir/Dialect/LLVMIR jaxlib-0.10.0=FOLDER ...

A jaxlib's folder is the one that holds `_llvm_ops_gen.py`. Name every release, with `llvm-22` before any jaxlib.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

TABLE = Path(__file__).parents[1] / "kernel_lsp/frontends/mlir/operations.txt"
HEADING = """\
# Made by scripts/mlir_operations.py. Under each list of releases: their operations and properties, in stored order.
# ? optional attribute   ! required attribute   # number   %N the sizes of N segments
"""
Table = dict[str, list[str]]


def from_headers(folder: Path) -> Table:
    table: Table = {}
    for stem in ("LLVMOps", "LLVMIntrinsicOps"):
        declared, defined = ((folder / f"{stem}.{suffix}.inc").read_text() for suffix in ("h", "cpp"))
        readers = dict(re.findall(r"(\w+)::readProperties\((.*?)^}", defined, re.DOTALL | re.MULTILINE))
        for class_name, body in re.findall(
            r"^class (\w+)GenericAdaptorBase \{(.*?)DECLARE_EXPLICIT", declared, re.S | re.M
        ):
            name = re.findall(r'StringLiteral\("(llvm\.[\w.]+)"\)', body)[-1]
            segments = re.search(r"operandSegmentSizesTy = std::array<int32_t, (\d+)>", body)
            words: dict[str, str] = {}
            for how, field in re.findall(
                r"(readOptionalAttribute\(|readAttribute\(|= )prop\.(\w+)", readers.get(class_name, "")
            ):
                mark = "?" if "Optional" in how else "!" if "read" in how else "#"
                words.setdefault(field, f"%{segments[1]}" if segments and field == "operandSegmentSizes" else mark)
            table[name] = [field + mark for field, mark in words.items()]
    return table


def from_bindings(folder: Path, nearest: Table) -> Table:
    """The bindings do not show properties that are no attributes: those are taken from the `nearest` release."""
    table: Table = {}
    for body in (folder / "_llvm_ops_gen.py").read_text().split("@_ods_cext.register_operation")[1:]:
        name = re.findall(r'OPERATION_NAME = "(.*?)"', body)[0]
        words = {
            field: "?" if test else "!"
            for test, field in re.findall(r'^    (if .*: )?attributes\["(\w+)"\] = ', body, re.M)
        }
        if segments := re.search(r"_ODS_OPERAND_SEGMENTS = \[(.*)\]", body):
            words["operandSegmentSizes"] = f"%{segments[1].count(',')}"
        numbers = [word for word in nearest.get(name, ()) if word.endswith("#")]
        table[name] = [field + words[field] for field in sorted(words)] + numbers
    return table


def main() -> None:
    tables: dict[str, Table] = {}
    for release, _, folder in (word.partition("=") for word in sys.argv[1:]):
        is_jaxlib = release.startswith("jaxlib")
        tables[release] = from_bindings(Path(folder), tables["llvm-22"]) if is_jaxlib else from_headers(Path(folder))
    releases_of_row = defaultdict(list)
    for release, table in tables.items():
        for name, words in table.items():
            releases_of_row[" ".join([name, *words])].append(release)
    groups = defaultdict(list)
    for row, releases in sorted(releases_of_row.items()):
        groups[" ".join(releases)].append(row)
    TABLE.write_text(HEADING + "".join(f"\n[{key}]\n" + "\n".join(rows) + "\n" for key, rows in groups.items()))


if __name__ == "__main__":
    main()
