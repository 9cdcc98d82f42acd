"""Checks each program in a Python file as a file of its own, and puts the results on the right characters."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.general.table import ProgramsTable
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.python_programs import python_file, unit_for, unread_kernels
from kernel_lsp.engine.placing import Placing
from kernel_lsp.engine.results import Results, all_results, areas_for, results_of
from kernel_lsp.frontends.python.programs import Program
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.span import Span

# Our headers are not the SDK's, so of CUDA's errors only those count that no header could mend.
_SURE_ERROR = re.compile(r"expected |extraneous |use of undeclared identifier '(?!__|cu|nv|make_|atomic)[a-z]\w*'")


class _Checked:
    """The results for each program of the last text, in the program's own lines, with what they were read from."""

    def __init__(self) -> None:
        self.programs: dict[object, tuple[tuple[Results, ...], dict[str, str | None]]] = {}


def python_results(host: Unit) -> list[Results]:
    """The file's own first."""
    file, memory = python_file(host), host.state.document(host.path).memory(_Checked)
    own, checked = results_of(host), _Checked().programs
    placed: list[Results] = []
    extents: list[Span] = []
    for program in file.programs if file else ():
        if program.source is None or not program.source.text:
            continue
        key = repr(host.settings), program.source.text, program[3:], program.library
        known = checked.get(key) or memory.programs.get(key)
        if known is None or any(host.files.state(path) != state for path, state in known[1].items()):
            unit = unit_for(host, program)
            known = _with_sure_errors(unit, all_results(unit)), unit.files.inputs
        checked[key] = known
        host.files.inputs |= known[1]
        placing = Placing(host.source, program.source)
        placed += map(placing.results, known[0])
        extents += placing.extents()
    memory.programs = checked
    tables = (*own.tables, ProgramsTable(tuple(extents))) if extents else own.tables
    has_errors = any(each.configuration.has_errors for each in placed)
    configuration = own.configuration._replace(has_errors=has_errors)
    return [
        own._replace(configuration=configuration, skipped=(*own.skipped, *unread_kernels(host)), tables=tables),
        *placed,
    ]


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
