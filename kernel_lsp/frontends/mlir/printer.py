"""Writes attributes as text."""

from collections.abc import Callable, Iterator
from typing import Any

from kernel_lsp.frontends.mlir.enumerations import ENCODINGS, OPERATIONS, Enumeration
from kernel_lsp.frontends.mlir.model import LOCATIONS, Attribute, Integer, Value
from kernel_lsp.frontends.mlir.scanner import quoted
from kernel_lsp.frontends.mlir.schema import SCHEMA, Field, Plain

_CONVERT = OPERATIONS.numbers["DW_OP_LLVM_convert"]
_BRACKETED = ("retainedNodes", "annotations")


class Printer:
    """`alias_of` names what is not to be spelled out where it is used."""

    def __init__(self, alias_of: Callable[[Attribute], str | None], *, has_brackets: bool = False) -> None:
        self._alias_of, self._has_brackets = alias_of, has_brackets
        self._distinct: dict[Attribute, int] = {}

    def value(self, value: Value) -> str:
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, str):
            return quoted(value)
        if isinstance(value, Integer):
            return f"{value.value} : {value.type}"
        return self._alias_of(value) or self.spelled_out(value)

    def spelled_out(self, attribute: Attribute) -> str:
        kind, get = attribute.kind, attribute.get
        if kind in LOCATIONS:
            return f"loc({self._location(attribute)})"
        if kind == "distinct":
            return f"distinct[{self._distinct.setdefault(attribute, len(self._distinct))}]<>"
        if kind == "array":
            return f"[{self._list(get('items'))}]"
        if kind == "symbol":
            return f"@{quoted(get('name'))}"
        if kind not in SCHEMA:
            return str(get("text", "unit"))
        if kind == "di_null_type":
            return "#llvm.di_null_type"
        if kind == "di_file":
            return f"#llvm.di_file<{quoted(get('name'))} in {quoted(get('directory'))}>"
        if kind == "di_expression_elem":
            return operation_text(attribute)
        if kind == "di_expression":
            operations = ", ".join(map(operation_text, get("operations", ())))
            return f"#llvm.di_expression<[{operations}]>" if operations else "#llvm.di_expression<>"
        fields = [f"{field.name} = {self._field(field, value)}" for field, value in _shown_fields(attribute)]
        return f"#llvm.{kind}<{', '.join(fields)}>"

    def _list(self, items: tuple[Value, ...]) -> str:
        return ", ".join([self.value(item) for item in items])

    def _field(self, field: Field, value: Any) -> str:
        if field.is_list:
            return f"[{self._list(value)}]" if self._has_brackets and field.name in _BRACKETED else self._list(value)
        if isinstance(field.type, Enumeration):
            return field.type.spell(value) or str(value)
        return (
            str(value)
            if field.type in (Plain.NUMBER, Plain.OPTIONAL_NUMBER)
            else self.value(bool(value) if field.type is Plain.FLAG else value)
        )

    def _location(self, location: Attribute) -> str:
        get = location.get
        if location.kind == "file":
            return quoted(get("name")) + _numbers(get("numbers"))
        if location.kind == "name":
            return f"{quoted(get('name'))}({self._location(get('child'))})"
        if location.kind == "callsite":
            return f"callsite({self._location(get('callee'))} at {self._location(get('caller'))})"
        if location.kind == "fused":
            metadata = "" if get("metadata") is None else f"<{self.value(get('metadata'))}>"
            return f"fused{metadata}[{', '.join([self._location(child) for child in get('children')])}]"
        return "unknown"


def _shown_fields(attribute: Attribute) -> Iterator[tuple[Field, Any]]:
    for name, field in SCHEMA[attribute.kind].items():
        if name in attribute.fields:
            yield field, attribute.fields[name]
        elif (field.is_required or field.was_required) and not attribute.get("isRecSelf"):
            if field.is_default(0):
                yield field, 0
            elif field.type is Plain.STRING:
                yield field, ""


def _numbers(numbers: tuple[int, ...]) -> str:
    start = "".join(f":{number}" for number in numbers[:2]) or ":0"
    end = {3: " to :{2}", 4: " to {2}:{3}"}.get(len(numbers), "")
    return start + end.format(*numbers)


def operation_text(element: Attribute) -> str:
    opcode, arguments = element.get("opcode", 0), [str(argument) for argument in element.get("arguments", ())]
    if opcode == _CONVERT and len(arguments) > 1:
        arguments[1] = ENCODINGS.spell(int(arguments[1])) or arguments[1]
    return (OPERATIONS.spell(opcode) or str(opcode)) + (f"({', '.join(arguments)})" if arguments else "")
