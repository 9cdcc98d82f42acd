"""Finds host functions that are compiled at run time and call one another."""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.sites import CallKind
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.span import Span
from kernel_lsp.project.proteus import LambdaApi


class NestedCall(NamedTuple):
    outer: Target
    inner: Target
    span: Span
    """The call in `outer` that leads to `inner`."""
    aborts: bool
    is_certain: bool


def nested_calls(program: Program, targets: list[Target], api: LambdaApi) -> Iterator[NestedCall]:
    compiled = {each.symbol: each for each in targets if each.side is Side.HOST and each.is_compiled_at_run_time}
    rows = {symbol: row for row, symbol in enumerate(program.entries)}

    def turn(target: Target) -> tuple[int, int]:
        """When the pass rewrites it. Among functions with calls of one kind, that goes by addresses in its memory."""
        kinds = [list(CallKind).index(request.call.kind) for request in target.requests if request.call]
        return (min(kinds), 0) if kinds else (len(CallKind), rows.get(target.symbol or "", 0))

    for symbol, outer in compiled.items() if len(compiled) > 1 else ():
        reached = program.copied_with(symbol or "")
        for name in (name for name in reached if name in compiled):
            inner, first = compiled[name], name
            while reached[first] != symbol:
                first = reached[first]
            span = program.place_of_use(symbol or "", first) or outer.declaration.span
            aborts = api is not LambdaApi.WRAPPED and turn(inner) <= turn(outer) and program.keeps(symbol or "", name)
            yield NestedCall(outer, inner, span, aborts, turn(inner) != turn(outer))
