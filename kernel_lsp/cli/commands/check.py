"""`kernel-lsp check`: lint mode."""

import argparse
from collections import Counter
from collections.abc import Sequence

from kernel_lsp.cli.batch import Batch
from kernel_lsp.cli.formats import FORMATS, distinct_findings
from kernel_lsp.cli.options import add_analysis_options
from kernel_lsp.cli.terminal import count, short_path, tell
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import Report

_MOST_FIX_ROUNDS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-format", choices=FORMATS, default="full", help="default: full")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on warnings too")
    add_analysis_options(parser, many_files=True)


def run(arguments: argparse.Namespace) -> int:
    batch = Batch(arguments)
    batch.add(arguments.paths)
    by_path = {report.path: report for report in batch.reports(with_tables=False)}
    fixed = 0
    if arguments.fix and batch.settings_are_broken:
        batch.complain("nothing is fixed until the settings and compile commands can be read")
    elif arguments.fix:
        fixed = _fix(batch, by_path)
    reports = [*by_path.values(), *batch.unreadable]
    findings = distinct_findings(reports)
    FORMATS[arguments.output_format](findings)
    if reports and arguments.output_format in ("full", "concise"):
        tell(_summary(reports, findings, fixed, offer_fix=not arguments.fix))
    failing = (Severity.ERROR, Severity.WARNING) if arguments.strict else (Severity.ERROR,)
    return batch.status(failed=any(finding.severity in failing for finding in findings))


def _fix(batch: Batch, reports: dict[str, Report]) -> int:
    """Brings `reports` up to date with the fixes that it applies, and returns their number."""
    from kernel_lsp.actions.fix import apply_safe_fixes

    total = 0
    for _ in range(_MOST_FIX_ROUNDS):
        fixed, failures = apply_safe_fixes(batch.snapshots, reports.values())
        for path, reason in failures.items():
            batch.complain(f"{short_path(path)} is not fixed: {reason}")
        if not fixed:
            break
        total += sum(fixed.values())
        batch.add(list(fixed))
        stale = [path for path, report in reports.items() if not fixed.keys().isdisjoint([path, *report.inputs])]
        reports.update({report.path: report for report in batch.reports(stale, with_tables=False)})
    return total


def _summary(reports: Sequence[Report], findings: Sequence[Finding], fixed: int, *, offer_fix: bool) -> str:
    severities = Counter(finding.severity for finding in findings)
    nouns = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
    found = ", ".join(count(severities[each], noun) for each, noun in nouns.items() if severities[each])
    sentences = [f"{found or 'No findings'} in {count(len(reports), 'file')}."]
    if incomplete := sum(not report.complete for report in reports):
        sentences.append(f"{count(incomplete, 'file was', 'files were')} not fully checked.")
    if fixed:
        sentences.append(f"Applied {count(fixed, 'fix', 'fixes')}.")
    if offer_fix and (fixable := sum(any(fix.safe for fix in finding.fixes) for finding in findings)):
        sentences.append(f"{fixable} can be fixed with --fix.")
    return " ".join(sentences)
