"""`kernel-lsp check`: lint mode."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from kernel_lsp.cli import terminal
from kernel_lsp.cli.baseline import Baseline
from kernel_lsp.cli.batch import Batch
from kernel_lsp.cli.formats import FORMATS, distinct_findings
from kernel_lsp.cli.options import add_analysis_options
from kernel_lsp.cli.sources import Sources
from kernel_lsp.cli.status import Exit
from kernel_lsp.cli.terminal import count, short_path, tell
from kernel_lsp.model.coverage import State
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import NOT_CHECKED, Report
from kernel_lsp.project.loader import LARGEST_SOURCE


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output-format", choices=FORMATS, default="full", help="default: full")
    add("--color", choices=("auto", "always", "never"), default="auto", help="default: auto")
    add("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    add("--strict", action="store_true", help="exit with 1 on warnings too")
    add("--fail-unchecked", action="store_true", help="exit with 1 if a file was not fully checked")
    add("--baseline", metavar="FILE", help="leave out the findings that this file holds")
    add("--update-baseline", action="store_true", help="accept the present findings into the baseline")
    add("--stdin-filename", metavar="PATH", help="check standard input as if it were this file")
    add("--force-exclude", action="store_true", help="apply the `exclude` setting to files that are named, too")
    add("--shard", type=_shard, metavar="I/N", help="check only part I of N of the files")
    add_analysis_options(parser, many_files=True)


def run(arguments: argparse.Namespace) -> int:
    _refuse_contradictions(arguments)
    terminal.colour = arguments.color
    baseline = Baseline(arguments.baseline, may_be_absent=arguments.update_baseline) if arguments.baseline else None
    batch = _batch_of(arguments)
    by_path = {report.path: report for report in batch.reports(with_tables=False)}
    remarks = []
    if arguments.fix and batch.settings_are_broken:
        batch.complain("nothing is fixed until the settings and compile commands can be read")
    elif arguments.fix and (fixed := _fix(batch, by_path)):
        remarks.append(f"Applied {count(fixed, 'fix', 'fixes')}.")
    reports = [*by_path.values(), *batch.unreadable]
    sources = Sources(batch.snapshots)
    findings = everything = distinct_findings(reports)
    if baseline:
        if arguments.update_baseline and batch.status(failed=False) is Exit.COULD_NOT_RUN:
            batch.complain("the baseline is not updated by a run that could not check what it was given")
        elif arguments.update_baseline:
            baseline.update(reports, everything, sources, batch.project)
        findings = baseline.new_among(everything, sources)
        remarks.append(f"{count(len(everything) - len(findings), 'finding is', 'findings are')} in the baseline.")
        if mended := baseline.mended(reports, everything, sources, batch.project):
            remarks.append(f"--update-baseline would drop {count(mended, 'that is', 'that are')} gone.")
    if not arguments.fix and (fixable := sum(any(fix.safe for fix in finding.fixes) for finding in findings)):
        remarks.append(f"{fixable} can be fixed with --fix.")
    FORMATS[arguments.output_format](findings, sources)
    if (reports or arguments.shard) and arguments.output_format != "json":
        tell(" ".join([*_summary(reports, findings, only_new=baseline is not None), *remarks]))
    failing = (Severity.ERROR, Severity.WARNING) if arguments.strict else (Severity.ERROR,)
    failed = any(finding.severity in failing for finding in findings)
    return batch.status(failed=failed or (arguments.fail_unchecked and _has_new_gaps(reports, findings)))


def _shard(text: str) -> tuple[int, int]:
    number, _, shards = text.partition("/")
    if not (number.isdecimal() and shards.isdecimal() and 1 <= int(number) <= int(shards)):
        raise argparse.ArgumentTypeError(f"`{text}` is not I/N with I from 1 to N")
    return int(number), int(shards)


def _refuse_contradictions(arguments: argparse.Namespace) -> None:
    if arguments.update_baseline and not arguments.baseline:
        raise UserError("--update-baseline needs --baseline FILE")
    if not arguments.stdin_filename:
        if "-" in arguments.paths:
            raise UserError("standard input needs --stdin-filename PATH, which gives its language and settings")
    elif arguments.paths not in ([], ["-"]):
        raise UserError("--stdin-filename checks standard input, and so takes no other path")
    elif arguments.fix:
        raise UserError("--fix changes files, and cannot change standard input")


def _batch_of(arguments: argparse.Namespace) -> Batch:
    batch = Batch(arguments)
    if arguments.stdin_filename:
        batch.add_text(arguments.stdin_filename, sys.stdin.buffer.read(LARGEST_SOURCE + 1))
    else:
        batch.add(arguments.paths)
    if arguments.shard:
        batch.keep_shard(*arguments.shard)
    return batch


def _fix(batch: Batch, reports: dict[str, Report]) -> int:
    """Brings `reports` up to date with the fixes that it applies, and returns their number."""
    from kernel_lsp.actions.fix import apply_safe_fixes

    fixed, rolled_back, failures = apply_safe_fixes(batch.snapshots, reports, batch.check)
    for path, reason in rolled_back.items():
        terminal.complain(f"the fixes of {short_path(path)} were rolled back, since {reason}")
    for path, reason in failures.items():
        batch.complain(f"{short_path(path)} is not fixed: {reason}")
    if fixed:
        batch.add(list(fixed))
        stale = [path for path, report in reports.items() if not fixed.keys().isdisjoint([path, *report.inputs])]
        reports.update({report.path: report for report in batch.reports(stale, with_tables=False)})
    return sum(fixed.values())


def _has_new_gaps(reports: Sequence[Report], shown: Sequence[Finding]) -> bool:
    """A note that is switched off still counts. One that the baseline holds does not."""
    unaccepted = {(finding.span, finding.message) for finding in shown if finding.code == NOT_CHECKED}
    for report in reports:
        notes = {(finding.span, finding.message) for finding in report.findings if finding.code == NOT_CHECKED}
        if not report.complete and (not notes or notes & unaccepted):
            return True
    return False


def _summary(reports: Sequence[Report], findings: Sequence[Finding], *, only_new: bool) -> Iterator[str]:
    severities = Counter(finding.severity for finding in findings)
    nouns = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
    new = "new " * only_new
    found = ", ".join(count(severities[each], new + noun) for each, noun in nouns.items() if severities[each])
    yield f"{found or f'No {new}findings'} in {count(len(reports), 'file')}."
    if states := Counter(kernel.state for report in reports for kernel in report.coverage):
        words = {State.CHECKED: "checked", State.GUESSED: "checked only on a guess", State.NOT_CHECKED: "not checked"}
        parts = ", ".join(f"{states[state]} {words[state]}" for state in State if states[state])
        yield f"{count(states.total(), 'kernel')}: {parts}."
    if incomplete := sum(not report.complete for report in reports):
        yield f"{count(incomplete, 'file was', 'files were')} not fully checked."
