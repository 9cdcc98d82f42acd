"""The kernels of a compiled unit, as a host must call them."""

import re

from kernel_lsp.areas.builtin.program import BODY_PREFIX
from kernel_lsp.areas.launch.facts import Kernel, Parameter
from kernel_lsp.areas.workitem.program import Program, program_of
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.flow.launches import stem
from kernel_lsp.flow.layout import Layout
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.frontends.llvm_ir.model import Value, is_pointer
from kernel_lsp.frontends.llvm_ir.module import Function

_LOCAL_SPACE = 3
_MOST_THREADS = 1024
_NUMBER = re.compile(r"(?:<\d+ x )?(?:(i\d+)|half|bfloat|float|double)>?")


@stage
def compiled_kernels(unit: Unit) -> list[Kernel]:
    """One for each instance of a template. They hold for the unit's configuration, which may rest on a guess."""
    if (program := program_of(unit)) is None:
        return []
    layout, functions = Layout(program.module), program.module.functions.values()
    kernels = (each for each in functions if each.is_definition and program.is_kernel(each) and program.is_own(each))
    return [_kernel(program, layout, each) for each in kernels if not each.name.startswith(BODY_PREFIX)]


def _kernel(program: Program, layout: Layout, function: Function) -> Kernel:
    geometry, values = program.geometry(function), function.signature.parameters
    spaces, types = (_attached(program, function, f"kernel_arg_{each}") for each in ("addr_space", "base_type"))
    if program.is_opencl and len(spaces) == len(types) == len(values):
        parameters = [_opencl_parameter(layout, *each) for each in zip(values, spaces, types, strict=True)]
    else:
        parameters = [_parameter(layout, each) for each in values]
    return Kernel(
        program.title(function),
        program.name_span(function),
        tuple(parameters),
        function.name,
        geometry.required,
        int(geometry.most[0]) if geometry.most[0] < _MOST_THREADS else None,
        _static_bytes(program, layout, function),
    )


def _attached(program: Program, function: Function, attachment: str) -> tuple[Value, ...]:
    node = program.module.node(function.signature.metadata.get(attachment))
    return node.elements if node else ()


def _opencl_parameter(layout: Layout, value: Value, space: Value, spelling: Value) -> Parameter:
    if "*" in spelling.text:
        return Parameter(stem(value), Kind.LOCAL if space.integer == _LOCAL_SPACE else Kind.GLOBAL)
    return Parameter(stem(value), Kind.OTHER) if is_pointer(value.type) else _parameter(layout, value)


def _parameter(layout: Layout, value: Value) -> Parameter:
    if is_pointer(value.type):
        is_struct = any(each.startswith(("byval", "byref")) for each in value.attributes)
        return Parameter(stem(value), Kind.OTHER if is_struct else Kind.GLOBAL)
    if (number := _NUMBER.fullmatch(value.type)) and not value.text.endswith(".coerce"):
        return Parameter(stem(value), Kind.SCALAR, layout.shape(value.type).size, not number[1])
    return Parameter(stem(value), Kind.OTHER)


def _static_bytes(program: Program, layout: Layout, function: Function) -> int:
    module = program.module
    reached = program.calls.reached_from([function.name])
    names = {name for each in reached for name in module.functions[each].references if name not in module.functions}
    variables = (each for each in map(module.variable, names) if each and each.initializer)
    heads = ((each, module.text[each.start : each.end].partition(" global ")[0]) for each in variables)
    return sum(layout.shape(each.type).size for each, head in heads if f"addrspace({_LOCAL_SPACE})" in head)
