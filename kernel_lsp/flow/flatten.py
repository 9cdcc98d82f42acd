"""Inlines calls and promotes variables, so that one pass over a function sees every call in its own context."""

import re
from collections import Counter
from collections.abc import Collection

from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.graph import reverse_postorder
from kernel_lsp.frontends.llvm_ir import passes
from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.frontends.llvm_ir.slicing import extracted
from kernel_lsp.model.text import SourceText, encode

# In characters of IR. Past the first, only small callees and those that matter are inlined.
_ROOMY_SIZE = 4_000_000
_SMALL_CALLEE = 4_000
LARGEST_SIZE = 24_000_000
_CALLEE = re.compile(rf"(@{NAME})\(", re.ASCII)
_DEBUG_ATTACHMENT = re.compile(r",\s*!dbg\s+!(?:\d+|DILocation\([^)]*\))")
_FIRST_NODE = 2_000_000_000


class TooLarge(Exception):
    """Inlining would exceed `LARGEST_SIZE`."""


def flatten(calls: CallGraph, roots: Collection[str], essential: Collection[str], *, by_offset: bool = False) -> Module:
    """A module in which `roots` have their callees inlined. It costs only as much as they reach.

    With `by_offset`, the line of each instruction's debug location becomes its offset in the original text, plus 1.
    Recursive functions stay calls, as do large ones that are not `essential` if there is too little room.
    """
    module = calls.module
    callers_first = reverse_postorder("", lambda name: calls.callees(name) if name else roots)[1:]
    inlined = _choose(calls, roots, callers_first[::-1], essential)
    nodes = [f'!{_FIRST_NODE} = distinct !DISubprogram(name: "")'] if by_offset else []
    functions = (module.functions[name] for name in callers_first)
    bodies = {
        each.name: _located_by_offset(module, each, nodes) if by_offset else module.text[each.start : each.end]
        for each in functions
    }
    text = "\n".join([extracted(module, bodies), *nodes])
    # As comments, the records of variables cost the parser nothing. They are half of an OpenCL function's tokens.
    text = passes.inline_and_promote(text, inlined, roots).replace("\n    #dbg_", "\n  ; #dbg_")
    return Module(SourceText(module.source.path, encode(text)))


def _located_by_offset(module: Module, function: Function, nodes: list[str]) -> str:
    """The function's text, with new debug locations that are added to `nodes`."""
    pieces, done = [], function.start
    for instruction in function.instructions:
        number = _FIRST_NODE + len(nodes)
        nodes.append(f"!{number} = !DILocation(line: {instruction.start + 1}, scope: !{_FIRST_NODE})")
        pieces += [_DEBUG_ATTACHMENT.sub("", module.text[done : instruction.end]), f", !dbg !{number}"]
        done = instruction.end
    return "".join(pieces) + module.text[done : function.end]


def _choose(calls: CallGraph, roots: Collection[str], order: list[str], essential: Collection[str]) -> set[str]:
    """The functions to inline. In `order`, callees come first."""
    functions = calls.module.functions
    counts = {name: _call_counts(calls.module, functions[name]) for name in order}
    rank = {name: rank for rank, name in enumerate(order)}
    recursive = {callee for name in order for callee in calls.callees(name) if rank[callee] >= rank[name]}
    called = {callee for name in order for callee in counts[name] if callee in rank}
    candidates = {name for name in called - recursive if functions[name].is_definition}
    for most, largest_callee in ((_ROOMY_SIZE, None), (LARGEST_SIZE, _SMALL_CALLEE)):
        sizes: dict[str, int] = {}
        chosen: set[str] = set()
        for name in order:
            inner = sum(sizes[callee] * count for callee, count in counts[name].items() if callee in chosen)
            sizes[name] = functions[name].end - functions[name].start + inner
            if name in candidates and (largest_callee is None or name in essential or sizes[name] <= largest_callee):
                chosen.add(name)
        if sum(sizes[name] for name in roots) <= most:
            return chosen
    raise TooLarge


def _call_counts(module: Module, function: Function) -> Counter[str]:
    names = _CALLEE.findall(module.text, function.body_start or function.end, function.end)
    return Counter(unquoted(name)[1:] for name in names)
