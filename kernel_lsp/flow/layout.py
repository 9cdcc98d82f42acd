"""The sizes of types, with the natural alignment that GPU targets and 64-bit CPUs give them."""

import re
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.frontends.llvm_ir.parser import MAX_NESTING, Parser

_DEFINITION = re.compile(rf"^[ \t]*(%{NAME})[ \t]*=[ \t]*type\b", re.MULTILINE | re.ASCII)
_SEQUENCE = re.compile(r"([\[<])(\d+) x (.*)[\]>]")
_FLOATS = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "fp128": 16, "x86_fp80": 16, "ppc_fp128": 16}


class Shape(NamedTuple):
    size: int
    alignment: int = 1
    element: str = ""
    """Of an array or a vector."""
    fields: tuple[tuple[int, str], ...] = ()
    """Of a struct: offsets and types."""


def pointer_bits(data_layout: str, triple: str = "") -> int:
    stated = re.search(r"(?:^|-)p0?:(\d+)", data_layout)
    if stated:
        return int(stated[1])
    return 32 if not data_layout and re.match(r"(spir|spirv32|nvptx|r600|i[3-6]86)(-|$)", triple) else 64


class Layout:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._shapes: dict[str, Shape] = {}

    @cached_property
    def _named(self) -> dict[str, int]:
        return {unquoted(found[1]): found.end() for found in _DEFINITION.finditer(self._module.text)}

    def shape(self, name: str, depth: int = 0) -> Shape:
        if name not in self._shapes:
            self._shapes[name] = self._measure(name, depth + 1) if depth < MAX_NESTING else Shape(1)
        return self._shapes[name]

    def _measure(self, name: str, depth: int) -> Shape:
        if name in self._named:
            text, start = self._module.text, self._named[name]
            end = text.find("}", start)
            while end > 0 and text.count("{", start, end) > text.count("}", start, end + 1):
                end = text.find("}", end + 1)
            return self._struct(Parser(text, start, max(end, start)), depth)
        if name.startswith(("{", "<{")) and not name.endswith("*"):
            return self._struct(Parser(name, 0, len(name)), depth)
        if sequence := _SEQUENCE.fullmatch(name):
            element = self.shape(sequence[3], depth)
            size = int(sequence[2]) * element.size
            if sequence[1] == "[":
                return Shape(size, element.alignment, sequence[3])
            return Shape(_power_of_two(size), _power_of_two(size), sequence[3])
        if re.fullmatch(r"i\d+", name):
            size = _power_of_two((int(name[1:]) + 7) // 8)
        else:
            size = _FLOATS.get(name) or pointer_bits(self._module.data_layout, self._module.triple) // 8
        return Shape(size, size)

    def _struct(self, parser: Parser, depth: int) -> Shape:
        is_packed = parser.accept("<")
        fields, end, alignment = [], 0, 1
        while (parser.accept("{") or parser.accept(",")) and parser.at_type():
            name = parser.type()
            shape = self.shape(name, depth)
            step = 1 if is_packed else shape.alignment
            fields.append((end + -end % step, name))
            end, alignment = fields[-1][0] + shape.size, max(alignment, step)
        return Shape(end + -end % alignment, alignment, fields=tuple(fields))


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()
