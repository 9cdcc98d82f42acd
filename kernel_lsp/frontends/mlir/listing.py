"""A file's debug info and loop annotations as MLIR text, with a skeleton of the operations that use them."""

from collections import Counter
from collections.abc import Iterator

from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.layouts import Layout
from kernel_lsp.frontends.mlir.model import Attribute, Function, Operation, deep_nesting
from kernel_lsp.frontends.mlir.printer import Printer
from kernel_lsp.frontends.mlir.scanner import quoted
from kernel_lsp.frontends.mlir.schema import SCHEMA

_INLINE = frozenset({"di_expression", "di_expression_elem"})
_SHOWN = ("varInfo", "locationExpr", "label", "loop_annotation", "llvm.loop_annotation", "dbg_exprs", "dbg_expr")


def listing(bytecode: Bytecode, spelling: Layout | None = None) -> str:
    """`mlir-opt --allow-unregistered-dialect` reads it: the skeleton's operations are named `uses.…`."""
    document, container = read_document(bytecode), bytecode.container
    aliases: dict[Attribute, str] = {}
    counts: Counter[str] = Counter()
    printer = Printer(aliases.get, has_brackets=bool(spelling and spelling.has_brackets))
    lines = [
        f"// Debug info and loop annotations of bytecode version {container.version}, by {quoted(container.producer)}."
    ]
    seen: set[Attribute] = set()

    def define(attribute: Attribute) -> None:
        seen.add(attribute)
        for child in attribute.children():
            if child not in seen:
                define(child)
        if attribute.kind in SCHEMA and attribute.kind not in _INLINE:
            alias = f"#{attribute.kind}{counts[attribute.kind] or ''}"
            lines.append(f"{alias} = {printer.spelled_out(attribute)}")
            aliases[attribute] = alias
            counts[attribute.kind] += 1

    with deep_nesting():
        for attribute in document.used:
            if attribute not in seen:
                define(attribute)
        lines += (_operation(each, printer) for each in document.others if each.attributes.keys() & _SHOWN)
        for function in document.functions:
            lines += _function(function, printer)
    return "\n".join(lines) + "\n"


def _function(function: Function, printer: Printer) -> Iterator[str]:
    yield f'"uses.llvm.func"() <{{name = {quoted(function.name)}}}> ({{'
    for operation in function.operations:
        if operation.attributes.keys() & _SHOWN or operation.location.kind != "file":
            yield "  " + _operation(operation, printer)
    yield f"}}) : () -> () {printer.value(function.location)}"


def _operation(operation: Operation, printer: Printer) -> str:
    shown = [f"{name} = {printer.value(operation.attributes[name])}" for name in _SHOWN if name in operation.attributes]
    properties = f" <{{{', '.join(shown)}}}>" if shown else ""
    return f"{quoted('uses.' + operation.name)}(){properties} : () -> () {printer.value(operation.location)}"
