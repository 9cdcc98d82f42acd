"""A file's debug info and loop annotations as MLIR text, with a skeleton of the operations that use them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.layouts import Layout
from kernel_lsp.frontends.mlir.model import SKELETON, Attribute, Operation, deep_nesting
from kernel_lsp.frontends.mlir.printer import Printer
from kernel_lsp.frontends.mlir.scanner import quoted
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.stored_kernels import stored_kernels

_INLINE = frozenset({"di_expression", "di_expression_elem"})
_SHOWN = ("varInfo", "locationExpr", "label", "loop_annotation", "llvm.loop_annotation", "dbg_exprs", "dbg_expr")


class Listing(NamedTuple):
    text: str
    lines: dict[int, int]
    """By the offset of an attribute or an operation, the first line that spells it out."""


def listing(bytecode: Bytecode, spelling: Layout | None = None) -> Listing:
    """`mlir-opt --allow-unregistered-dialect` reads it: the skeleton's operations are named `uses.…`."""
    document, container = read_document(bytecode), bytecode.container
    aliases: dict[Attribute, str] = {}
    counts: Counter[str] = Counter()
    printer = Printer(aliases.get, has_brackets=bool(spelling and spelling.has_brackets))
    lines = [
        f"// Debug info and loop annotations of bytecode version {container.version}, by {quoted(container.producer)}."
    ]
    numbers: dict[int, int] = {}
    seen: set[Attribute] = set()

    def add(line: str, at: int | None, parts: Iterable[object] = ()) -> None:
        lines.append(line)
        if at is not None:
            numbers[at] = len(lines)
        inline = [each for each in parts if isinstance(each, Attribute) and each not in aliases]
        for attribute in inline:
            if attribute.at not in numbers:
                numbers[attribute.at] = len(lines)
                inline += (each for each in attribute.children() if each not in aliases)

    def define(attribute: Attribute) -> None:
        seen.add(attribute)
        for child in attribute.children():
            if child not in seen:
                define(child)
        if attribute.kind in SCHEMA and attribute.kind not in _INLINE:
            alias = f"#{attribute.kind}{counts[attribute.kind] or ''}"
            add(f"{alias} = {printer.spelled_out(attribute)}", attribute.at, attribute.children())
            aliases[attribute] = alias
            counts[attribute.kind] += 1

    def show(operation: Operation, margin: str = "") -> None:
        add(margin + _operation(operation, printer), operation.at, operation.attributes.values())

    with deep_nesting():
        for attribute in document.used:
            if attribute not in seen:
                define(attribute)
        for operation in document.others:
            if operation.attributes.keys() & _SHOWN:
                show(operation)
        for function in document.functions:
            add(f'"{SKELETON}llvm.func"() <{{name = {quoted(function.name)}}}> ({{', function.at)
            for operation in function.operations:
                if operation.attributes.keys() & _SHOWN or operation.location.kind != "file":
                    show(operation, "  ")
                else:
                    numbers[operation.at] = numbers[function.at]
            add(f"}}) : () -> () {printer.value(function.location)}", None)
    for name, at in stored_kernels(bytecode):
        if at not in numbers:
            add(f'"{SKELETON}gpu.func"() <{{name = {quoted(name)}}}> : () -> ()', at)
    return Listing("\n".join(lines) + "\n", numbers)


def _operation(operation: Operation, printer: Printer) -> str:
    shown = [f"{name} = {printer.value(operation.attributes[name])}" for name in _SHOWN if name in operation.attributes]
    properties = f" <{{{', '.join(shown)}}}>" if shown else ""
    return f"{quoted(SKELETON + operation.name)}(){properties} : () -> () {printer.value(operation.location)}"
