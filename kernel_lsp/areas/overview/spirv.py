"""Reads the overviews of a SPIR-V module's entry points."""

from collections.abc import Iterator

from kernel_lsp.areas.decoration.analysis import spirv_of
from kernel_lsp.areas.overview.table import Overview
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.spirv.model import Module, Op
from kernel_lsp.model.span import Span

_WORKGROUP = 4
_PHYSICAL_32 = 1
_DEEPEST = 32


def overviews(unit: Unit, at: Span | None = None) -> Iterator[Overview]:
    module = spirv_of(unit)
    bodies = _bodies(module)
    for entry in () if module.errors or module.gaps else module.ops:
        span = module.span(entry.start, entry.end)
        if entry.name != "OpEntryPoint" or not (at is None or span.touches(at)):
            continue
        ops = _reached(module, bodies, entry.text(1))
        variables = (op for op in ops if op.name == "OpVariable" and op.number(0) == _WORKGROUP)
        pointers = (module.definitions.get(op.type) for op in variables)
        size = sum(_shape(module, each.text(1), {})[0] for each in pointers if each)
        parameters = (op for op in bodies.get(entry.text(1), ()) if op.name == "OpFunctionParameter")
        types = filter(None, (module.definitions.get(op.type) for op in parameters))
        is_given = any(each.name == "OpTypePointer" and each.number(0) == _WORKGROUP for each in types)
        barriers = tuple(module.span(op.start, op.end) for op in ops if op.name == "OpControlBarrier")
        yield Overview(entry.text(2), span, 1, "Local memory", size, is_given, barriers, None)


def _bodies(module: Module) -> dict[str, list[Op]]:
    bodies: dict[str, list[Op]] = {}
    body: list[Op] = []
    for op in module.ops:
        if op.name in ("OpFunction", "OpFunctionEnd"):
            body = bodies.setdefault(op.result, []) if op.result else []
        body.append(op)
    return bodies


def _reached(module: Module, bodies: dict[str, list[Op]], function: str) -> list[Op]:
    """The instructions of a function and of its callees, and those that define what they use."""
    found = dict.fromkeys(bodies.get(function, ()))
    for op in (waiting := list(found)):
        for name in map(op.text, range(len(op.operands))):
            new = [each for each in bodies.get(name, [module.definitions.get(name)]) if each and each not in found]
            found |= dict.fromkeys(new)
            waiting += new
    return waiting


def _shape(module: Module, name: str, known: dict[str, tuple[int, int]], depth: int = 0) -> tuple[int, int]:
    """The size and the alignment of a type, as in OpenCL C."""
    op = module.definitions.get(name)
    if op is None or depth > _DEEPEST or name in known:
        return known.get(name, (0, 1))
    if op.name == "OpTypeStruct":
        size, alignment = 0, 1
        for part, step in (_shape(module, op.text(each), known, depth + 1) for each in range(len(op.operands))):
            size, alignment = size + -size % step + part, max(alignment, step)
        size += -size % alignment
    elif op.name == "OpTypeArray":
        length = module.definitions.get(op.text(1))
        size, alignment = _shape(module, op.text(0), known, depth + 1)
        size *= (length and length.number(0)) or 0
    elif op.name == "OpTypeVector":
        count = op.number(1) or 1
        size = alignment = _shape(module, op.text(0), known, depth + 1)[1] * (4 if count == 3 else count)
    elif op.name == "OpTypePointer":
        is_narrow = any(each.name == "OpMemoryModel" and each.number(0) == _PHYSICAL_32 for each in module.ops)
        size = alignment = 4 if is_narrow else 8
    else:
        size = alignment = max((op.number(0) or 8) // 8, 1)
    known[name] = size, alignment
    return size, alignment
