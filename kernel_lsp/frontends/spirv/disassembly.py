"""Writes a binary module as assembly that `spirv-as` reads back."""

from kernel_lsp.frontends.spirv.grammar import vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op, Operand
from kernel_lsp.model.text import printable


def disassembly(module: Module) -> tuple[str, dict[int, int]]:
    """The text and, if the module has errors, the line for each offset. Comments at the end tell those errors."""
    lines = ["; SPIR-V"]
    if module.header:
        version, generator, bound, _ = module.header
        lines += [f"; Version: {version >> 16 & 255}.{version >> 8 & 255}", f"; Generator: {generator:#010x}"]
        lines.append(f"; Bound: {bound}")
    numbers: dict[int, int] = {}
    for op in module.ops:
        result = f"{op.result} = " if op.result else ""
        lines += (" " * (0 if op.name[0] == "!" else 15 - len(result)) + spelled(module, op)).split("\n")
        numbers |= dict.fromkeys(range(op.start, op.end, 4) if module.errors else (), len(lines))
    for error in module.errors:
        lines.append(f"; error at byte {error.span.offset}: {error.message}")
        numbers.setdefault(error.span.offset or 0, len(lines))
    return printable("\n".join(lines) + "\n"), numbers


def spelled(module: Module, op: Op) -> str:
    words = [op.result and f"{op.result} =", op.name, op.type, *(_spell(module, op, each) for each in op.operands)]
    return " ".join(filter(None, words))


def _spell(module: Module, op: Op, operand: Operand) -> str:
    kind, value, _, _ = operand
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' if kind == "string" else value
    if kind == "extended":
        imported = module.definitions.get(op.text(0))
        known = vocabularies().get(imported.text(0)) if imported else None
        return (known.spell(value) if known else None) or str(value)
    if kind == "opcode":
        return (vocabularies()["Op"].spell(value) or f"!{value}").removeprefix("Op")
    if kind[0].isupper():
        return vocabularies()[kind].spell(value) or f"!{value}"
    return f"!{value}" if kind == "raw" else str(value)
