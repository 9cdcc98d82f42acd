"""Proteus's runtime constants, and the type that it gives each IR argument."""

import re
from enum import IntEnum
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import is_pointer


class ConstantType(IntEnum):
    NONE = 0
    BOOL = 1
    INT8 = 2
    INT32 = 3
    INT64 = 4
    FLOAT = 5
    DOUBLE = 6
    LONG_DOUBLE = 7
    PTR = 8
    STATIC_ARRAY = 9
    VECTOR = 10
    ARRAY = 11
    OBJECT = 12

    @property
    def is_scalar(self) -> bool:
        return ConstantType.BOOL <= self <= ConstantType.PTR


_TYPE_OF_SCALAR = {
    "i1": ConstantType.BOOL,
    "i8": ConstantType.INT8,
    "i32": ConstantType.INT32,
    "i64": ConstantType.INT64,
    "float": ConstantType.FLOAT,
    "double": ConstantType.DOUBLE,
    **dict.fromkeys(("x86_fp80", "fp128", "ppc_fp128"), ConstantType.LONG_DOUBLE),
}
_SEQUENCE = re.compile(r"([\[<])(\d+) x (.+)[\]>]")


def type_of(ir_type: str) -> ConstantType | None:
    """None where the pass aborts with "Unknown Type"."""
    if is_pointer(ir_type):
        return ConstantType.PTR
    if sequence := _SEQUENCE.fullmatch(ir_type):
        return ConstantType.STATIC_ARRAY if sequence[1] == "[" else ConstantType.VECTOR
    return _TYPE_OF_SCALAR.get(ir_type)


def elements_of(ir_type: str) -> tuple[int, str] | None:
    """The length and the element type of an IR array or vector."""
    sequence = _SEQUENCE.fullmatch(ir_type)
    return (int(sequence[2]), sequence[3]) if sequence else None


def type_numbered(number: int | None) -> ConstantType | None:
    return ConstantType(number) if number is not None and 0 < number <= ConstantType.OBJECT else None


def type_name(number: int | None) -> str:
    known = type_numbered(number)
    return known.name if known else "unset" if number is None else f"type {number}"


class Constant(NamedTuple):
    """An `rc` entry. Positions start at 0."""

    arg: int
    type: ConstantType
    elt_type: int | None = None
    num_elts: int | None = None
    num_elts_pos: int | None = None
    num_elts_type: int | None = None
    size: int | None = None
    pass_by_value: bool | None = None

    def as_json(self) -> dict[str, int | bool]:
        present = {key.replace("_", "-"): value for key, value in self._asdict().items() if value is not None}
        return {key: value if isinstance(value, bool) else int(value) for key, value in present.items()}
