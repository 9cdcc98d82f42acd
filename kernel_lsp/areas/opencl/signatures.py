"""Signature help: the function whose call the cursor stands in."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.areas.opencl.declarations import builtin_summary, comment_of, declaration, parameters_of
from kernel_lsp.areas.opencl.text import code_before
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.ast import CLASSES, FUNCTIONS, kind_of, spelling
from kernel_lsp.model.features import CallSignature
from kernel_lsp.model.span import Position

_FURTHEST_BACK = 20_000
_CALLEE = re.compile(r"\b([A-Za-z_]\w*)\s*(?:<[^<>();]*>\s*)?\Z")


def signatures(unit: Unit, at: Position) -> Iterator[CallSignature]:
    for name, argument in _open_calls(code_before(unit, at)[-_FURTHEST_BACK:]):
        if found := list(dict.fromkeys(_declared(unit, name, argument))) or list(_standard(name, argument)):
            yield from found
            return


def _open_calls(code: str) -> Iterator[tuple[str, int]]:
    """From the innermost outward, each with the number of the argument at the end of `code`."""
    depth = commas = 0
    for mark in reversed(list(re.finditer(r"[()\[\],;{}]", code))):
        if mark[0] in ")]}":
            depth += 1
        elif depth:
            depth -= mark[0] in "([{"
        elif mark[0] == ",":
            commas += 1
        elif mark[0] == ";":
            return
        else:
            if mark[0] == "(" and (callee := _CALLEE.search(code[max(mark.start() - 200, 0) : mark.start()])):
                yield callee[1], commas
            commas = 0


def _standard(name: str, argument: int) -> Iterator[CallSignature]:
    if builtin := builtins().get(name):
        for signature in builtin.signatures:
            is_variadic = signature.parameters[-1:] == ("...",)
            active = min(argument, len(signature.parameters) - 1) if is_variadic else argument
            yield CallSignature(
                signature.spelled(name), signature.parameters, active, builtin_summary(builtin, signature)
            )


def _declared(unit: Unit, name: str, argument: int) -> Iterator[CallSignature]:
    if (ast := unit.ast) is None:
        return
    for outer in ast.declarations(unit.is_own):
        for cursor in outer.get_children() if kind_of(outer) in CLASSES else [outer]:
            if kind_of(cursor) in FUNCTIONS and spelling(cursor) == name:
                shown = cursor.get_definition() or cursor
                yield CallSignature(declaration(shown, ast), parameters_of(shown), argument, comment_of(shown))
