"""The centre: a snapshot in, reports out. This runs native code, so it belongs in a worker."""

from collections.abc import Iterator
from typing import Any

from kernel_lsp.areas.area import Area, Survey
from kernel_lsp.areas.jit.builds import survey_builds
from kernel_lsp.areas.registry import surveying_areas
from kernel_lsp.engine.selection import shown_findings
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import Report, Table
from kernel_lsp.model.shortfalls import Shortfalls
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.unit import Unit
from kernel_lsp.workbench import Workbench


def analyze(snapshot: Snapshot, bench: Workbench) -> Iterator[Report]:
    """Yields the final report. On an interactive bench, one from the source alone comes first if it says anything."""
    unit = Unit(snapshot, bench)
    if bench.interactive:
        early = _report(unit, final=False)
        if early.findings or early.tables:
            yield early
    yield _report(unit, final=True)


def query(snapshot: Snapshot, question: Query, bench: Workbench) -> Answer:
    unit = Unit(snapshot, bench)
    answers = [area.answer(unit, question) for area in _areas_for(unit)]
    return Answer._make(sum(parts, ()) for parts in zip(Answer(), *answers, strict=True))


def _areas_for(unit: Unit) -> list[Area[Any]]:
    return [
        area
        for area in surveying_areas()
        if unit.language in area.languages and (unit.readable or area.name == "general")
    ]


def _early_survey(area: Area[Any], unit: Unit) -> Survey[Any] | None:
    if area.name == "general":
        # Syntax errors need not wait until the rest of the file has been recovered and checked.
        return Survey(Shortfalls(unit.shortfalls.syntax_errors))
    return area.survey_source(unit)


def _report(unit: Unit, *, final: bool) -> Report:
    findings: list[Finding] = []
    tables: list[Table] = []
    if final and unit.other_builds:
        findings, tables = survey_builds(unit)
    for area in _areas_for(unit):
        unit.stop_if_cancelled()
        survey = area.survey(unit) if final else _early_survey(area, unit)
        if survey is None:
            continue
        findings += area.findings(survey)
        if survey.table is not None:
            tables.append(survey.table)
    return Report(
        unit.path,
        shown_findings(findings, unit),
        tuple(tables),
        dict(unit.files.inputs),
        final=final,
        buildable=not any(finding.severity is Severity.ERROR for finding in findings),
        complete=unit.is_complete,
    )
