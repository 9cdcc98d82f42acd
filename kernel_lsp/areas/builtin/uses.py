"""Where a module uses the functions and variables that it does not define."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from kernel_lsp.areas.builtin.program import BODY_PREFIX
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.llvm_ir.body import parse_body
from kernel_lsp.frontends.llvm_ir.function_types import FunctionType, type_of_call
from kernel_lsp.frontends.llvm_ir.lexer import unquoted
from kernel_lsp.frontends.llvm_ir.model import Value
from kernel_lsp.frontends.llvm_ir.module import GLOBAL, Module
from kernel_lsp.model.span import Span

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_DEBUG_LOCATION = re.compile(r"!dbg (!\d+)")


class Use(NamedTuple):
    span: Span
    user: str
    """The function that it stands in."""
    type: FunctionType | None = None
    """Of a call in a file of IR, which need not be the declaration's."""


def undefined_symbols(module: Module) -> list[str]:
    functions = [name for name, function in module.functions.items() if not function.is_definition]
    variables = [name for name in module.variable_names if (each := module.variable(name)) and not each.initializer]
    return [name for name in (*functions, *variables) if not name.startswith("llvm.")]


def uses_of(unit: Unit, module: Module, symbols: Collection[str]) -> dict[str, list[Use]]:
    """Found in the text, since parsing every body would take longer than the rest of the check."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for name, function in module.functions.items():
        is_copy = not unit.language.is_llvm and BODY_PREFIX + name in module.functions
        if function.body_start is None or is_copy or not any(symbol in symbols for symbol in function.references):
            continue
        for found in GLOBAL.finditer(module.text, function.body_start, function.end):
            if found[1] and (symbol := unquoted(found[1])[1:]) in symbols:
                uses[symbol].append(_use(unit, module, name, found))
    for name in module.variable_names:
        for symbol in set(module.references(name)).intersection(symbols):
            variable = module.variable(name)
            is_placed = variable is not None and unit.language.is_llvm
            span = unit.span_in_module(variable.start, variable.end) if variable and is_placed else unit.start
            uses[symbol].append(Use(span, name))
    return dict(uses)


def _use(unit: Unit, module: Module, user: str, name: re.Match[str]) -> Use:
    text = module.text
    rest = _REST_OF_LINE.match(text, name.end())
    end = rest.end() if rest else name.end()
    if not unit.language.is_llvm:
        attached = _DEBUG_LOCATION.search(text, name.end(), end)
        location = attached and module.location({"dbg": Value("metadata", attached[1], 0, 0)})
        return Use(unit.span_at(location) if location and location.line else unit.start, user)
    span = unit.span_in_module(*name.span(1))
    start = text.rfind("\n", 0, name.start()) + 1
    # A call that is spread over several lines is left to the check of its declaration.
    if name.start() - start > 4096 or text.count("(", start, end) != text.count(")", start, end):
        return Use(span, user)
    calls = (each for block in parse_body(text, start, end, 0) for each in block.instructions)
    call = next((each for each in calls if each.callee and each.callee.start == name.start()), None)
    return Use(span, user, type_of_call(call) if call else None)
