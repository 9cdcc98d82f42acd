"""The output formats of findings."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from kernel_lsp.cli import services
from kernel_lsp.cli.frames import Frames
from kernel_lsp.cli.sarif import print_sarif
from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.terminal import place, safe, short_path, show_json, styled
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable


def distinct_findings(reports: Iterable[Report]) -> list[Finding]:
    """Sorted. What several files find in one header stands once."""
    distinct: dict[object, Finding] = {}
    for report in sorted(reports, key=lambda report: report.path):
        for finding in report.findings:
            key = finding.span, finding.code, finding.severity, finding.message
            if key not in distinct or finding.anchor is None:
                distinct[key] = finding
    return sorted(
        distinct.values(), key=lambda each: (short_path(each.span.path), each.span.sort_key, each.code, each.message)
    )


def as_json(finding: Finding) -> dict[str, Any]:
    related = [{**_place_as_json(note.span), "message": printable(note.message)} for note in finding.related]
    return {
        **_place_as_json(finding.span),
        "severity": finding.severity.value,
        "code": finding.code,
        "message": printable(finding.message),
        **({"related": related} if related else {}),
    }


def _place_as_json(span: Span) -> dict[str, Any]:
    fields = span._replace(path=short_path(span.path))._asdict()
    return {key: value for key, value in fields.items() if value is not None}


def _headline(finding: Finding) -> str:
    label = styled(f"{finding.severity}[{finding.code}]", finding.severity)
    return f"{styled(place(finding.span), 'bold')}: {label}: {safe(finding.message)}"


def print_concise(findings: Sequence[Finding]) -> None:
    for finding in findings:
        print(_headline(finding))


def print_full(findings: Sequence[Finding], sources: Sources) -> None:
    frames = Frames(sources)
    for finding in findings:
        print(_headline(finding), *frames.around(finding.span, finding.severity), sep="\n")
        notes = [("note", f"{place(note.span)}: {note.message}") for note in finding.related]
        if finding.anchor:
            notes.append(("note", f"reached from {place(finding.anchor)}"))
        notes += [("safe fix" if fix.safe else "fix", fix.title) for fix in finding.fixes]
        for label, text in notes:
            print(f"  {styled(label, 'bold')}: {safe(text)}")
        print()


FORMATS: dict[str, Callable[[Sequence[Finding], Sources], None]] = {
    "full": print_full,
    "concise": lambda findings, _: print_concise(findings),
    "json": lambda findings, _: show_json([as_json(finding) for finding in findings]),
    "sarif": print_sarif,
    "github": lambda findings, _: services.print_github(findings),
    "gitlab": services.print_gitlab,
}
