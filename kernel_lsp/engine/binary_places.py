"""Describes in words where a finding is in bitcode or in a SPIR-V module, which have no lines.

Bitcode is checked as the text that LLVM prints for it. The findings then move to the start of the file, since an
instruction has no byte offset in bitcode. SPIR-V keeps its offsets.
"""

import re
import textwrap
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from kernel_lsp.areas.builtin.program import BODY_PREFIX
from kernel_lsp.areas.decoration.origin import in_words, users_location
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.loading import load_text
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.finding import BinaryPlace, Finding, Related
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.project.languages import Language

_LONGEST_INSTRUCTION = 100
_NAMES_A_LINE = re.compile(r"(?P<named>(?<=`) on )?\bline (?P<number>\d+)")
_ATTACHMENTS = re.compile(r"(?:, (?:align \d+|![\w.]+ !\d+)| #\d+)+\Z")

_Describe = Callable[[Span], BinaryPlace]


def as_text(unit: Unit, module: Module) -> Unit:
    text = Unit(
        replace(unit.snapshot, data=module.source.data, language=Language.LLVM_IR),
        replace(unit.state, interactive=False),
    )
    # The verifier's complaint gets its instruction only from the text.
    error = unit.loaded.error and (load_text(module.source).error or unit.loaded.error)
    text.loaded = unit.loaded._replace(error=error)
    return text


def on_bitcode(report: Report, module: Module) -> Report:
    """`report` is on the module's text."""
    start = Span.at_offset(report.path, 0)
    done: dict[int, tuple[object, object]] = {}

    def moved(value: Any) -> Any:
        if isinstance(value, Span):
            return start if value.path == report.path else value
        if isinstance(value, Location):
            return value._replace(line=0) if value.path == report.path else value
        if isinstance(value, str):
            return _NAMES_A_LINE.sub(lambda line: _line_in_words(module, line), value) if "line " in value else value
        if not isinstance(value, tuple):
            return value
        if id(value) not in done:  # Most rows of a large table share their parts.
            done[id(value)] = value, tuple.__new__(type(value), list(map(moved, value)))
        return done[id(value)][1]

    def table_moved(table: Any) -> Any:
        return replace(table, **{each.name: moved(getattr(table, each.name)) for each in fields(table)})

    findings = (moved(each._replace(fixes=())) for each in _described(report, lambda span: _in_ir(module, span)))
    tables = tuple(map(table_moved, report.tables))
    return replace(report, findings=tuple(findings), tables=tables, coverage=moved(report.coverage))


def on_spirv(report: Report, unit: Unit) -> Report:
    from kernel_lsp.areas.decoration.analysis import spirv_program

    def describe(span: Span) -> BinaryPlace:
        return _place(*spirv_program(unit).instruction_at(span.offset or 0))

    return replace(report, findings=tuple(_described(report, describe)))


def _described(report: Report, describe: _Describe) -> list[Finding]:
    def note(related: Related) -> Related:
        is_ours = related.span.path == report.path
        return related._replace(message=related.message + describe(related.span).words) if is_ours else related

    def described(finding: Finding) -> Finding:
        if finding.span.path != report.path:
            return finding
        place = describe(finding.span)
        if not place.function:  # A decoration stands outside the function whose value has it.
            others = (describe(each.span) for each in finding.related if each.span.path == report.path)
            place = next((each._replace(instruction=place.instruction) for each in others if each.function), place)
        message = finding.message.removesuffix(f" ({place.source})") + place.words
        return finding._replace(message=message, related=tuple(map(note, finding.related)), place=place)

    return list(map(described, report.findings))


def _in_ir(module: Module, span: Span) -> BinaryPlace:
    line = module.source.line(span.line)
    if not line or line.startswith(";"):
        return BinaryPlace()
    offset = module.source.offset(span.start._replace(column=len(line) - len(line.lstrip()) + 1))
    if (function := module.function_at(offset)) is None:
        return _place("", line, None)
    instruction = next((each for each in function.instructions if each.start <= offset < each.end), None)
    location = users_location(module.locations((instruction or function.signature).metadata))
    return _place(function.name, line if instruction else "", location)


def _place(function: str, instruction: str, location: Location | None) -> BinaryPlace:
    words = _ATTACHMENTS.sub("", instruction.strip()).replace("`", "'")
    return BinaryPlace(
        qualified_name(function.removeprefix(BODY_PREFIX)) if function else "",
        textwrap.shorten(words, _LONGEST_INSTRUCTION, placeholder=" …"),
        in_words(location) if location else "",
    )


def _line_in_words(module: Module, line: re.Match[str]) -> str:
    """Replaces a message's "line N", which refers to printed IR that the user never sees."""
    place = _in_ir(module, module.source.span_of_line(int(line["number"])))
    if place.source:
        name, _, number = place.source.rpartition(":")
        return f"{line['named'] or ''}line {number} of {name}"
    return "" if line["named"] else f"`{place.instruction or place.function}`"
