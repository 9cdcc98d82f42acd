"""The centre: a snapshot in, reports out. This runs native code, so it belongs in a worker."""

from collections.abc import Iterable, Iterator
from typing import Any

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.general.table import ContextTable
from kernel_lsp.areas.registry import analyzing_areas
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.selection import in_context, shown_findings
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import NOT_CHECKED, Report, Table
from kernel_lsp.model.unchecked import Unchecked
from kernel_lsp.project.snapshot import Snapshot


def analyze(snapshot: Snapshot, state: WorkerState) -> Iterator[Report]:
    """Yields the final report. In an editor, one from the source alone comes first if it says anything."""
    unit = _opened(snapshot, state)
    if state.interactive:
        early = _report(unit, final=False)
        if early.findings or early.tables:
            yield early
    yield _report(unit, final=True)


def query(snapshot: Snapshot, question: Query, state: WorkerState) -> Answer:
    unit = _opened(snapshot, state)
    answers = [area.answer(unit, question) for area in _areas_for(unit)]
    return Answer._make(sum(parts, ()) for parts in zip(Answer(), *answers, strict=True))


def _opened(snapshot: Snapshot, state: WorkerState) -> Unit:
    """Only source files have a context, and IR and MLIR are spared its imports."""
    if not snapshot.language.is_source:
        return Unit(snapshot, state)
    from kernel_lsp.context.opening import open_unit

    return open_unit(snapshot, state)


def _areas_for(unit: Unit) -> list[Area[Any]]:
    return [
        area
        for area in analyzing_areas()
        if unit.language in area.languages and (unit.readable or area.name == "general")
    ]


def _early_analysis(area: Area[Any], unit: Unit) -> Analysis[Any] | None:
    if area.name == "general":
        # Syntax errors need not wait until the rest of the file has been recovered and checked.
        return Analysis(Unchecked(unit.unchecked.syntax_errors))
    return area.analyze_source(unit)


def _analyzed(unit: Unit, areas: Iterable[Area[Any]], *, final: bool = True) -> tuple[list[Finding], list[Table]]:
    findings: list[Finding] = []
    tables: list[Table] = []
    for area in areas:
        unit.stop_if_cancelled()
        analysis = area.analyze(unit) if final else _early_analysis(area, unit)
        if analysis is None:
            continue
        findings += area.findings(analysis)
        if analysis.table is not None:
            tables.append(analysis.table)
    return findings, tables


def _add_further(unit: Unit, findings: list[Finding], tables: list[Table]) -> None:
    """What is only found in switched-off code, or in kernels in strings. Their gaps join those of `unit`."""
    from kernel_lsp.context.opening import further_units
    from kernel_lsp.engine.joining import joined, only_new

    steps, count = list(unit.context.steps), len(tables)
    known = {(finding.code, finding.span) for finding in findings}
    others = []
    switched_off: list[Table] = []
    for other in further_units(unit):
        others.append(other)
        found, made = _analyzed(other, _areas_for(other))
        new = [each for each in found if each.code != NOT_CHECKED and (each.code, each.span) not in known]
        known |= {(finding.code, finding.span) for finding in new}
        findings += in_context(new, other)
        added = list(filter(None, [only_new(table, tables) for table in made]))
        tables += added
        switched_off += added if other.context.doubted is None else []
        steps += other.context.steps
    unit.unchecked.skipped += [gap for other in others for gap in other.unchecked.skipped]
    if len(tables) > count:
        tables.append(joined(tables, switched_off))
    if steps:
        tables.append(ContextTable(tuple(dict.fromkeys(steps)), unit.context.flags))


def _report(unit: Unit, *, final: bool) -> Report:
    findings: list[Finding] = []
    tables: list[Table] = []
    if final and unit.other_builds:
        from kernel_lsp.areas.jit.builds import analyze_builds

        findings, tables = analyze_builds(unit)
    *areas, general = _areas_for(unit)
    found, made = _analyzed(unit, areas, final=final)
    findings, tables = list(in_context([*findings, *found], unit)), [*tables, *made]
    if final:
        findings += in_context(general.findings(Analysis(Unchecked(unit.unchecked.syntax_errors))), unit)
        if unit.language.is_source:
            _add_further(unit, findings, tables)
    findings += in_context(_analyzed(unit, [general], final=final)[0], unit)
    return Report(
        unit.path,
        shown_findings(findings, unit),
        tuple(tables),
        dict(unit.files.inputs),
        final=final,
        buildable=not any(finding.severity is Severity.ERROR for finding in findings),
        complete=unit.is_complete,
    )
