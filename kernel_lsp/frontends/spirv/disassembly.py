"""Writes a binary module as assembly that `spirv-as` reads back."""

from kernel_lsp.frontends.spirv.grammar import vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op, Operand
from kernel_lsp.model.text import printable


def disassemble(module: Module) -> str:
    """What could not be read is told in comments at the end."""
    lines = ["; SPIR-V"]
    if module.header:
        version, generator, bound, _ = module.header
        lines += [f"; Version: {version >> 16 & 255}.{version >> 8 & 255}", f"; Generator: {generator:#010x}"]
        lines.append(f"; Bound: {bound}")
    for op in module.ops:
        words = [op.name, op.type, *(_spell(module, op, operand) for operand in op.operands)]
        margin = "" if op.name[0] == "!" else f"{op.result} = ".rjust(15) if op.result else " " * 15
        lines.append(margin + " ".join(filter(None, words)))
    lines += [f"; error at byte {error.span.offset}: {error.message}" for error in module.errors]
    return printable("\n".join(lines) + "\n")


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
