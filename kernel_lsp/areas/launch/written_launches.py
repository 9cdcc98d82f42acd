"""`<<<…>>>` launches as the text shows them, for host functions that do not compile or are never instantiated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.launch.compiled_launches import launches_in
from kernel_lsp.areas.launch.facts import Extents
from kernel_lsp.compilation.kernels import declared_kernels
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import code_of, words_of
from kernel_lsp.frontends.host.cxx import callee_of
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, text_of
from kernel_lsp.frontends.host.variables import Host, arguments_of, bare
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import decode

_LAUNCH = re.compile(rb"\b(\w+)\s*(<[^;{}]{0,400}?>\s*)?<<<([^;]{1,1000}?)>>>")


class WrittenLaunch(NamedTuple):
    name: str
    """Without its namespace."""
    block: Extents | None
    grid: Extents | None
    shared_bytes: int | None
    span: Span


@stage
def written_launches(unit: Unit) -> list[WrittenLaunch]:
    """Those that the compiled host side lacks."""
    data = unit.written[unit.path] if unit.language.is_gpu else b""
    if b"<<<" not in data:
        return []
    compiled = {each.span.line for each in launches_in(unit) if each.span.path == unit.path}
    text, left = bytearray(data), []
    for found in _LAUNCH.finditer(code_of(data)):
        # The grammar has no launches, so each is read as a subscript.
        text[found.start(3) - 3 : found.start(3)], text[found.end(3) : found.end()] = b"  [", b"]  "
        span = unit.source.span_of_bytes(*found.span())
        if compiled.isdisjoint(range(span.line, span.end_line + 1)) and not conditionals_of(data).at(found.start()):
            left.append(found)
    if not left:
        return []
    host = Host(bytes(text), [unit.files.text(each).data for each in unit.includes.headers], is_c=False)
    return [launch for found in left for launch in _read(unit, host, found)]


def means(unit: Unit, launch: WrittenLaunch, symbol: str) -> bool:
    """Without types, only a kernel that is no template and has no namesake can be told."""
    name, declared = demangle(symbol).partition("(")[0].rpartition("::")[2], declared_kernels(unit)
    return name == launch.name and sum(each.name.rpartition("::")[2] == name for each in declared) == 1


def _read(unit: Unit, host: Host, found: re.Match[bytes]) -> Iterator[WrittenLaunch]:
    listed = host.root.descendant_for_byte_range(found.start(3) - 1, found.end(3) + 1)
    if listed is None or listed.type != "subscript_argument_list" or len(given := listed.named_children) < 2:
        return
    if listed.has_error or _may_be_ruled_out(host, listed):
        return
    shared = host.integer(given[2]) if len(given) > 2 else 0
    span = unit.source.span_of_bytes(*found.span(1))
    yield WrittenLaunch(decode(found[1]), _dim3(host, given[1]), _dim3(host, given[0]), shared, span)


def _may_be_ruled_out(host: Host, configuration: Node) -> bool:
    """By a condition that is constant, or that tests one of its sizes."""
    names = words_of(configuration.text or b"")
    conditions = filter(None, (each.child_by_field_name("condition") for each in ancestors(configuration)))
    return any(
        names & words_of(each.text or b"") or any(host.integer(part) is not None for part in each.named_children[-1:])
        for each in conditions
    )


def _dim3(host: Host, node: Node) -> Extents | None:
    node = bare(node)
    place = host.place(node)
    declaration = place.variable.declaration if place and not place.path else None
    if place and declaration and text_of(declaration.child_by_field_name("type")) == "dim3":
        write = host.reaching(place, node)
        if write is None or write.value is None or write.place.path:
            return None
        node = write.value
    if node.type.endswith("_list") or (node.type == "call_expression" and callee_of(node) == "dim3"):
        return (*map(host.integer, arguments_of(node)), 1, 1, 1)[:3]
    return None if (count := host.integer(node)) is None else (count, 1, 1)
