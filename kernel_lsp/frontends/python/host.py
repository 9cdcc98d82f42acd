"""What a Python file defines for the kernel files that it builds: in options, strings and tables."""

import ast
from collections.abc import Iterator
from functools import cached_property

from kernel_lsp.frontends.host.values import Pair, Value
from kernel_lsp.frontends.python.constants import Constants
from kernel_lsp.frontends.python.names import Names, parse


class PythonHost:
    def __init__(self, data: bytes) -> None:
        names = Names(parse(data))
        self._parents, self._constants = names.parents, Constants(names)

    @cached_property
    def _literals(self) -> list[tuple[ast.Constant, str]]:
        constants = (node for node in self._parents if isinstance(node, ast.Constant))
        strings = ((node, node.value) for node in constants if isinstance(node.value, str))
        return sorted(strings, key=lambda each: (each[0].lineno, each[0].col_offset))

    def literals(self) -> list[str]:
        return [text for _, text in self._literals]

    def strings_with(self, word: str) -> Iterator[str]:
        for whole in dict.fromkeys(self._whole_string(node) for node, text in self._literals if word in text):
            if not isinstance(self._parents[whole], ast.Expr):  # A docstring.
                yield from (each for each in self.values(whole) if isinstance(each, str))

    def _whole_string(self, node: ast.expr) -> ast.expr:
        while True:
            match parent := self._parents[node]:
                case ast.BinOp() | ast.JoinedStr() | ast.IfExp() | ast.Attribute(attr="format"):
                    node = parent
                case ast.Call(func=function) if function is node:
                    node = parent
                case ast.List(elts=items) | ast.Tuple(elts=items) if "-D" in map(self._constants.value, items[:32]):
                    return parent
                case _:
                    return node

    def paired_with(self, name: str) -> Iterator[Pair]:
        keys = [node for node, text in self._literals if text == name]
        keywords = (node for node in self._parents if isinstance(node, ast.keyword) and node.arg == name)
        for key in (*keys, *keywords):
            parent = self._parents[key]
            match parent, self._parents.get(parent):
                case ast.Dict(keys=names, values=values), _ if key in names:
                    holder, value = "", values[names.index(key)]
                case ast.Subscript(value=table, ctx=ast.Store()), ast.Assign(value=value):
                    holder = ast.unparse(table)
                case ast.Call(func=function), _ if isinstance(key, ast.keyword):
                    holder, value = ast.unparse(function), key.value
                case _:
                    continue
            yield from (Pair(holder, each) for each in self.values(value))

    def values(self, node: ast.expr) -> list[Value]:
        """With the last arm of each choice, and then with the first."""
        return list(dict.fromkeys([self._constants.value(node, "orelse"), self._constants.value(node, "body")]))
