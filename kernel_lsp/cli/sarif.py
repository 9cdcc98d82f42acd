"""Findings as a SARIF 2.1.0 log."""

import os
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from kernel_lsp import __version__
from kernel_lsp.cli.line_hashes import line_hashes
from kernel_lsp.cli.services import message_of, within_checkout
from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.terminal import repository_path, show_json
from kernel_lsp.model import markdown
from kernel_lsp.model.finding import Finding, Fix, Related, Severity
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_LONGEST_DESCRIPTION = 1024

Json = dict[str, Any]


def print_sarif(findings: Sequence[Finding], sources: Sources) -> None:
    findings = within_checkout(findings)
    codes = sorted({finding.code for finding in findings})
    results = [
        {**_result(finding), "ruleIndex": codes.index(finding.code), "partialFingerprints": marks}
        for finding, marks in zip(findings, _fingerprints(findings, sources), strict=True)
    ]
    driver = {"name": "kernel-lsp", "version": __version__, "rules": list(map(_rule, codes))}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    show_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _fingerprints(findings: Sequence[Finding], sources: Sources) -> Iterator[Json]:
    """GitHub reads only its line hash. A binary file has no lines, so there our fingerprint fills that key."""
    lines: dict[str, set[int]] = defaultdict(set)
    for finding in findings:
        if finding.span.line:
            lines[finding.span.path].add(finding.span.line)
    hashes = {path: line_hashes(sources.text(path).data, numbers) for path, numbers in lines.items()}
    for finding, ours in zip(findings, sources.fingerprints(findings), strict=True):
        githubs = hashes.get(finding.span.path, {}).get(finding.span.line, ours)
        yield {"primaryLocationLineHash": githubs, "kernelLsp/v1": ours}


def _rule(code: str) -> Json:
    from kernel_lsp.areas.registry import all_rules

    rule = all_rules()[code]
    description = rule.page.partition("## Example")[0]
    reasons = f"{description}`kernel-lsp explain {code}` shows an example."
    return {
        "id": code,
        "shortDescription": {"text": _text(rule.summary)},
        "fullDescription": {"text": textwrap.shorten(_text(description), _LONGEST_DESCRIPTION, placeholder="…")},
        "help": {"text": _text(reasons), "markdown": _without_placeholders(reasons)},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding) -> Json:
    notes = [*finding.related, *([Related(finding.anchor, "reached from here")] if finding.anchor else [])]
    related = [{"id": number, **_location(at), "message": _message(words)} for number, (at, words) in enumerate(notes)]
    fixes = [_fix(fix) for fix in dict.fromkeys(finding.fixes) if fix.edits]
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(message_of(finding)),
        "locations": [_location(finding.span)],
        **({"relatedLocations": related} if related else {}),
        **({"fixes": fixes} if fixes else {}),
    }


def _fix(fix: Fix) -> Json:
    by_path: dict[str, list[Json]] = {}
    for span, text in fix.edits:
        replacement = {"deletedRegion": _region(span), "insertedContent": {"text": printable(text)}}
        by_path.setdefault(span.path, []).append(replacement)
    changes = [{"artifactLocation": _artifact(path), "replacements": by_path[path]} for path in by_path]
    return {"description": _message(fix.title), "artifactChanges": changes}


def _location(span: Span) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(span.path), "region": _region(span)}}


def _artifact(path: str) -> Json:
    name = repository_path(path)
    if os.path.isabs(name):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(name)), "uriBaseId": "%SRCROOT%"}


def _region(span: Span) -> Json:
    if not span.line:
        # GitHub requires lines and columns, even of a file that has none.
        return {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1, "byteOffset": span.offset or 0}
    return {"startLine": span.line, "startColumn": span.column, "endLine": span.end_line, "endColumn": span.end_column}


def _message(words: str) -> Json:
    return {"text": _text(words), "markdown": _without_placeholders(markdown.sentence(words))}


def _text(words: str) -> str:
    """Even in plain text, SARIF reads `[text](target)` as a link."""
    return _without_placeholders(printable(words)).replace("](", "] (")


def _without_placeholders(words: str) -> str:
    """`{0}` would stand for an argument."""
    return words.replace("{", "{{").replace("}", "}}")
