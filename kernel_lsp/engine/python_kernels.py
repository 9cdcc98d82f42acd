"""Checks each program in a Python file as a file of its own, and puts the results on the right characters."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.areas import launch
from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.general.table import ProgramsTable
from kernel_lsp.areas.launch.facts import Kernel
from kernel_lsp.areas.launch.python_calls import PythonCalls
from kernel_lsp.areas.launch.python_launches import PythonLaunches
from kernel_lsp.areas.launch.python_signatures import Signatures
from kernel_lsp.areas.launch.signatures import compiled_kernels
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.context.python_programs import python_file, unit_for, unread_kernels
from kernel_lsp.engine.placing import Placing
from kernel_lsp.engine.results import Results, all_results, areas_for, results_of
from kernel_lsp.frontends.python.programs import Program
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.mapped_text import MappedText
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import encode

# We compile with stand-ins for the SDK's headers, so only errors that no header could fix are reported.
_SURE_ERROR = re.compile(r"expected |extraneous |use of undeclared identifier '(?!__|cu|nv|make_|atomic)[a-z]\w*'")


class _Checked(NamedTuple):
    """A program's results, in its own lines."""

    results: tuple[Results, ...]
    kernels: tuple[Kernel, ...] | None
    """None if the compile may differ from the real one."""
    inputs: dict[str, str | None]


class _LastPrograms:
    """The programs of the file's last check, so that an edit recompiles only the one that it changes."""

    def __init__(self) -> None:
        self.checked: dict[bool, dict[object, _Checked]] = {False: {}, True: {}}
        """By `postpones_runs`: an editor alternates between checks without the memory check and with it."""


def python_results(host: Unit) -> list[Results]:
    """The results for the host code, followed by those of each program."""
    own, file = results_of(host), python_file(host)
    if file is None:
        return [own]
    python = PythonLaunches(file, neighbours_of(host))
    placed: list[Results] = []
    extents: list[Span] = []
    signatures = dict(python.signatures)
    for program, text, checked in _checked_programs(host, python.launched_programs()):
        host.files.inputs |= checked.inputs
        placing = Placing(host.source, text)
        placed += map(placing.results, checked.results)
        extents += placing.extents()
        found = signatures[program.call]
        if checked.kernels is not None:
            found = Signatures(checked.kernels, encode(text.text), is_compiled=True)
        signatures[program.call] = found._replace(kernels=placing.placed(found.kernels))
    for program in file.programs:
        if program.outline:
            signatures[program.call] = Placing(host.source, program.outline).placed(signatures[program.call])
    calls = PythonCalls(python.calls, signatures, host.settings.launch_local_memory)
    own = own._replace(
        configuration=own.configuration._replace(has_errors=any(each.configuration.has_errors for each in placed)),
        findings=tuple(launch.AREA.findings(Analysis(calls.facts))),
        skipped=tuple(unread_kernels(host)),
        tables=tuple(filter(None, [ProgramsTable(tuple(extents)) if extents else None, calls.table])),
    )
    return [own, *placed]


def _checked_programs(host: Unit, programs: Iterable[Program]) -> Iterator[tuple[Program, MappedText, _Checked]]:
    memory = host.state.document(host.path).memory(_LastPrograms)
    kept, current = memory.checked[host.snapshot.postpones_runs], dict[object, _Checked]()
    for program in programs:
        if program.source and program.source.text:
            key = repr((host.settings, program[3:])), program.library, program.source.text
            known = kept.get(key)
            if known is None or any(host.files.state(path) != state for path, state in known.inputs.items()):
                known = _check(unit_for(host, program), program)
            kept[key] = current[key] = known
            yield program, program.source, known
    memory.checked[host.snapshot.postpones_runs] = current


def _check(unit: Unit, program: Program) -> _Checked:
    results = _with_sure_errors(unit, all_results(unit))
    is_whole = program.source and not (program.source.blanks or program.has_unknown_options)
    is_certain = is_whole and not (unit.context.guess or unit.context.reduced or results[0].configuration.has_errors)
    return _Checked(results, tuple(compiled_kernels(unit)) if is_certain else None, unit.files.inputs)


def _with_sure_errors(unit: Unit, results: tuple[Results, ...]) -> tuple[Results, ...]:
    """Adds CUDA's compile errors as findings, since no other tool reports them inside a string."""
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
    """Whether the name is followed by `(`, `<` or `::`, so that an SDK header may declare it."""
    following = unit.source.line(name.line)[name.end_column - 1 :].lstrip()
    return unit.source.slice(name).isidentifier() and following.startswith(("(", "<", ":"))


def python_answers(host: Unit, question: Query) -> Iterator[Answer]:
    file = python_file(host)
    for program in PythonLaunches(file, neighbours_of(host)).launched_programs() if file else ():
        placing = Placing(host.source, program.source) if program.source else None
        if placing and (inside := placing.in_the_program(question.span)):
            unit = unit_for(host, program)
            yield from (placing.answer(area.answer(unit, question._replace(span=inside))) for area in areas_for(unit))
            return
