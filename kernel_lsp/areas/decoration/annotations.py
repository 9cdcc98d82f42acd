"""Cache controls in `llvm.ptr.annotation` strings, read as the SPIR-V translator reads them."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.decoration.options import Direction
from kernel_lsp.areas.decoration.program import Decoration, Fault, Program
from kernel_lsp.frontends.llvm_ir.model import Value
from kernel_lsp.frontends.llvm_ir.module import Module

_ITEM = re.compile(r'\{(644[23])(?::((?:[\w:,-]|"[^"]*")*+))?\}', re.ASCII)
_WRITTEN_CHARACTER = re.compile(r"\\\\|\\[0-9A-Fa-f]{2}|.", re.DOTALL)
_VALUE = re.compile(r'[^,"]+')


def is_annotation(symbol: str | None) -> bool:
    return bool(symbol and symbol.startswith("llvm.ptr.annotation"))


def controls_in(module: Module, program: Program, pointer: Value) -> Iterator[Decoration | Fault]:
    """Of the string that an annotation's second argument points to."""
    variable = module.variable(pointer.global_name)
    if variable is None or variable.initializer is None or not variable.initializer.text.startswith('c"'):
        return
    written = list(_WRITTEN_CHARACTER.finditer(module.text, variable.initializer.start + 2, variable.initializer.end))
    text = "".join(chr(int(each[0][1:], 16)) if len(each[0]) == 3 else each[0][0] for each in written).partition("\0")[
        0
    ]
    for item in _ITEM.finditer(text):
        values = list(_VALUE.finditer(text, *item.span(2))) if item[2] else []
        span, *spans = (
            program.span(written[each.start()].start(), written[each.end() - 1].end()) for each in (item, *values)
        )
        if len(values) == 2:
            # The translator takes 0 for whatever is no number.
            numbers = tuple(int(each[0]) if re.fullmatch(r"[0-9]{1,9}", each[0]) else 0 for each in values)
            yield Decoration(int(item[1]), numbers, span, tuple(spans))
        elif int(item[1]) == Direction.LOAD:
            yield Fault(
                span, 'a cache control must be `{6442:"LEVEL,CONTROL"}`: the SPIR-V translator refuses the module'
            )
