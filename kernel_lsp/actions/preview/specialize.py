"""Puts the values into a module, as Proteus does at run time."""

import math
import re
from collections.abc import Iterator

from kernel_lsp.actions.preview.literals import Literal
from kernel_lsp.actions.preview.result import BLOCK, GRID
from kernel_lsp.actions.preview.subject import Subject
from kernel_lsp.actions.preview.values import Values
from kernel_lsp.frontends.llvm_ir.lexer import NAME
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.frontends.llvm_ir.slicing import Replacement, replaced, sliced, uses_replaced
from kernel_lsp.model.text import SourceText, encode

_CALL = rf"(?:tail )?call [^@\n]*@({NAME})\(.*"
_MARKER_CALL = re.compile(r"^ *(?:tail )?call void @_ZN(?:\d+\w+?)?7proteusL?\d+jit_(?:arg|array|object)I.*\n", re.M)
_READING = re.compile(rf"(?<== ){_CALL}", re.ASCII)
# What yields a dimension: NVPTX's intrinsics, then HIP's functions in two generations of ROCm and in our stand-ins.
_DIMENSION = {
    name: re.compile(
        rf"llvm\.nvvm\.read\.ptx\.sreg\.{register}\.([xyz])|_ZL\d+__hip_get_{word}_dim_([xyz])v"
        rf"|_ZNK17__HIP_CoordinatesI\d+__HIP_{word.title()}DimE3__([XYZ])cvjEv|_ZN\d+__hip_builtin_{name}_t8__read_([xyz])Ev"
    )
    for name, register, word in ((GRID, "nctaid", "grid"), (BLOCK, "ntid", "block"))
}
# By default Proteus bounds the indexes on AMD's GPUs only.
_INDEX = {
    GRID: re.compile(r"llvm\.amdgcn\.workgroup\.id\.([xyz])"),
    BLOCK: re.compile(r"llvm\.amdgcn\.workitem\.id\.([xyz])"),
}


def original(subject: Subject) -> Module:
    """The function with what it needs, less the calls that only mark arguments."""
    text = _MARKER_CALL.sub("", sliced(subject.module, [subject.function.name]))
    return Module(SourceText(subject.module.source.path, encode(text)))


def specialized(module: Module, symbol: str, values: Values) -> str:
    function = module.functions[symbol]
    arguments, definitions = {}, []
    edits: list[Replacement] = []
    for given, literal in values.constants:
        if given.position is not None:
            name = f"@kernel_lsp.constant.{given.position}"
            space = given.type.removeprefix("ptr").strip()
            if literal.pointee:
                definitions.append(f"{name} = private {space} constant {literal.pointee}, align 16\n")
            arguments[function.signature.parameters[given.position].text] = name if literal.pointee else literal.text
        elif given.field:
            edits += _captured(module.functions[given.field.operator], given.field.number, literal)
    edits += uses_replaced(module, function, arguments)
    if BLOCK in values.dimensions:
        edits += _launch_bounds(module, function, math.prod(values.dimensions[BLOCK]))
    text = replaced(module.text, edits) + "\n" + "".join(definitions)
    return _READING.sub(lambda call: _reading(call, values), text) if values.dimensions else text


def _captured(operator: Function, number: int, literal: Literal) -> Iterator[Replacement]:
    """Each load of one field of the closure."""
    this = next(each.text for each in operator.signature.parameters if "sret" not in each.attributes)
    closures = {this, "%this1"}
    for load in operator.instructions:
        address = operator.definitions.get(load.operands[0].text) if load.opcode == "load" else None
        if address is None or address.opcode != "getelementptr" or address.operands[0].text not in closures:
            continue
        if [index.integer for index in address.operands[1:]] == [0, number]:
            yield load.start, load.end, f"{load.result} = bitcast {load.type} {literal.text} to {load.type}"


def _reading(call: re.Match[str], values: Values) -> str:
    for name, sizes in values.dimensions.items():
        if found := _DIMENSION[name].fullmatch(call[1]):
            return f"bitcast i32 {sizes[_axis(found)]} to i32"
        if found := _INDEX[name].fullmatch(call[1]):
            return re.sub(r"(range\([^)]*\) )?i32 @", f"range(i32 0, {sizes[_axis(found)]}) i32 @", call[0], count=1)
    return call[0]


def _axis(found: re.Match[str]) -> int:
    return "xyz".index(found[found.lastindex or 0].lower())


def _launch_bounds(module: Module, kernel: Function, threads: int) -> Iterator[Replacement]:
    """In an attribute group of the kernel's own, since its callees may share the old one."""
    is_amd = module.triple.startswith("amdgcn")
    key, value = ("amdgpu-flat-work-group-size", f"1,{threads}") if is_amd else ("nvvm.maxntid", str(threads))
    group = re.compile(r" (#\d+)").search(module.text, kernel.name_range[1], kernel.body_start or kernel.end)
    if group is None:
        return
    start, end = module.ranges[f"attributes {group[1]}"]
    kept = re.sub(rf'"{key}"="[^"]*"', "", module.text[start:end].partition("{")[2].rpartition("}")[0])
    fresh = 1 + max(int(name.partition("#")[2]) for name in module.ranges if name.startswith("attributes #"))
    yield *group.span(1), f"#{fresh}"
    yield start, start, f'attributes #{fresh} = {{{kept} "{key}"="{value}" }}\n'
