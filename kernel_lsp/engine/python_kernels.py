"""Checks each program in a Python file as a file of its own, and puts the results on the right characters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas import launch
from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.general.table import ProgramsTable
from kernel_lsp.areas.launch.facts import Kernel
from kernel_lsp.areas.launch.python_calls import PythonCalls
from kernel_lsp.areas.launch.signatures import compiled_kernels
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.python_programs import python_file, unit_for, unread_kernels
from kernel_lsp.engine.placing import Placing
from kernel_lsp.engine.results import Results, all_results, areas_for, results_of
from kernel_lsp.frontends.python.programs import Program, PythonFile
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.mapped_text import MappedText
from kernel_lsp.model.span import Span

# Our headers are not the SDK's, so of CUDA's errors only those count that no header could mend.
_SURE_ERROR = re.compile(r"expected |extraneous |use of undeclared identifier '(?!__|cu|nv|make_|atomic)[a-z]\w*'")


class _Checked(NamedTuple):
    """A program's results, in its own lines."""

    results: tuple[Results, ...]
    kernels: tuple[Kernel, ...] | None
    """None unless they are certain."""
    inputs: dict[str, str | None]


class _LastPrograms:
    """Those of the file's last text, so that an edit costs only the program that it changes."""

    def __init__(self) -> None:
        self.checked: dict[object, _Checked] = {}


def python_results(host: Unit) -> list[Results]:
    """The file's own first."""
    own, file = results_of(host), python_file(host)
    if file is None:
        return [own]
    placed: list[Results] = []
    extents: list[Span] = []
    kernels = {}
    for program, text, checked in _checked_programs(host, file):
        host.files.inputs |= checked.inputs
        placing = Placing(host.source, text)
        placed += map(placing.results, checked.results)
        extents += placing.extents()
        if checked.kernels is not None:
            kernels[program.call] = placing.placed(checked.kernels)
    own = own._replace(
        configuration=own.configuration._replace(has_errors=any(each.configuration.has_errors for each in placed)),
        findings=tuple(launch.AREA.findings(Analysis(PythonCalls(file, kernels).facts))),
        skipped=tuple(unread_kernels(host)),
        tables=(ProgramsTable(tuple(extents)),) if extents else (),
    )
    return [own, *placed]


def _checked_programs(host: Unit, file: PythonFile) -> Iterator[tuple[Program, MappedText, _Checked]]:
    memory = host.state.document(host.path).memory(_LastPrograms)
    earlier, memory.checked = memory.checked, {}
    for program in file.programs:
        if program.source and program.source.text:
            key = repr(host.settings), program.library, program.source.text, program[3:]
            known = memory.checked.get(key) or earlier.get(key)
            if known is None or any(host.files.state(path) != state for path, state in known.inputs.items()):
                known = _check(unit_for(host, program), program)
            memory.checked[key] = known
            yield program, program.source, known


def _check(unit: Unit, program: Program) -> _Checked:
    results = _with_sure_errors(unit, all_results(unit))
    is_whole = program.source and not (program.source.blanks or program.has_unknown_options)
    is_certain = is_whole and not (unit.context.guess or unit.context.reduced or results[0].configuration.has_errors)
    return _Checked(results, tuple(compiled_kernels(unit)) if is_certain else None, unit.files.inputs)


def _with_sure_errors(unit: Unit, results: tuple[Results, ...]) -> tuple[Results, ...]:
    """No other tool reports them inside a string."""
    context = unit.context
    if not unit.language.is_gpu or context.guess or context.reduced or context.skipped or context.absent:
        return results
    errors = (
        each for each in unit.as_written(unit.sides[-1]).errors if each.places and each.places[0].path == unit.path
    )
    found = [
        Finding("syntax-error", Severity.ERROR, error.message, span)
        for error in errors
        if _SURE_ERROR.match(error.message) and not _is_called(unit, span := unit.span_at(error.places[0]))
    ]
    own, *others = results
    return (own._replace(findings=(*own.findings, *found), skipped=()), *others) if found else results


def _is_called(unit: Unit, name: Span) -> bool:
    return unit.source.slice(name).isidentifier() and unit.source.line(name.line)[name.end_column - 1 :].lstrip()[
        :1
    ] in ("(", "<", ":")


def python_answers(host: Unit, question: Query) -> Iterator[Answer]:
    file = python_file(host)
    programs: list[Program] = file.programs if file else []
    for program in programs:
        placing = Placing(host.source, program.source) if program.source else None
        if placing and (inside := placing.in_the_program(question.span)):
            unit = unit_for(host, program)
            yield from (placing.answer(area.answer(unit, question._replace(span=inside))) for area in areas_for(unit))
            return
