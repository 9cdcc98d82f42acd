"""Works out the strings and the constants of a Python host file."""

import ast
from collections.abc import Iterator
from functools import cached_property

from kernel_lsp.frontends.host.values import Pair, Unknown, Value, combined, converted, formatted, printed
from kernel_lsp.frontends.python.names import SIGNS, parse

_MOST_STEPS = 200
_KINDS = {"int": Unknown.INTEGER, "len": Unknown.INTEGER, "float": Unknown.REAL, "str": Unknown.ANY}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.Module)


class PythonHost:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._steps, self._takes_first_arm = 0, False

    @cached_property
    def root(self) -> ast.Module:
        return parse(self.data)

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.root) for child in ast.iter_child_nodes(node)}

    @cached_property
    def _literals(self) -> list[tuple[ast.Constant, str]]:
        constants = (node for node in self._parents if isinstance(node, ast.Constant))
        strings = ((node, node.value) for node in constants if isinstance(node.value, str))
        return sorted(strings, key=lambda each: (each[0].lineno, each[0].col_offset))

    @cached_property
    def _bindings(self) -> dict[tuple[ast.AST, str], list[ast.AST]]:
        """Where each name is set, by function or module."""
        bindings: dict[tuple[ast.AST, str], list[ast.AST]] = {}
        for node in self._parents:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                    scope = self._parents[node]
                    while not isinstance(scope, _SCOPES):
                        scope = self._parents[scope]
                    bindings.setdefault((scope, name), []).append(node)
                case ast.Global(names=names):
                    for name in names:
                        bindings.setdefault((self.root, name), []).append(node)
        return bindings

    def literals(self) -> list[str]:
        return [text for _, text in self._literals]

    def strings_with(self, word: str) -> Iterator[str]:
        for whole in dict.fromkeys(self._whole_string(node) for node, text in self._literals if word in text):
            if not isinstance(self._parents[whole], ast.Expr):  # A docstring.
                yield from (each for each in self.values(whole) if isinstance(each, str))

    def _whole_string(self, node: ast.AST) -> ast.AST:
        while True:
            match parent := self._parents[node]:
                case ast.BinOp() | ast.JoinedStr() | ast.IfExp() | ast.Attribute(attr="format"):
                    node = parent
                case ast.Call(func=function) if function is node:
                    node = parent
                case ast.List(elts=items) | ast.Tuple(elts=items) if "-D" in map(self._value, items[:32]):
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

    def values(self, node: ast.AST) -> list[Value]:
        """With the last arm of each choice, and then with the first."""
        found = []
        for self._takes_first_arm in (False, True):
            self._steps = 0
            found.append(self._value(node))
        self._steps = 0
        return list(dict.fromkeys(found))

    def _value(self, node: ast.AST) -> Value:
        self._steps += not isinstance(node, ast.Constant)
        match node if self._steps < _MOST_STEPS else None:
            case ast.Constant(value=str() | float() as constant):
                return constant
            case ast.Constant(value=int() as number):
                return converted(number, Unknown.INTEGER)
            case ast.JoinedStr(values=parts):
                return "".join(printed(self._value(each)) for each in parts)
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return " ".join(printed(self._value(each)) for each in parts)
            case ast.FormattedValue(value=value):
                return self._value(value)
            case ast.IfExp(body=first, orelse=last):
                return self._value(first if self._takes_first_arm else last)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return combined("-", 0, self._value(operand))
            case ast.BinOp(left=left, op=sign, right=right):
                first_value = self._value(left)
                if isinstance(first_value, str) and isinstance(sign, ast.Mod):
                    return formatted(first_value, list(map(self._value, getattr(right, "elts", [right]))))
                return combined(SIGNS.get(type(sign), ""), first_value, self._value(right))
            case ast.Call(func=ast.Attribute(value=template, attr="format"), args=given, keywords=named):
                values = {each.arg or "": self._value(each.value) for each in named}
                return formatted(printed(self._value(template)), list(map(self._value, given)), values)
            case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _KINDS:
                return Unknown.INTEGER if name == "len" else converted(self._value(argument), _KINDS[name])
            case ast.Name(id=name):
                return self._named(name, node)
        return Unknown.ANY

    def _named(self, name: str, scope: ast.AST) -> Value:
        """The value of a variable that the nearest scope with that name sets once."""
        while scope in self._parents:
            scope = self._parents[scope]
            if bindings := self._bindings.get((scope, name)):
                statement = self._parents[bindings[0]]
                is_plain = isinstance(statement, ast.Assign | ast.AnnAssign) and self._parents[statement] is scope
                value = getattr(statement, "value", None)
                return self._value(value) if is_plain and value and len(bindings) == 1 else Unknown.ANY
        return Unknown.ANY
