"""Completion, from a file's text and an earlier report on it. It needs no native code, so no compile keeps it waiting.

The report tells what only a search of the project can: the flags and the files that the text is compiled with.
"""

from dataclasses import replace

from kernel_lsp.areas.general.table import ContextTable
from kernel_lsp.areas.jit import typing_help
from kernel_lsp.areas.jit.table import JitTable
from kernel_lsp.areas.opencl import completion as opencl
from kernel_lsp.compilation.includes import IncludeWalker
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.python_programs import python_file, snapshot_for
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.engine.placing import Placing
from kernel_lsp.model.features import Completion
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.project.context import Context
from kernel_lsp.project.flag_values import values
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot


def complete(
    snapshot: Snapshot, at: Span, earlier: tuple[SourceText, Report] | None = None, *, is_triggered: bool = False
) -> list[Completion]:
    """`is_triggered` is set if a trigger character, such as `.`, started the completion."""
    if snapshot.language is Language.PYTHON:
        return _in_a_string(Unit(snapshot, WorkerState()), at, is_triggered)
    text, report = earlier or (SourceText(snapshot.path, b""), Report(snapshot.path))
    unit = _in_context(snapshot, report)
    if snapshot.language.is_c_family:
        targets = [each for table in report.tables if isinstance(table, JitTable) for each in table.targets]
        triple = unit.invocation().target
        return list(typing_help.complete(unit.source, at, triple, lambda: _headers(unit), (text, targets)))
    if not (snapshot.language.is_opencl and snapshot.settings.opencl_standalone):
        return []
    before = _plain(snapshot.data)[: unit.source.byte_offset(at.start)]
    if is_triggered and not before.endswith((b".", b"->")):
        return []
    return opencl.complete(unit.snapshot, tuple(map(_plain, _headers(unit))), before)


def _in_a_string(host: Unit, at: Span, is_triggered: bool) -> list[Completion]:
    file = python_file(host)
    for program in file.programs if file else ():
        if program.source and (inside := (placing := Placing(host.source, program.source)).in_the_program(at)):
            return list(placing.placed(tuple(complete(snapshot_for(host, program), inside, is_triggered=is_triggered))))
    return []


def _in_context(snapshot: Snapshot, report: Report) -> Unit:
    found = next((each for each in report.tables if isinstance(each, ContextTable)), None)
    if found is None:
        return Unit(snapshot, WorkerState())
    includer, pasted, generated = found.surroundings
    command = replace(snapshot.command, flags=(*snapshot.command.flags, *found.flags))
    context = Context(generated=dict(generated), includer=includer, pasted=pasted)
    return Unit(replace(snapshot, command=command), WorkerState(), context)


def _headers(unit: Unit) -> tuple[bytes, ...]:
    """The macros of the command line, and the project's files that are compiled with this one."""
    given = (each.partition("=") for each in values(unit.snapshot.command.flags, "-D"))
    macros = "".join(f"#define {name} {value if sign else 1}\n" for name, sign, value in given)
    walker = IncludeWalker(unit.files, unit.invocation())
    roots = dict.fromkeys((unit.main, unit.path))
    paths = dict.fromkeys(path for root in roots for path in (*walker.walk(root, unit.is_own).headers, root))
    return encode(macros), *(unit.files.text(path).data for path in paths if path != unit.path)


def _plain(data: bytes) -> bytes:
    """Unwraps a kernel file that is one C++ string literal. Each byte keeps its offset."""
    return unwrapped(data) or data
