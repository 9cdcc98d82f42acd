"""What only the unoptimized IR still shows of a kernel's variables."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.memory import naming
from kernel_lsp.areas.memory.facts import FixedOverrun
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.flow.graph import Graph
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.model.span import Span

_FIXED_INDEX = re.compile(r"getelementptr [a-z ]*\[(\d+) x [^\n]*, i\d+ 0, i\d+ (-?\d+)\b")


def _own_functions(subject: Subject) -> Iterator[Function]:
    program = subject.body.program
    for name in sorted(program.calls.reached_from([subject.body.original.name])):
        if (function := program.module.functions[name]).is_definition and program.is_own(function):
            yield function


def _span(subject: Subject, site: Instruction) -> Span | None:
    unit = subject.unit
    if unit.language.is_llvm:
        return unit.span_in_module(site.start, site.end)
    location = subject.body.program.module.location(site.metadata)
    return unit.span_at(location) if location and location.line else None


def fixed_overruns(subject: Subject) -> Iterator[FixedOverrun]:
    """Only those that every call comes to, since a test on a constant may guard the others."""
    text = subject.body.program.module.text
    for function in _own_functions(subject):
        fixed = _FIXED_INDEX.findall(text, function.start, function.end)
        if all(0 <= int(index) < int(length) for length, index in fixed):
            continue
        graph = Graph(function)
        ends = [label for label in graph.blocks if graph.terminator(label).opcode == "ret"]
        for site in graph.instructions:
            if site.opcode not in ("load", "store"):
                continue
            address = function.definitions.get(site.operands[site.opcode == "store"].text)
            if not address or address.opcode != "getelementptr" or len(address.operands) != 3:
                continue
            array, index = function.definitions.get(address.operands[0].text), address.operands[2].integer
            array = (
                function.definitions.get(array.operands[0].text) if array and array.opcode == "addrspacecast" else array
            )
            lengths, _ = naming.dimensions(address.type)
            if not (array and array.opcode == "alloca" and lengths) or index is None or 0 <= index < lengths[0]:
                continue
            is_guarded = not all(graph.dominates(site.block, end) for end in ends)
            if not is_guarded and (span := _span(subject, address)):
                yield FixedOverrun(span, naming.variable_name(array.result or "%"), index, lengths[0])


def stored_widenings(subject: Subject) -> set[Span]:
    """The places of the extensions whose results go straight into a variable."""
    found = set()
    for function in _own_functions(subject):
        for site in function.instructions:
            made = function.definitions.get(site.operands[0].text) if site.opcode == "store" else None
            if made and made.opcode in ("zext", "sext") and (span := _span(subject, made)):
                found.add(span)
    return found
