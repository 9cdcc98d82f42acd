"""Finds and checks the OpenCL kernels in the string literals of a C or C++ file."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import literals
from kernel_lsp.context.inference import inferred
from kernel_lsp.context.needs import names_needed
from kernel_lsp.context.neighbours import Neighbours, neighbours_of
from kernel_lsp.context.trial import amended
from kernel_lsp.context.wrappers import Piece, only, raw_strings, stringified, text_of
from kernel_lsp.frontends.c.lexer import KERNEL, blank, code_of, uncommented
from kernel_lsp.frontends.host.cxx import CxxHost, Use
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
_METAL = re.compile(rb"metal_stdlib|\[\[\s*(?:buffer|thread_position)")
_PLACEHOLDER = re.compile(rb"[$@]|\{\{\s*\w+\s*\}\}|[(,=\s]%(?:[sdu]\b|\(\w+\)|\d+%)|<[A-Z_]+>|\{\d*\}\s*[\w*]")


class Program(NamedTuple):
    """The pieces that the host joins into one string."""

    pieces: list[Piece]
    is_whole: bool
    """It is a constant, to which nothing is added."""


def embedded_units(host: Unit) -> Iterator[Unit | Cause]:
    data, near = host.snapshot.data, neighbours_of(host)
    if not _ANY_KERNEL.search(data):
        return
    strings = list(opencl_strings(data, [host.files.text(path).data for path in host.includes.headers]))
    programs = [each for each in strings if _is_program(_text(data, each.pieces))]
    yield from _unread(host, near, [piece for each in programs for piece in each.pieces])
    for pieces, _ in programs[MOST_STRINGS:][:1]:
        yield Cause(_start(host, pieces), f"only the first {MOST_STRINGS} strings with OpenCL kernels were checked")
    for program in programs[:MOST_STRINGS]:
        pieces = program.pieces
        if not all(literals.reads_alike_in_place(data[each.start : each.end]) for each in pieces if each.is_escaped):
            yield Cause(_start(host, pieces), f"{_UNREAD}: its lines are not those of this file. {_WAY_OUT}")
            continue
        helpers = [piece for each in strings if each.pieces < pieces and each not in programs for piece in each.pieces]
        yield _configured(host, program, helpers)


def opencl_strings(data: bytes, headers: list[bytes]) -> Iterator[Program]:
    """The strings that hold declarations."""
    wrapped, text = sorted([*raw_strings(data), *stringified(data, headers)]), bytearray(data)
    for start, end, *_ in (each for each in wrapped if each.is_stringified):
        text[start:end] = blank(data[start:end])
    runs = (Piece(*each, is_escaped=True) for each in literals.runs(bytes(text)))
    is_wrapped = bytearray(len(data) + 1)
    for start, end, *_ in wrapped:
        is_wrapped[start:end] = b"\1" * (end - start)
    pieces = sorted([*wrapped, *(run for run in runs if not is_wrapped[run.start])])
    starts = [each.start for each in pieces]
    host, done = CxxHost(bytes(text)), 0
    for first in pieces:
        if first.start < done or (first.is_escaped and not _DECLARATION.search(data, first.start, first.end)):
            continue
        operands, use = host.joined_with(first.start, first.end)
        start, done = min(operands[0][0], first.start), max(operands[-1][1], first.end)
        joined = pieces[bisect_left(starts, start) : bisect_left(starts, done)]
        is_constant = all(any(each.start <= to and at <= each.end for each in joined) for at, to in operands)
        code = _text(data, joined)
        is_closed = code.count(b"{") == code.count(b"}") and use is Use.INITIALIZER
        yield Program(joined, is_constant and use is not Use.APPENDED and (is_closed or not first.is_escaped))


def _unread(host: Unit, near: Neighbours, read: list[Piece]) -> Iterator[Cause]:
    """A cause for each kernel that is assembled at run time, is inside a macro, or is not in a string at all."""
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


def _text(data: bytes, group: list[Piece]) -> bytes:
    return code_of(b"".join(text_of(data, piece) for piece in group))


def _is_program(code: bytes) -> bool:
    return bool(KERNEL.search(code)) and b"{" in code and not _METAL.search(code)


def _start(host: Unit, group: list[Piece]) -> Span:
    return host.source.span_of_bytes(group[0].start - 1, group[0].start)


def kernel_unit(host: Unit, text: bytes, step: str) -> Unit:
    """Checks `text` as OpenCL. It is the host file with all but the kernel blanked, so offsets hold."""
    # The build's flags are the host compiler's; only those of the settings can be meant for the kernel.
    flags = tuple(flag for flag in host.settings.compile_flags if flag.startswith(("-D", "-cl-")))
    snapshot = replace(host.snapshot, language=Language.OPENCL, command=Command(flags), other_builds=())
    return Unit(snapshot, replace(host.state, interactive=False), Context({host.path: text}, steps=(step,)), host)


def _configured(host: Unit, program: Program, helpers: list[Piece]) -> Unit:
    data, group = host.snapshot.data, program.pieces
    unit = kernel_unit(host, only(data, group), f"the string on line {_start(host, group).line} is checked as OpenCL")
    names = names_needed(unit)
    if needed := [each for each in helpers if any(name.encode() in data[each.start : each.end] for name in names)]:
        trial = amended(unit, "earlier strings are read first", texts={host.path: only(data, [*needed, *group])})
        unit = trial if len(trial.as_written().errors) < len(unit.as_written().errors) else unit
    unit = inferred(unit)
    errors = unit.as_written().errors
    if errors and (doubt := _why_errors_may_be_meant(host, data, program)):
        reason = f"this OpenCL text does not compile, and was not checked. {doubt}: {errors[0].message}"
        unit.context = replace(
            unit.context, ignored_errors=frozenset(errors), skipped=(Cause(_start(host, group), reason),)
        )
    return unit


def _why_errors_may_be_meant(host: Unit, data: bytes, program: Program) -> str | None:
    if not program.is_whole or _PLACEHOLDER.search(_text(data, program.pieces)):
        return "The program seems to complete it when it runs"
    return "In a test, that may be meant" if neighbours_of(host).is_a_test(host.path) else None
