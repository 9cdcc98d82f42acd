"""CUDA and HIP launches as the text shows them, for host functions that do not compile or are never instantiated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.launch.compiled_launches import launches_in
from kernel_lsp.areas.launch.facts import Extents
from kernel_lsp.compilation.kernels import declared_kernels
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import closing, code_of, words_of
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, arguments_of, bare, callee_of, text_of
from kernel_lsp.frontends.host.variables import Host
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, decode

_KERNEL = re.compile(rb"[(\s]*(?:HIP_KERNEL_NAME\s*\(\s*)?(?:\w+::)*(\w+)")
_BY_A_MACRO = re.compile(rb"hipLaunchKernelGGL\s*\(")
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
    if b"<<<" not in data and not _BY_A_MACRO.search(data):
        return []
    compiled = {each.span.line for each in launches_in(unit) if each.span.path == unit.path}
    text, code = bytearray(data), code_of(data)
    for found in (chevrons := list(_LAUNCH.finditer(code))):
        # The grammar has no launches, so each is read as a subscript.
        text[found.start(3) - 3 : found.start(3)], text[found.end(3) : found.end()] = b"  [", b"]  "

    def is_left(start: int, end: int) -> bool:
        span = unit.source.span_of_bytes(start, end)
        return compiled.isdisjoint(range(span.line, span.end_line + 1)) and not conditionals_of(data).at(start)

    chevrons = [each for each in chevrons if is_left(*each.span())]
    macros = [it for it in _BY_A_MACRO.finditer(code) if is_left(it.start(), closing(code, it.end()) or it.end())]
    if not (chevrons or macros):
        return []
    headers = tuple(unit.files.text(each).data for each in unit.includes.headers)
    host = Host(SourceText(unit.path, bytes(text)), headers)
    launches = [it for each in chevrons for it in _with_chevrons(host, each)]
    return launches + [it for each in macros for it in _with_a_macro(host, each)]


def means(unit: Unit, launch: WrittenLaunch, symbol: str) -> bool:
    """Without types, only a kernel that is no template and has no namesake can be told."""
    name, declared = demangle(symbol).partition("(")[0].rpartition("::")[2], declared_kernels(unit)
    return name == launch.name and sum(each.name.rpartition("::")[2] == name for each in declared) == 1


def _with_chevrons(host: Host, found: re.Match[bytes]) -> Iterator[WrittenLaunch]:
    listed = host.root.descendant_for_byte_range(found.start(3) - 1, found.end(3) + 1)
    if listed and listed.type == "subscript_argument_list":
        yield from _read(host, listed, listed.named_children, found.span(1))


def _with_a_macro(host: Host, found: re.Match[bytes]) -> Iterator[WrittenLaunch]:
    bracket = host.root.descendant_for_byte_range(found.end() - 1, found.end())
    listed = bracket and bracket.parent
    if listed and listed.type == "argument_list" and listed.named_children:
        kernel, *given = listed.named_children
        if name := _KERNEL.match(host.data, kernel.start_byte, kernel.end_byte):
            yield from _read(host, listed, given[:3], name.span(1))


def _read(host: Host, listed: Node, given: list[Node], name: tuple[int, int]) -> Iterator[WrittenLaunch]:
    if len(given) < 2 or listed.has_error or _may_be_ruled_out(host, listed, given):
        return
    shared, span = host.integer(given[2]) if len(given) > 2 else 0, host.source.span_of_bytes(*name)
    yield WrittenLaunch(decode(host.data[slice(*name)]), _dim3(host, given[1]), _dim3(host, given[0]), shared, span)


def _may_be_ruled_out(host: Host, configuration: Node, sizes: list[Node]) -> bool:
    """By a condition that is constant, or that tests one of its sizes."""
    names = words_of(b" ".join(each.text or b"" for each in sizes))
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
