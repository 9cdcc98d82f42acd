"""Hovers on loop pragmas in source: the metadata that clang makes of them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from kernel_lsp.frontends.c.lexer import code_of, uncommented
from kernel_lsp.model.features import Answer, Hover, Query, QueryKind
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.loops import Entry
    from kernel_lsp.compilation.unit import Unit
    from kernel_lsp.frontends.llvm_ir.module import Module

_PRAGMA = re.compile(
    rb"#[ \t]*pragma[ \t]+(?:(?:GCC[ \t]+)?(?:no)?unroll(?:_and_jam)?|clang[ \t]+loop)\b(?:[ \t]*+\S)*+"
    rb"|_(?:_attribute__\s*\(\(\s*_*opencl_unroll_hint\w*(?:\([^()]*\))?\s*\)\)"
    rb"|Pragma\(\"(?:(?:no)?unroll|clang loop)[^\"]*\"\))"
)
_LOOP = re.compile(rb"\b(?:for|while|do)\b")
_FARTHEST_LOOP = 2000


@dataclass(frozen=True)
class PragmaTable(Table):
    """Only where they are: the file is compiled for them when one is hovered."""

    OWNERS: ClassVar = {"spans": lambda span: span}

    spans: tuple[Span, ...]

    def defers(self, query: Query) -> bool:
        return query.kind is QueryKind.HOVER and any(span.touches(query.span) for span in self.spans)


def pragmas_in(source: SourceText) -> tuple[Span, ...]:
    if b"unroll" not in source.data and b"clang" not in source.data:
        return ()
    return tuple(source.span_of_bytes(*found.span()) for found in _PRAGMA.finditer(uncommented(source.data)))


def answer(unit: "Unit", query: Query) -> Answer:
    source = unit.source
    span = next((span for span in pragmas_in(source) if span.touches(query.span)), None)
    if span is None or query.kind is not QueryKind.HOVER:
        return Answer()
    from kernel_lsp.areas.debuginfo.loops import explained

    start = source.byte_offset(span.end)
    keyword = _LOOP.search(code_of(unit.texts[unit.path]), start, start + _FARTHEST_LOOP)
    line = source.position_of_byte(keyword.start()).line if keyword else 0
    modules = (unit.ir(side).module for side in reversed(unit.sides))
    found = next(filter(None, (list(_loops_at(module, unit.path, line)) for module in modules if module)), [])
    texts = dict.fromkeys(map(explained, found)) or [
        "No code is generated for this loop, so its metadata is not known."
    ]
    return Answer(hovers=(Hover(span, "\n\n".join(["**Loop hints**, from clang 22", *texts])),))


def _loops_at(module: "Module", path: str, line: int) -> Iterator[list["Entry"]]:
    for name in dict.fromkeys(re.findall(r"!llvm\.loop (!\d+)", module.text)):
        node = module.node(name)
        start = module.location({"dbg": node.elements[1]}) if node and len(node.elements) > 1 else None
        if start and (os.path.normpath(start.path), start.line) == (path, line):
            yield list(dict.fromkeys(_entries(module, name, {name})))


def _entries(module: "Module", name: str, seen: set[str]) -> Iterator["Entry"]:
    """With those of its follow-ups: clang chains the transformations that it is asked for."""
    from kernel_lsp.areas.debuginfo.loops import Entry

    node = module.node(name)
    if node is None or node.text != "!{" or not node.elements:
        return
    first, *operands = node.elements
    key = re.search(r"llvm\.[\w.]+", first.text)
    if key and ".followup_" not in key[0]:
        yield Entry(key[0], ", ".join(f"{each.type} {each.text}" if each.text[0] != "!" else "…" for each in operands))
        return
    for operand in operands:
        if operand.text not in seen:
            seen.add(operand.text)
            yield from _entries(module, operand.text, seen)
