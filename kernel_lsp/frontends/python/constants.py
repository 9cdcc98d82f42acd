"""Works out the value of an expression from literals and constants. What only a run can tell is a hole."""

import ast
from typing import Literal

from kernel_lsp.frontends.host.values import Unknown, Value, combined, converted, formatted, printed
from kernel_lsp.frontends.python.names import Names

Arm = Literal["body", "orelse"]
_MOST_STEPS = 200
_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_SIGNS |= {ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitAnd: "&"}
_KINDS = {"int": Unknown.INTEGER, "float": Unknown.REAL}


class Constants:
    def __init__(self, names: Names) -> None:
        self._names, self._steps = names, 0
        self._arm: Arm | None = None

    def value(self, node: ast.expr, arm: Arm | None = None) -> Value:
        """`arm` is the one to take of each choice. Without it, a choice has no value."""
        self._steps, self._arm = 0, arm
        return self._value(node)

    def number(self, node: ast.expr) -> int | float | None:
        return value if isinstance(value := self.value(node), int | float) else None

    def _value(self, node: ast.expr) -> Value:
        self._steps += not isinstance(node, ast.Constant)
        match self._names.resolved(node) if self._steps < _MOST_STEPS else None:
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
            case ast.IfExp() as choice if self._arm:
                return self._value(getattr(choice, self._arm))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return combined("-", 0, self._value(operand))
            case ast.BinOp(left=left, op=sign, right=right):
                return self._operation(self._value(left), sign, right)
            case ast.Call(func=ast.Attribute(value=template, attr="format"), args=given, keywords=named):
                values = {each.arg or "": self._value(each.value) for each in named}
                return formatted(printed(self._value(template)), list(map(self._value, given)), values)
            case ast.Call(func=ast.Name(id="len")):
                return Unknown.INTEGER
            case ast.Call(func=ast.Name(id="str"), args=[argument]):
                return printed(self._value(argument))
            case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _KINDS:
                return converted(self._value(argument), _KINDS[name])
        return Unknown.ANY

    def _operation(self, left: Value, sign: ast.operator, right: ast.expr) -> Value:
        if isinstance(left, str) and isinstance(sign, ast.Mod):
            return formatted(left, list(map(self._value, getattr(right, "elts", [right]))))
        if isinstance(sign, ast.Pow) and left == 2 and isinstance(power := self._value(right), int):
            return combined("<<", 1, power)
        return combined(_SIGNS.get(type(sign), ""), left, self._value(right))
