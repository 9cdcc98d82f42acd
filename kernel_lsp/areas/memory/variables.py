"""What only the unoptimized IR still shows of a kernel's variables."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.builtin.program import BODY_PREFIX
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
    """Constant indexes out of bounds. Only those on every path count, since a test may guard the others."""
    text, kernel = subject.body.program.module.text, subject.body.original.name
    # A callee may stand under such a test too.
    for function in (each for each in _own_functions(subject) if each.name.removeprefix(BODY_PREFIX) == kernel):
        fixed = _FIXED_INDEX.findall(text, function.start, function.end)
        if all(0 <= int(index) < int(length) for length, index in fixed):
            continue
        graph = Graph(function)
        ends = [label for label in graph.blocks if graph.terminator(label).opcode == "ret"]
        for site in graph.instructions:
            if site.opcode in ("load", "store") and all(graph.dominates(site.block, end) for end in ends):
                address = function.definitions.get(site.operands[site.opcode == "store"].text)
                if address and (found := _fixed_overrun(subject, function, address)):
                    yield found


def _fixed_overrun(subject: Subject, function: Function, address: Instruction) -> FixedOverrun | None:
    if address.opcode != "getelementptr" or len(address.operands) != 3:
        return None
    array, index = function.definitions.get(address.operands[0].text), address.operands[2].integer
    if array and array.opcode == "addrspacecast":
        array = function.definitions.get(array.operands[0].text)
    lengths, span = naming.dimensions(address.type)[0], _span(subject, address)
    if not (array and array.opcode == "alloca" and lengths and span) or index is None or 0 <= index < lengths[0]:
        return None
    return FixedOverrun(span, naming.variable_name(array.result or "%"), index, lengths[0])


def stored_widenings(subject: Subject) -> set[Span]:
    """The places of the extensions whose results go straight into a variable."""
    found = set()
    for function in _own_functions(subject):
        for site in function.instructions:
            made = function.definitions.get(site.operands[0].text) if site.opcode == "store" else None
            if made and made.opcode in ("zext", "sext") and (span := _span(subject, made)):
                found.add(span)
    return found
