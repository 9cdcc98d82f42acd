"""Decides which findings are shown, and how: settings and suppression comments."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.span import Span
from kernel_lsp.project.context import Context
from kernel_lsp.project.selection import closeness, is_selected

_SEVERITY_RANK = {severity: rank for rank, severity in enumerate(Severity)}
_GUESS = "on a guess, with "
_ABOUT_LENGTHS = ("memory-out-of-bounds", "memory-unwritten")
_SUPPRESSION = re.compile(r"(?://|/\*|[;#]).*?\bkernel-lsp:\s*ignore\[([^\]]*)\]")


def shown_findings(findings: Iterable[Finding], unit: Unit) -> tuple[Finding, ...]:
    # Instantiations, and the host and device sides, repeat each other's findings.
    distinct: dict[object, Finding] = {}
    for finding in sorted(
        findings, key=lambda each: (_SEVERITY_RANK[each.severity], each.span.path != unit.path, each.span[:3])
    ):
        distinct.setdefault(finding.fault or (finding.code, finding.span, finding.message), finding)
    shown = (
        each for each in distinct.values() if is_selected(each.code, unit.settings) and not _is_suppressed(each, unit)
    )
    return tuple(
        sorted(
            (_adjusted(each, unit) for each in shown),
            key=lambda finding: (finding.span.sort_key, finding.code, finding.message),
        )
    )


def in_context(
    findings: Iterable[Finding], unit: Unit, holds_with_other_values: Callable[[Finding], bool]
) -> Iterator[Finding]:
    """Drops the findings that belong to the includer, and lowers those that depend on a guess to notes."""
    context = unit.context
    for finding in findings:
        spans = (finding.span, *(related.span for related in finding.related))
        if context.includer and all(span.path != unit.path for span in spans):
            continue
        if finding.span.path != unit.path and finding.anchor is None:
            finding = finding._replace(anchor=unit.place_that_includes(finding.span.path))
        if guess := _guess_behind(finding, spans, context, holds_with_other_values):
            message = f"{_GUESS}{guess}: {finding.message}"
            fixes = tuple(fix._replace(safe=False) for fix in finding.fixes)
            yield finding._replace(severity=Severity.INFO, message=message, fixes=fixes)
        else:
            yield finding


def _guess_behind(finding: Finding, spans: Sequence[Span], context: Context, holds: Callable[[Finding], bool]) -> str:
    """The guess that a finding depends on. Empty if only types were guessed, or it holds with other values."""
    if context.guessed_code is None:
        return context.guess
    # Compile errors were already filtered, and an unknown name is unknown for any value.
    if finding.code in ("syntax-error", "builtin-unresolved"):
        return ""
    for each in context.stand_ins:
        if any(span.touches(place) for span in spans for place in each.reach):
            is_tied = finding.code.startswith("builtin") or any(a.touches(b) for a in spans for b in each.tied)
            is_tied |= each.has_several_numbers and finding.code in _ABOUT_LENGTHS
            if is_tied or finding.severity is Severity.INFO or not holds(finding):
                return each.shown
    return ""


def _is_suppressed(finding: Finding, unit: Unit) -> bool:
    for span in filter(None, (finding.span, finding.anchor)):
        if span.line and (comment := _SUPPRESSION.search(unit.files.text(span.path).line(span.line))):
            names = [name.strip() for name in comment[1].split(",")]
            if closeness(names, finding.code):
                return True
    return False


def _adjusted(finding: Finding, unit: Unit) -> Finding:
    nearest, severity = max(
        ((closeness([name], finding.code), severity) for name, severity in unit.settings.severity),
        default=(0, finding.severity),
    )
    anchor = None if finding.span.path == unit.path else finding.anchor or unit.start
    is_set = nearest and not finding.message.startswith(_GUESS)
    return finding._replace(severity=severity if is_set else finding.severity, anchor=anchor, owner=None, fault=None)
