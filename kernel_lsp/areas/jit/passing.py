"""The IR arguments that a function's text leads to, with no compiler.

A kernel has one for each parameter. On the host, `this` and a large result come first, and x86-64's System V ABI cuts a
small struct into *eightbytes*, each with a register of its own. Other 64-bit ABIs give any struct one argument. A type
that the text does not define is *assumed* to take one argument, and as a result none.
"""

import math
import re
from typing import NamedTuple

from kernel_lsp.areas.jit.layout import Layout, Role, Slot
from kernel_lsp.areas.jit.sites import Parameter
from kernel_lsp.frontends.c import scopes
from kernel_lsp.frontends.c.names import Names, Type
from kernel_lsp.frontends.c.scopes import Declared, parameters_of
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import decode
from kernel_lsp.project.targets import Target

_IN_MEMORY = "memory"
_SIZES = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "ptr": 8, "float": 4, "double": 8, "x86_fp80": 16}
_OF_WORD = {b"bool": "i1", b"_Bool": "i1", b"char": "i8", b"short": "i16", b"long": "i64", b"float": "float"}
_STANDARD = re.compile(rb"u?int(8|16|32|64)_t|s?size_t|ptrdiff_t|u?intptr_t")
_INTEGER_REGISTERS, _VECTOR_REGISTERS = 6, 8
_DEEPEST = 6


class Passing(NamedTuple):
    layout: Layout
    assumed: dict[int, str]
    """By the number of the first parameter whose index rests on it, the type that was assumed."""


class _Object(NamedTuple):
    size: int
    alignment: int
    scalars: tuple[tuple[int, str], ...]
    """Each with its offset. Of a large object, only the first."""
    is_trivial: bool = True


def passing_of(function: Declared, names: Names, triple: str, *, has_this: bool, at: Span) -> Passing:
    target = Target.of(triple)
    is_kernel = b"__global__" in names.macros.expanded(b" ".join(function.words))
    splits = target.arch == "x86_64" and target.system != "windows" and not is_kernel
    slots, assumed = [], {}
    if (result := names.type_of(function)).name != b"void" and function.type and not is_kernel:
        returned = _object(result, names)
        if returned is None or (result.tag and not result.is_indirect and not splits):
            assumed[0] = decode(function.type)
        if returned and (returned.size > 16 or not returned.is_trivial):
            slots.append(Slot("ptr", Role.RETURN))
    slots += [Slot("ptr", Role.THIS)] * has_this
    parameters = []
    for number, declared in enumerate(parameters_of(function)):
        if b"." in declared.words:  # A pack.
            break
        type_ = names.type_of(declared)
        passed = _object(type_._replace(is_indirect=type_.is_indirect or bool(type_.extents), extents=()), names)
        if passed is None:
            types = ["i64"]
            assumed |= {} if is_kernel else {number: decode(declared.type)}
        elif _is_aggregate(type_):
            types = _in_registers(passed, slots) if splits else [_IN_MEMORY]
        else:
            types = [passed.scalars[0][1]]
        slots += [Slot(each, parameter=number) for each in types]
        spelled = re.sub(rb"\b%b\b" % re.escape(declared.name), b"", declared.spelled)
        parameters.append(Parameter(decode(declared.name), " ".join(decode(spelled).split()), at))
    return Passing(Layout(tuple(slots), tuple(parameters)), assumed)


def _is_aggregate(type_: Type) -> bool:
    return type_.tag is not None and type_.tag.type != b"enum" and not (type_.is_indirect or type_.extents)


def _scalar(type_: Type) -> str | None:
    words = type_.name.split()
    if type_.is_indirect:
        return "ptr"
    if type_.tag and type_.tag.type == b"enum":
        return _scalar(Type(type_.tag.bases[0])) if type_.tag.bases else "i32"
    if b"double" in words:
        return "x86_fp80" if b"long" in words else "double"
    if type_.is_fundamental and b"half" not in words:
        return next((_OF_WORD[each] for each in words if each in _OF_WORD), "i32")
    standard = _STANDARD.fullmatch(type_.name)
    return f"i{decode(standard[1] or b'64')}" if standard else None


def _object(type_: Type, names: Names, depth: int = 0) -> _Object | None:
    """None if the text does not tell."""
    extents = [names.macros.expanded(each).strip() for each in type_.extents]
    if not all(each.isdigit() and len(each) < 10 for each in extents) or depth > _DEEPEST:
        return None
    if scalar := _scalar(type_):
        element: _Object | None = _Object(_SIZES[scalar], _SIZES[scalar], ((0, scalar),))
    else:
        element = type_.tag and _record(type_.tag, names, depth)
    if element is None:
        return None
    count = math.prod(map(int, extents))
    scalars = tuple(
        (at * element.size + offset, kind) for at in range(min(count, 16)) for offset, kind in element.scalars
    )
    return element._replace(size=element.size * count, scalars=scalars[:16])


def _record(tag: Declared, names: Names, depth: int) -> _Object | None:
    name = re.escape(tag.name)
    own = names.own_members(tag)
    fields = [each for each in own if each.role is scopes.Role.VARIABLE and b"static" not in each.words]
    if any(each.inner.startswith(b":") for each in fields):  # Bit-fields.
        return None
    special = rb"\bvirtual\b|(?:~%b\s*\(|\b%b\s*\(\s*(?:const\s+)?%b\s*&[^,)]*)\)(?![\s\w]*=\s*default)" % ((name,) * 3)
    size, alignment, scalars, is_trivial = 0, 1, [], not (tag.name and re.search(special, tag.inner))
    for declared in (*(Declared(b"", scopes.Role.VARIABLE, each) for each in tag.bases), *fields):
        if (part := _object(names.type_of(declared), names, depth + 1)) is None:
            return None
        start = 0 if tag.type == b"union" else _rounded(size, part.alignment)
        scalars += [(start + offset, kind) for offset, kind in part.scalars]
        size, alignment = max(size, start + part.size), max(alignment, part.alignment)
        is_trivial &= part.is_trivial
    return _Object(_rounded(size, alignment), alignment, tuple(scalars), is_trivial)


def _rounded(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _in_registers(passed: _Object, earlier: list[Slot]) -> list[str]:
    if not passed.is_trivial:
        return ["ptr"]
    if passed.size > 16 or passed.alignment > 8:
        return [_IN_MEMORY]
    types = [_eightbyte(passed, start) for start in range(0, passed.size, 8)]
    taken = [*types, *(each.type for each in earlier if each.type not in (_IN_MEMORY, "x86_fp80"))]
    vectors = sum("float" in each or each == "double" for each in taken)
    lacks_vectors = vectors > _VECTOR_REGISTERS and any("float" in each or each == "double" for each in types)
    lacks_integers = len(taken) - vectors > _INTEGER_REGISTERS and any(each[0] in "ip" for each in types)
    return [_IN_MEMORY] if lacks_vectors or lacks_integers else types


def _eightbyte(passed: _Object, start: int) -> str:
    inside = {(offset, kind) for offset, kind in passed.scalars if start <= offset < start + 8}
    kinds = {kind for _, kind in inside}
    if len(inside) == 1:
        return "i8" if kinds == {"i1"} else kinds.pop()
    if kinds <= {"float", "double"}:
        return "double" if "double" in kinds else "<2 x float>"
    return f"i{8 * min(passed.size - start, 8)}"
