"""LLVM IR for people to read: that of the function at a line. All of this runs in a worker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.opening import open_unit
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.report import Certainty
from kernel_lsp.project.snapshot import Snapshot

_DEBUG_ATTACHMENT = re.compile(r",? !dbg (!\d+)")
_LINES_OF_ATTRIBUTES = 3
"""Debug info starts a function at its name, and the cursor may be on an attribute above that."""


class _Listing(NamedTuple):
    name: str
    """Demangled, with the side if there are two."""
    first_line: int
    last_line: int
    """Where it stands in the file, or in the text of bitcode."""
    text: str


def functions_at(snapshot: Snapshot, line: int) -> tuple[list[tuple[str, str]], bool]:
    """The name and text of each function at a line, and True; or, with none there, of all the file's, and False.

    A template's instances and a function's two sides stand at the same lines, and so come together.
    """
    unit = open_unit(snapshot, WorkerState())
    if not (unit.language.is_source or unit.language.is_llvm):
        raise UserError("only C, C++, CUDA, HIP, OpenCL and LLVM files have LLVM IR")
    if unit.unreadable:
        raise UserError(unit.unreadable.message)
    everything = list(_of_source(unit) if unit.language.is_source else _of_module(unit))
    if not everything:
        raise UserError("the file emits no function: a template or an inline function has IR only where it is used")
    around = [each for each in everything if 0 < each.first_line <= line <= each.last_line]
    below = [each for each in everything if line and line < each.first_line <= line + _LINES_OF_ATTRIBUTES]
    if around:
        start = max(each.first_line for each in around)
    elif below and unit.language.is_source and _leads_to(unit, line, min(each.first_line for each in below)):
        start = min(each.first_line for each in below)
    else:
        return [(each.name, each.text) for each in everything], False
    return [(each.name, each.text) for each in around or below if each.first_line == start], True


def _leads_to(unit: Unit, line: int, name_line: int) -> bool:
    """No other declaration ends between the two lines."""
    lines = code_of(unit.source.data).splitlines()[line - 1 : name_line - 1]
    return not any(each.rstrip().endswith((b";", b"}")) for each in lines)


def _module_of(unit: Unit) -> Module:
    if unit.module is None:
        assert unit.loaded.error
        raise UserError(unit.loaded.error.message)
    return unit.module


def _of_module(unit: Unit) -> Iterator[_Listing]:
    module = _module_of(unit)
    for function in module.functions.values():
        if function.is_definition:
            span = unit.span_in_module(function.start, function.end)
            text = module.text[function.start : function.end]
            yield _Listing(demangle(function.name), span.line, span.end_line, f"{text}\n")


def _of_source(unit: Unit) -> Iterator[_Listing]:
    for side in unit.sides:
        compiled = unit.ir(side)
        if (module := compiled.module) is None:
            raise UserError(f"the file does not compile: {compiled.errors[0].message}")
        note = f"; As clang emits it for {module.triple}, before optimization and without debug locations.\n"
        if compiled.certainty is not Certainty.EXACT:
            note += "; The file does not compile as it stands: this is from a copy with the broken parts taken out.\n"
        for function in module.functions.values():
            if function.is_definition and "__device_stub__" not in function.name:
                lines = _source_lines(module, function, unit.path)
                if lines:
                    name = demangle(function.name) + (f" ({side.value})" if len(unit.sides) > 1 else "")
                    text = _DEBUG_ATTACHMENT.sub("", module.text[function.start : function.end])
                    yield _Listing(name, lines[0], _with_closing_braces(unit, max(lines)), f"; {name}\n{note}{text}\n")


def _with_closing_braces(unit: Unit, line: int) -> int:
    """A brace after the last `return` has no instruction."""
    while unit.source.line(line + 1).lstrip().startswith("}"):
        line += 1
    return line


def _source_lines(module: Module, function: Function, path: str) -> list[int]:
    """The line of its name, then those of its instructions; none for a function of another file."""
    start = module.location(function.signature.metadata)
    if start is None or start.path != path or not start.line:
        return []
    places = (module.location(instruction.metadata) for instruction in function.instructions)
    return [start.line, *(place.line for place in places if place and place.path == path)]
