"""OpenCL kernels that stand as strings in a C or C++ file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernel_lsp.context import absent
from kernel_lsp.context.lexing import KERNEL, code_of
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.opencl import Search
from kernel_lsp.context.trial import amended
from kernel_lsp.context.wrappers import Piece, only, raw_strings, stringified
from kernel_lsp.model.span import Span
from kernel_lsp.project.context import Context
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Command
from kernel_lsp.unit import Unit

MOST_STRINGS = 32
_ANY_KERNEL = re.compile(rb"kernel\s+(?:void|__attribute__)")
_TEST = re.compile(r"(?:^|[/_])(?:unit)?tests?[/_.]", re.IGNORECASE)
_METAL = re.compile(rb"metal_stdlib|\[\[\s*(?:buffer|thread_position)")
_PLACEHOLDER = re.compile(rb"[$@]|\{\{\s*\w+\s*\}\}|[(,=\s]%(?:[sdu]\b|\(\w+\)|\d+%)|<[A-Z_]+>|\{\d*\}\s*[\w*]")
_JOINED_AFTER = re.compile(rb'\)[^\s"]{0,16}"\s*(?:\+|<<)')
_JOINED_BEFORE = re.compile(rb'(?:\+=?|<<|append\s*\()\s*R"[^\s(]{0,16}\(\Z')


def embedded_units(host: Unit, near: Neighbours) -> Iterator[Unit]:
    data = host.snapshot.data
    if not _ANY_KERNEL.search(data):
        return
    pieces = _joined(data, sorted([*raw_strings(data), *stringified(data)]))
    programs = [group for group in pieces if _is_program(_text(data, group))]
    for group in programs[MOST_STRINGS:][:1]:
        host.skip(_start(host, group), f"only the first {MOST_STRINGS} strings with OpenCL kernels were checked")
    for group in programs[:MOST_STRINGS]:
        helpers = [piece for other in pieces if other < group and other not in programs for piece in other]
        yield _settled(host, near, group, helpers)


def _joined(data: bytes, pieces: list[Piece]) -> list[list[Piece]]:
    """Literals that follow each other are one string."""
    groups: list[list[Piece]] = []
    code = code_of(data)
    for piece in pieces:
        if groups and not code[groups[-1][-1].end : piece.start].strip():
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _text(data: bytes, group: list[Piece]) -> bytes:
    return code_of(b"".join(data[piece.start : piece.end] for piece in group))


def _is_program(code: bytes) -> bool:
    return bool(KERNEL.search(code)) and b"{" in code and not _METAL.search(code)


def _start(host: Unit, group: list[Piece]) -> Span:
    return host.source.span_of_bytes(group[0].start - 1, group[0].start)


def _settled(host: Unit, near: Neighbours, group: list[Piece], helpers: list[Piece]) -> Unit:
    data = host.snapshot.data
    # The build's flags are the host compiler's; only those of the settings can be meant for the kernel.
    flags = tuple(flag for flag in host.settings.compile_flags if flag.startswith(("-D", "-cl-")))
    snapshot = replace(host.snapshot, language=Language.OPENCL, command=Command(flags), other_builds=())
    step = f"the string on line {_start(host, group).line} is checked as OpenCL"
    context = Context({host.path: only(data, group)}, steps=(step,))
    unit = Unit(snapshot, replace(host.bench, interactive=False), context)
    unit.files = host.files
    names = absent.unknown_names(unit.as_written().errors)
    if needed := [each for each in helpers if any(name.encode() in data[each.start : each.end] for name in names)]:
        trial = amended(unit, "earlier strings are read first", texts={host.path: only(data, [*needed, *group])})
        unit = trial if len(trial.as_written().errors) < len(unit.as_written().errors) else unit
    unit = Search(unit, near).run()
    errors = unit.as_written().errors
    if errors and (doubt := _why_errors_may_be_meant(near.shown(host.path), data, group)):
        unit.context = replace(unit.context, excused=frozenset(errors))
        reason = f"this OpenCL text does not compile, and was not checked. {doubt}: {errors[0].message}"
        unit.shortfalls.gaps[:] = []
        unit.skip(_start(host, group), reason)
    return unit


def _why_errors_may_be_meant(name: str, data: bytes, group: list[Piece]) -> str | None:
    start, end = group[0].start, group[-1].end
    is_joined = _JOINED_AFTER.match(data, end) or _JOINED_BEFORE.search(data[max(start - 200, 0) : start])
    if is_joined or _PLACEHOLDER.search(_text(data, group)):
        return "The program seems to complete it when it runs"
    return "In a test, that may be meant" if _TEST.search(name) else None
