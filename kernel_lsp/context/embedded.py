"""OpenCL kernels that stand as strings in a C or C++ file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import absent, literals
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.opencl import Search
from kernel_lsp.context.trial import amended
from kernel_lsp.context.wrappers import Piece, only, raw_strings, stringified, text_of
from kernel_lsp.frontends.c.lexer import KERNEL, code_of, uncommented
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.context import Context
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Command

MOST_STRINGS = 32
_ANY_KERNEL = re.compile(rb"kernel\s+(?:void|__attribute__)")
_KERNEL_IN_ANY_FORM = re.compile(rb"\b(__kernel|kernel(?=[^;{}]{1,400}?\b(?:__)?(?:global|local|image\w+)\b))\s+void\s")
_DECLARATION = re.compile(rb"kernel\s|#\s*define\s|typedef\s|\)\s*(?:\\n[\s\"]*)?\{")
_UNREAD = "this OpenCL kernel was not checked"
_WAY_OUT = "Put it in a raw string, or in a file of its own"
_ENDS_A_VARIABLE = re.compile(rb'"[\s\\]*(?:,?\s*\}\s*)?;')
_STARTS_A_VARIABLE = re.compile(rb'(?:char|string|auto)\b[^;{}()=]{1,200}=[\s\\{]*"\Z')
_TEST = re.compile(r"(?:^|[/_])(?:unit)?tests?[/_.]", re.IGNORECASE)
_METAL = re.compile(rb"metal_stdlib|\[\[\s*(?:buffer|thread_position)")
_PLACEHOLDER = re.compile(rb"[$@]|\{\{\s*\w+\s*\}\}|[(,=\s]%(?:[sdu]\b|\(\w+\)|\d+%)|<[A-Z_]+>|\{\d*\}\s*[\w*]")
_JOINED_AFTER = re.compile(rb'\)[^\s"]{0,16}"\s*(?:\+|<<)')
_JOINED_BEFORE = re.compile(rb'(?:\+=?|<<|append\s*\()\s*R"[^\s(]{0,16}\(\Z')


def embedded_units(host: Unit, near: Neighbours) -> Iterator[Unit | Cause]:
    data = host.snapshot.data
    if not _ANY_KERNEL.search(data):
        return
    wrapped = sorted([*raw_strings(data), *stringified(data)])
    pieces = sorted([*_joined(data, wrapped), *([piece] for piece in _escaped(data, wrapped))])
    programs = [group for group in pieces if _is_program(_text(data, group))]
    yield from _unread(host, near, [piece for group in programs for piece in group])
    for group in programs[MOST_STRINGS:][:1]:
        yield Cause(_start(host, group), f"only the first {MOST_STRINGS} strings with OpenCL kernels were checked")
    for group in programs[:MOST_STRINGS]:
        if group[0].is_escaped and not literals.reads_alike_in_place(data[group[0].start : group[0].end]):
            yield Cause(_start(host, group), f"{_UNREAD}: its lines are not those of this file. {_WAY_OUT}")
            continue
        helpers = [piece for other in pieces if other < group and other not in programs for piece in other]
        yield _configured(host, near, group, helpers)


def _escaped(data: bytes, wrapped: list[Piece]) -> Iterator[Piece]:
    """The ordinary literals that hold declarations."""
    for start, end in literals.runs(data):
        if _DECLARATION.search(data, start, end) and not any(each.start <= start < each.end for each in wrapped):
            yield Piece(start, end, is_escaped=True)


def _unread(host: Unit, near: Neighbours, read: list[Piece]) -> Iterator[Cause]:
    """Of kernels that the program puts together, that stand in a macro of its own, or that are no strings at all."""
    text, code = uncommented(host.snapshot.data), code_of(host.snapshot.data)
    rest = bytearray(text)
    for start, end, *_ in read:
        rest[start:end] = bytes(end - start)
    for found in () if _METAL.search(text) else islice(_KERNEL_IN_ANY_FORM.finditer(rest), MOST_STRINGS):
        start, reason = found.start(), f"it is not one string. {_WAY_OUT}"
        if code[start] == text[start] and code.count(b"(", 0, start) == code.count(b")", 0, start):
            if any(near.is_kernel_file(path) for path, _ in near.includers(host.path)):
                return
            reason = "the file's name does not say OpenCL. Name it in `languages`"
        yield Cause(host.source.span_of_bytes(start, found.end(1)), f"{_UNREAD}: {reason}")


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
    return code_of(b"".join(text_of(data, piece) for piece in group))


def _is_program(code: bytes) -> bool:
    return bool(KERNEL.search(code)) and b"{" in code and not _METAL.search(code)


def _start(host: Unit, group: list[Piece]) -> Span:
    return host.source.span_of_bytes(group[0].start - 1, group[0].start)


def _configured(host: Unit, near: Neighbours, group: list[Piece], helpers: list[Piece]) -> Unit:
    data = host.snapshot.data
    # The build's flags are the host compiler's; only those of the settings can be meant for the kernel.
    flags = tuple(flag for flag in host.settings.compile_flags if flag.startswith(("-D", "-cl-")))
    snapshot = replace(host.snapshot, language=Language.OPENCL, command=Command(flags), other_builds=())
    step = f"the string on line {_start(host, group).line} is checked as OpenCL"
    context = Context({host.path: only(data, group)}, steps=(step,))
    unit = Unit(snapshot, replace(host.state, interactive=False), context, origin=host)
    names = absent.unknown_names(unit.as_written().errors)
    if needed := [each for each in helpers if any(name.encode() in data[each.start : each.end] for name in names)]:
        trial = amended(unit, "earlier strings are read first", texts={host.path: only(data, [*needed, *group])})
        unit = trial if len(trial.as_written().errors) < len(unit.as_written().errors) else unit
    unit = Search(unit, near).run()
    errors = unit.as_written().errors
    if errors and (doubt := _why_errors_may_be_meant(near.shown(host.path), data, group)):
        reason = f"this OpenCL text does not compile, and was not checked. {doubt}: {errors[0].message}"
        unit.context = replace(unit.context, excused=frozenset(errors), skipped=(Cause(_start(host, group), reason),))
    return unit


def _why_errors_may_be_meant(name: str, data: bytes, group: list[Piece]) -> str | None:
    start, end = group[0].start, group[-1].end
    before = uncommented(data)[max(start - 400, 0) : start]
    if group[0].is_escaped:
        code = _text(data, group)
        is_whole = _ENDS_A_VARIABLE.match(uncommented(data), end) and _STARTS_A_VARIABLE.search(before)
        is_joined = not is_whole or code.count(b"{") != code.count(b"}")
    else:
        is_joined = bool(_JOINED_AFTER.match(data, end) or _JOINED_BEFORE.search(before))
    if is_joined or _PLACEHOLDER.search(_text(data, group)):
        return "The program seems to complete it when it runs"
    return "In a test, that may be meant" if _TEST.search(name) else None
