"""Findings as GitHub's workflow commands and as GitLab's code quality report."""

import os
from collections.abc import Sequence

from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.terminal import checkout, place, repository_path, show_json, without_controls
from kernel_lsp.model.finding import Finding, Related, Severity
from kernel_lsp.model.text import printable
from kernel_lsp.project.globs import is_within

_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_GITLAB_LEVELS = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.INFO: "info"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = {**_IN_MESSAGES, **str.maketrans({":": "%3A", ",": "%2C"})}


def within_checkout(findings: Sequence[Finding]) -> list[Finding]:
    """A service can mark only the repository's files, so a finding in another header moves to where it is reached."""
    top = checkout()

    def moved(finding: Finding) -> Finding:
        path = finding.span.path
        if not (top and finding.anchor) or is_within(path, top) or is_within(os.path.realpath(path), top):
            return finding
        related = (Related(finding.span, "the finding is here"), *finding.related)
        return finding._replace(span=finding.anchor, anchor=None, related=related)

    return list(map(moved, findings))


def message_of(finding: Finding) -> str:
    """The services know only lines, so a byte offset goes into the message."""
    return f"{finding.message} (at byte {finding.span.offset})" if finding.span.offset else finding.message


def print_github(findings: Sequence[Finding]) -> None:
    for finding in within_checkout(findings):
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
        lines = {"begin": max(span.line, 1), "end": max(span.end_line, 1)}
        return {
            "description": printable(message_of(finding)),
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": _GITLAB_LEVELS[finding.severity],
            "location": {"path": printable(repository_path(span.path)), "lines": lines},
        }

    findings = within_checkout(findings)
    show_json(list(map(issue, findings, sources.fingerprints(findings))))
