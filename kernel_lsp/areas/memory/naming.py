"""Names the interpreter's arrays, cells, threads and instructions as the source does."""

import re
from math import prod

from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.frontends.clang.nvcc_dialect import SLOT_SUFFIX
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.program import DYNAMIC
from kernel_lsp.interpreter.values import Region
from kernel_lsp.model.span import Span

_SUBSCRIPTS = re.compile(r"(?:\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\])*")
_DIMENSION = re.compile(r"\[(\d+) x (.*)\]")


def variable_name(name: str) -> str:
    """From its name in the IR, with the sigil."""
    if name[0] == "%":
        stem = re.split(r"[. *]", name[1:])[0]
        return stem if stem and not stem.isdigit() else name.rstrip("*")
    plain = re.sub(r"(\.\d+)+$", "", name[1:])
    return re.split(r"::|\.", demangle(plain))[-1].removesuffix(SLOT_SUFFIX)


def array_name(subject: Subject, region: Region) -> str:
    return variable_name(_declared(subject, region)[0])


def _declared(subject: Subject, region: Region) -> tuple[str, str]:
    """The name and the type. Dynamic shared memory goes by the name of the first array that is declared in it."""
    if region.name != DYNAMIC:
        return region.name, region.type
    module = subject.program.module
    name = next(each for each in module.variable_names if subject.program.variable(f"@{each}") is region)
    variable = module.variable(name)
    return f"@{name}", variable.type if variable else ""


def dimensions(type_name: str) -> tuple[list[int], str]:
    """An array's lengths, and the type of its elements."""
    lengths = []
    while found := _DIMENSION.fullmatch(type_name):
        lengths.append(int(found[1]))
        type_name = found[2]
    return lengths, type_name


def cell_name(subject: Subject, region: Region, offset: int | None, site: Instruction) -> str:
    name, type_name = _declared(subject, region)
    name, (lengths, element) = variable_name(name), dimensions(type_name)
    if offset is None:
        return f"a cell of `{name}`"
    if not type_name:
        has_type = site.opcode in ("load", "store") or site.type != "void"
        lengths, element = [0], _pointee(subject, region) or (site.type if has_type else "i8")
    index, indices = offset // (subject.program.layout.shape(element).size or 1), list[int]()
    for length in lengths[:0:-1]:
        index, within = divmod(index, length or 1)
        indices.insert(0, within)
    return f"`{name}{''.join(f'[{each}]' for each in [index, *indices][: len(lengths)])}`"


def _pointee(subject: Subject, region: Region) -> str | None:
    users = subject.body.graph.function.users.get(region.name, ())
    return next((each.type for each in users if each.opcode == "getelementptr"), None)


def extent_of(subject: Subject, region: Region, launched_bytes: int | None) -> str:
    name, (lengths, _) = array_name(subject, region), dimensions(region.type)
    if launched_bytes is not None:
        return f"the launch gives `{name}` {launched_bytes} bytes"
    if not lengths:
        return f"`{name}` starts at 0" if region.size is None else f"`{name}` has {region.size} bytes"
    return f"`{name}` has {' by '.join(map(str, lengths))} element{'s' * (prod(lengths) > 1)}"


def thread_name(subject: Subject, extents: tuple[int, ...], lane: int) -> str:
    ids = [lane // prod(extents[:axis]) % extents[axis] for axis in range(3) if prod(extents[axis:]) > 1]
    text = str(lane) if len(ids) < 2 else f"({', '.join(map(str, ids))})"
    return f"{subject.body.program.member} {text}"


def places(subject: Subject, site: Instruction) -> list[Span]:
    """Where it stands in the user's code, then the calls that lead there. An access covers its subscripts."""
    body = subject.body
    spans = [each.span for each in body.sites(site)] or [body.span(site)]
    if site.opcode in ("load", "store") and subject.unit.language.is_source and not body.library_call(site):
        address = body.graph.function.definitions.get(site.operands[site.opcode == "store"].text)
        start = body.own_span(address) if address and site.opcode == "store" else None
        start = start if start and start[:2] == spans[0][:2] else spans[0]
        line = subject.unit.files.text(start.path).line(start.line)
        if line[start.column - 1 : start.end_column - 1].isidentifier():
            subscripts = _SUBSCRIPTS.match(line, start.end_column - 1)
            spans[0] = start._replace(end_column=subscripts.end() + 1) if subscripts else start
    return spans


def place(subject: Subject, site: Instruction) -> Span:
    """The innermost in the kernel's own file."""
    spans = places(subject, site)
    return next((each for each in spans if each.path == spans[-1].path), spans[0])
