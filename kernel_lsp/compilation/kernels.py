"""The kernels that a file's text declares, whether or not they compile."""

from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.c.declarations import Declaration, Index, index_of
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.frontends.c.template_uses import instance_count
from kernel_lsp.frontends.c.uses import Uses
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import decode
from kernel_lsp.project.languages import Language

DEVICE_WORDS = frozenset({b"__global__", b"__device__"})
_MOST_INSTANCES = 48


class DeclaredKernel(NamedTuple):
    name: str
    span: Span
    start: int
    """Byte offsets in the file: `start` and `end` enclose the whole definition."""
    name_start: int
    end: int
    is_empty: bool


def kernel_words(language: Language) -> frozenset[bytes]:
    return frozenset({b"kernel", b"__kernel"} if language.is_opencl else {b"__global__"})


@stage
def declaration_index(unit: Unit) -> Index:
    """Of all of the file's code."""
    return Index.of(unit.written[unit.path])


def _other_texts(unit: Unit) -> dict[str, bytes]:
    paths = (path for path in (unit.main, *unit.includes.headers) if path != unit.path)
    return {path: unit.written_text(path) for path in paths}


def header_indexes(unit: Unit) -> dict[str, Index]:
    """Of the project's other files that are compiled with this one."""
    return {path: index_of(data) for path, data in _other_texts(unit).items()}


@stage
def macro_words(unit: Unit) -> MacroWords:
    return MacroWords((unit.written[unit.path], *_other_texts(unit).values()), unit.snapshot.command.flags)


@stage
def uses_in(unit: Unit) -> Uses:
    indexes = (*header_indexes(unit).values(), declaration_index(unit))
    return Uses(macro_words(unit), (each for index in indexes for each in index.declarations))


@stage
def heavily_instantiated(unit: Unit) -> frozenset[Declaration]:
    """The kernels with so many instances that compiling all would take minutes, and show no more than a few do."""
    index = declaration_index(unit)
    kernels = [index.at_offset(each.name_start)[1] for each in declared_kernels(unit)]
    if includer := header_indexes(unit).get(unit.context.includer or ""):
        kernels += (each for each in includer.declarations if b"__global__" in uses_in(unit).signature_words(each))
    templates = [each for each in kernels if each.kind is Kind.FUNCTION and each.heads[0].is_template]
    return frozenset(each for each in templates if instance_count(uses_in(unit), each, {}) > _MOST_INSTANCES)


@stage
def declared_kernels(unit: Unit) -> list[DeclaredKernel]:
    """Those with a body, under any condition. One that a macro defines whole shows only in the IR."""
    index, macros, wanted = declaration_index(unit), macro_words(unit), kernel_words(unit.language)
    kernels = []
    for offset, declaration in zip(index.starts, index.declarations, strict=False):
        if wanted.isdisjoint(macros.expanded(declaration.head_words)):
            continue

        for (start, end, body, _), head in zip(declaration.parts, declaration.heads, strict=True):
            if body is None or head.name is None:
                continue
            if not wanted.isdisjoint(
                macros.expanded(frozenset(WORD.findall(declaration.code, start, start + head.name.start)))
            ):
                at = offset + start + head.name.start
                kernels.append(
                    DeclaredKernel(
                        decode(b"::".join((*declaration.namespaces, head.name.text))),
                        unit.source.span_of_bytes(at, at + len(head.name.text)),
                        offset + max(start, declaration.code_start),
                        at,
                        offset + end,
                        not declaration.code[body + 1 : end - 1].strip(),
                    )
                )
    return kernels
