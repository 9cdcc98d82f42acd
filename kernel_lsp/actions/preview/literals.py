"""From a value as people write it to a constant as LLVM reads it."""

import math
import re
import struct
from typing import NamedTuple

from kernel_lsp.actions.preview.inputs import Input, holds
from kernel_lsp.areas.jit.constants import ConstantType, elements_of
from kernel_lsp.flow.variables import bits_of, wrapped
from kernel_lsp.frontends.llvm_ir.model import is_pointer

_ELEMENT_TYPES: dict[int | None, str] = {
    ConstantType.BOOL: "i8",
    ConstantType.INT8: "i8",
    ConstantType.INT32: "i32",
    ConstantType.INT64: "i64",
    ConstantType.FLOAT: "float",
    ConstantType.DOUBLE: "double",
}
_LONG_DOUBLES = ("x86_fp80", "fp128")
_MOST_THREADS = 1024


class Unfit(Exception):
    """The message says what would fit."""


class Literal(NamedTuple):
    text: str
    pointee: str = ""
    """Instead of `text`: the type and contents of a constant that the argument points to."""


def literal_for(given: Input, text: str) -> Literal:
    constant = given.constant
    if constant and holds(given, ConstantType.ARRAY) and is_pointer(given.type):
        element = _ELEMENT_TYPES.get(constant.elt_type)
        if element is None:
            raise Unfit("an element type that Proteus supports, in its annotation")
        items = _items(element, text, constant.num_elts)
        return Literal("", f"[{len(items)} x {element}] [{', '.join(items)}]")
    if constant and holds(given, ConstantType.OBJECT) and is_pointer(given.type):
        if not re.fullmatch(r"([0-9a-fA-F]{2})+", text) or len(text) // 2 != (constant.size or len(text) // 2):
            raise Unfit(f"its {constant.size} bytes in the order of memory, as two hexadecimal digits each")
        escaped = re.sub("(..)", r"\\\1", text)
        return Literal("", f'[{len(text) // 2} x i8] c"{escaped}"')
    if sequence := elements_of(given.type):
        return Literal(given.type[0] + ", ".join(_items(sequence[1], text, sequence[0])) + given.type[-1])
    return Literal(scalar(given.type, text))


def _items(element: str, text: str, length: int | None) -> list[str]:
    items = [item.strip() for item in text.strip("[]{}").split(",")]
    if not all(items) or len(items) != (length or len(items)):
        raise Unfit(f"a list of {length or 'its'} elements, as in [1,2,3]")
    return [f"{element} {scalar(element, item)}" for item in items]


def scalar(ir_type: str, text: str) -> str:
    if bits := bits_of(ir_type):
        number = integer(text)
        if bits == 1 and number not in (0, 1):
            raise Unfit("true or false")
        if number is None or not -(1 << (bits - 1)) <= number < 1 << bits:
            raise Unfit(f"an integer of {bits} bits")
        return str(wrapped(number, ir_type))
    if is_pointer(ir_type):
        address = 0 if text in ("null", "nullptr", "NULL") else integer(text)
        if address is None or not 0 <= address < 1 << 64:
            raise Unfit("an address or null; to give its elements, annotate it with `jit_array`")
        return f"inttoptr (i64 {address} to {ir_type})"
    if ir_type not in ("float", "double", *_LONG_DOUBLES):
        raise Unfit(f"a type that Proteus can specialize, which `{ir_type}` is not")
    real = _real(ir_type, text)
    return _long_double(ir_type, real) if ir_type in _LONG_DOUBLES else f"0x{struct.pack('>d', real).hex().upper()}"


def integer(text: str) -> int | None:
    """As in C++, less the octal form, which would surprise."""
    if text in ("true", "false"):
        return int(text == "true")
    found = re.fullmatch(r"([-+]?(?:0[xX][0-9a-fA-F]{1,40}|0[bB][01]{1,128}|0|[1-9][0-9]{0,40}))[uUlL]{0,3}", text)
    return int(found[1], 0) if found else None


def _real(ir_type: str, text: str) -> float:
    try:
        real = float(re.sub(r"(?<=[\d.])[fFlL]$", "", text))
        rounded = float(struct.unpack(">f", struct.pack(">f", real))[0]) if ir_type == "float" else real
    except (ValueError, OverflowError):
        rounded = math.inf
    if math.isinf(rounded) and text.lstrip("+-").lower() not in ("inf", "infinity"):
        raise Unfit(f"a number in the range of a `{'float' if ir_type == 'float' else 'double'}`")
    return rounded


def _long_double(ir_type: str, real: float) -> str:
    """Proteus too passes the value through a `double`."""
    fraction, exponent = math.frexp(abs(real))
    if math.isfinite(real):
        head, significand = (exponent + 16382 if real else 0), int(fraction * 2**64)
    else:
        head, significand = 0x7FFF, (3 if math.isnan(real) else 2) << 62
    head |= 0x8000 if math.copysign(1, real) < 0 else 0
    if ir_type == "x86_fp80":
        return f"0xK{head:04X}{significand:016X}"
    whole = head << 112 | (significand % 2**63) << 49
    return f"0xL{whole % 2**64:016X}{whole >> 64:016X}"


def dimensions(text: str, *, of_block: bool) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-9][0-9]{0,9}([,x][1-9][0-9]{0,9}){0,2}", plain := re.sub(r"[\s\[\]()]", "", text)):
        raise Unfit("one to three sizes from 1 up, as in 16,16")
    sizes = (*map(int, re.split("[,x]", plain)), 1, 1)[:3]
    if of_block and math.prod(sizes) > _MOST_THREADS:
        raise Unfit(f"sizes that make at most {_MOST_THREADS} threads")
    if max(sizes) >= 2**31:
        raise Unfit("sizes below 2147483648")
    return sizes


def spelled(ir_type: str, number: int | float) -> str:
    """The shortest text that reads back as the same value."""
    if ir_type == "i1":
        return "true" if number else "false"
    if ir_type == "float":
        exact = scalar(ir_type, repr(number))
        shorter = (f"{number:.{digits}g}" for digits in range(6, 10))
        return next(text for text in shorter if scalar(ir_type, text) == exact)
    return repr(number)
