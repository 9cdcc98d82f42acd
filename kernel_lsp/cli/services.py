"""Findings as GitHub's workflow commands and as GitLab's code quality report."""

from collections.abc import Sequence

from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.terminal import place, repository_path, show_json, without_controls
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.text import printable

_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_GITLAB_LEVELS = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.INFO: "info"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = {**_IN_MESSAGES, **str.maketrans({":": "%3A", ",": "%2C"})}


def print_github(findings: Sequence[Finding]) -> None:
    for finding in findings:
        span = finding.span
        properties: dict[str, object] = {"title": f"kernel-lsp ({finding.code})", "file": repository_path(span.path)}
        if span.line:
            properties |= {"line": span.line, "endLine": span.end_line}
            if span.line == span.end_line:  # GitHub takes columns only within one line.
                properties |= {"col": span.column, "endColumn": span.end_column}
        listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTIES)}" for key, value in properties.items())
        # The job's log shows the message alone, so the place is repeated there.
        lines = [f"{place(at, repository_path)}: {words}" for at, words in [(span, finding.message), *finding.related]]
        message = "\n".join(lines).translate(_IN_MESSAGES)
        print(without_controls(f"::{_GITHUB_LEVELS[finding.severity]} {listed}::{message}"))


def print_gitlab(findings: Sequence[Finding], sources: Sources) -> None:
    def issue(finding: Finding, fingerprint: str) -> dict[str, object]:
        span = finding.span
        offset = "" if span.line else f" (at byte {span.offset or 0})"
        lines = {"begin": max(span.line, 1), "end": max(span.end_line, 1)}
        return {
            "description": printable(finding.message) + offset,
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": _GITLAB_LEVELS[finding.severity],
            "location": {"path": printable(repository_path(span.path)), "lines": lines},
        }

    show_json(list(map(issue, findings, sources.fingerprints(findings))))
