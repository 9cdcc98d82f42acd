"""All the expressions that an object may have come from, where `Names` knows no single one."""

import ast
from collections import defaultdict
from functools import cached_property

from kernel_lsp.frontends.python.names import Names, argument, returns_of

_MOST = 200
_GIVE_THEIR_OBJECT = ("build", "prepare")


class Origins:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._known: dict[ast.expr, list[ast.expr]] = {}

    def of(self, node: ast.expr) -> list[ast.expr]:
        """Through branches, helpers and their parameters. `None` holds no object, and is left out."""
        if node not in self._known:
            waiting, ends = [node], []
            for each in waiting:
                sources = self._sources(each) if len(waiting) < _MOST else None
                ends += [each] * (sources is None)
                waiting += (it for it in sources or () if it not in waiting)
            self._known[node] = ends
        return self._known[node]

    def _sources(self, node: ast.expr) -> list[ast.expr] | None:
        """None if it comes from no other expression, or from one that is out of sight."""
        names = self._names
        match node:
            case ast.Constant(value=None):
                return []
            case ast.IfExp(body=first, orelse=second):
                return [first, second]
            case ast.Call(func=ast.Attribute(value=subject, attr=method)) if method in _GIVE_THEIR_OBJECT and not (
                names.function_of(node)
            ):
                return [subject]
            case ast.Call() if function := names.function_of(node):
                return [each.value for each in returns_of(function) if each.value] or None
        if isinstance(node, ast.Attribute) and not names.candidates(node):
            # A record takes its fields by keyword.
            made = names.resolved(node.value)
            field = argument(made, None, node.attr) if isinstance(made, ast.Call) else None
            return [field] if field else None
        sure = names.binding(node)
        values = [self._assigned(each) for each in ([sure] if sure else names.candidates(node))]
        return [it for each in values for it in each or ()] if values and None not in values else None

    def _assigned(self, target: ast.AST) -> list[ast.expr] | None:
        if value := self._names.value_of(target):
            return [value]
        match self._names.parents[target], self._names.statement(target):
            case _, ast.Assign(value=ast.BinOp(left=ast.List(elts=[ast.Constant(value=None)]))):
                return []
            case ast.arguments(posonlyargs=[], args=listed), ast.FunctionDef() as function if target in listed:
                at = listed.index(target) - (listed[0].arg == "self")
                given = [argument(each, at, getattr(target, "arg", "")) for each in self._calls[function] if at >= 0]
                return list(filter(None, given)) if given and all(given) else None
        return None

    @cached_property
    def _calls(self) -> dict[ast.FunctionDef | None, list[ast.Call]]:
        calls: dict[ast.FunctionDef | None, list[ast.Call]] = defaultdict(list)
        for each in (node for node in self._names.parents if isinstance(node, ast.Call)):
            calls[self._names.function_of(each)].append(each)
        return calls
