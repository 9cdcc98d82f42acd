"""Makes one report of the results of a file's configurations."""

from collections.abc import Iterable, Sequence

from kernel_lsp.areas import general
from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.general.table import ContextTable
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.engine.results import Results
from kernel_lsp.engine.selection import shown_findings
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import Report, Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause, Unchecked


def report_of(unit: Unit, results: Sequence[Results], *, final: bool = True) -> Report:
    """`unit` has the whole text, for the suppression comments. Nothing of it is compiled here."""
    findings = _findings(results)
    skipped = [cause for each in results for cause in each.skipped]
    coverage = _coverage(results, skipped)
    findings += general.AREA.findings(Analysis(Unchecked(skipped=tuple(skipped))))
    return Report(
        unit.path,
        shown_findings(findings, unit),
        tables_of(results),
        dict(unit.files.inputs),
        final=final,
        buildable=not any(finding.severity is Severity.ERROR for finding in findings),
        complete=not (skipped or results[0].configuration.has_errors),
        coverage=coverage,
    )


def _findings(results: Sequence[Results]) -> list[Finding]:
    """Later configurations add only the findings that earlier ones did not report."""
    findings: list[Finding] = []
    for each in results:
        known = {(finding.code, finding.span) for finding in findings}
        faults = {finding.fault for finding in findings} - {None}
        findings += (new for new in each.findings if (new.code, new.span) not in known and new.fault not in faults)
    return findings


def _coverage(results: Sequence[Results], skipped: list[Cause]) -> tuple[Coverage, ...]:
    """Each kernel's coverage: that of its worst instance, in its best configuration.

    Appends a cause to `skipped` for each unchecked kernel that has none.
    """
    best: dict[object, Coverage] = {}
    for each in results:
        for place, kernel in _worst_instances(each.kernels).items():
            if place not in best or (kernel.state.rank, not kernel.reason) < (
                best[place].state.rank,
                not best[place].reason,
            ):
                best[place] = kernel
    return tuple(
        _explained(kernel, skipped) if kernel.state is State.NOT_CHECKED and not kernel.reason else kernel
        for kernel in sorted(best.values(), key=lambda kernel: kernel.span)
    )


def _worst_instances(kernels: Iterable[Coverage]) -> dict[object, Coverage]:
    worst: dict[object, Coverage] = {}
    for kernel in kernels:
        place = kernel.span.line, kernel.span.offset, kernel.name.rpartition("::")[2]
        if place not in worst or kernel.state.rank > worst[place].state.rank:
            worst[place] = kernel
    return worst


def _explained(kernel: Coverage, skipped: list[Cause]) -> Coverage:
    cause = next((each for each in skipped if _is_about(each, kernel.span)), None)
    if cause is None:
        message = (
            f"the kernel `{kernel.name}` was not checked, since a condition leaves it out of this configuration. "
            "Set the macros or the GPU that it needs in `compile.flags`"
        )
        skipped.append(cause := Cause(kernel.span, message))
    return kernel._replace(reason=cause.message)


def _is_about(cause: Cause, span: Span) -> bool:
    return (cause.owner or cause.span).touches(span)


def tables_of(results: Sequence[Results]) -> tuple[Table, ...]:
    own, *others = results
    tables = list(own.tables)
    if others:
        from kernel_lsp.engine.joining import joined, only_new

        switched_off: list[Table] = []
        for each in others:
            added = list(filter(None, [only_new(table, tables) for table in each.tables]))
            tables += added
            switched_off += added if each.configuration.is_switched_off else []
        if len(tables) > len(own.tables):
            tables.append(joined(tables, switched_off))
    if steps := [step for each in results for step in each.configuration.steps]:
        tables.append(
            ContextTable(tuple(dict.fromkeys(steps)), own.configuration.flags, own.configuration.surroundings)
        )
    return tuple(tables)
