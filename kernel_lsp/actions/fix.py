"""Applies the safe fixes of reports.

Fixes are made in memory, in rounds: of those that touch, one is applied, and the rest wait for a recheck. If a file
then checks worse than before, the fixes in it and in its headers are rolled back. Only the rest reaches the disk.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kernel_lsp.model.digest import digest
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Edit, Finding, Severity
from kernel_lsp.model.report import NOT_CHECKED, Report
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.atomic import rewrite
from kernel_lsp.project.disk import read_bytes
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.loader import LARGEST_SOURCE
from kernel_lsp.project.snapshot import Snapshot

_MOST_ROUNDS = 10
Check = Callable[[Sequence[Snapshot]], Iterable[Report]]


class Outcome(NamedTuple):
    fixed: dict[str, int]
    """How many fixes each rewritten file took."""
    rolled_back: dict[str, str]
    failures: dict[str, str]
    """Why a file could not be written, or its result could not be checked."""


class _Trial(NamedTuple):
    texts: dict[str, bytes]
    counts: Counter[str]
    reports: dict[str, Report]


def apply_safe_fixes(snapshots: Mapping[str, Snapshot], reports: Mapping[str, Report], check: Check) -> Outcome:
    """Changes only the files in `snapshots`."""
    done = Outcome({}, {}, {})
    while True:
        spared = {*done.rolled_back, *done.failures}
        trial = _fix_in_memory(snapshots, reports, check, spared)
        for path, report in trial.reports.items():
            if harm := regression(reports[path], report):
                blamed = trial.texts.keys() & {path, *reports[path].inputs, *report.inputs}
                (done.failures if report.transient else done.rolled_back).update(dict.fromkeys(blamed, harm))
        if spared == {*done.rolled_back, *done.failures}:
            break
    for path, data in trial.texts.items():
        try:
            _save(snapshots[path], data)
            done.fixed[path] = trial.counts[path]
        except (UserError, OSError) as error:
            done.failures[path] = getattr(error, "strerror", None) or str(error)
    return done


def safe_fixes(reports: Iterable[Report], texts: Mapping[str, bytes]) -> dict[str, list[tuple[Edit, ...]]]:
    """For each of the files in `texts`, fixes that can be applied together."""
    chosen: dict[str, list[tuple[Edit, ...]]] = defaultdict(list)
    for report in sorted(reports, key=lambda report: report.path):
        for finding in report.findings:
            edits = next((fix.edits for fix in finding.fixes if fix.safe), ())
            # Two files cannot be replaced as one, and half a fix is worse than none.
            if len(paths := {edit.span.path for edit in edits}) != 1 or (path := paths.pop()) not in texts:
                continue
            is_current = path == report.path or report.inputs.get(path) == digest(texts[path])
            taken = (edit.span for fix in chosen.get(path, ()) for edit in fix)
            if is_current and not any(span.touches(edit.span) for span in taken for edit in edits):
                chosen[path].append(edits)
    return chosen


def regression(before: Report, after: Report) -> str | None:
    """How a file checks worse after a change, if it does."""
    if after is before:
        return None
    if after.transient:
        return "the result could not be checked"
    if (before.buildable and not after.buildable) or len(_errors(after)) > len(_errors(before)):
        return _with_first_new("the result has a new error", _errors(before), _errors(after))
    if (before.complete and not after.complete) or _unchecked_places(after) > _unchecked_places(before):
        return _with_first_new("less of the result compiles", _notes(before), _notes(after))
    return None


def _errors(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.severity is Severity.ERROR]


def _notes(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.code == NOT_CHECKED]


def _unchecked_places(report: Report) -> int:
    return sum(1 + len(note.related) for note in _notes(report))


def _with_first_new(reason: str, before: list[Finding], after: list[Finding]) -> str:
    known = {finding.message for finding in before}
    return next((f"{reason}: {finding.message}" for finding in after if finding.message not in known), reason)


def _fix_in_memory(
    snapshots: Mapping[str, Snapshot], reports: Mapping[str, Report], check: Check, spared: set[str]
) -> _Trial:
    trial = _Trial({}, Counter(), dict(reports))
    texts = {path: snapshot.data for path, snapshot in snapshots.items() if path not in spared}
    for _ in range(_MOST_ROUNDS):
        chosen = safe_fixes(trial.reports.values(), texts)
        if not chosen:
            break
        for path, fixes in chosen.items():
            source = SourceText(path, texts[path])
            edits = (edit._replace(text=re.sub(r"\r?\n", source.newline, edit.text)) for fix in fixes for edit in fix)
            texts[path] = trial.texts[path] = source.edited(edits)
            trial.counts[path] += len(fixes)
        stale = []
        for path, report in trial.reports.items():
            if not chosen.keys().isdisjoint([path, *report.inputs]):
                headers = {name: trial.texts[name] for name in report.inputs if name in trial.texts and name != path}
                data = trial.texts.get(path, snapshots[path].data)
                stale.append(replace(snapshots[path], data=data, overlays=headers))
        trial.reports.update({report.path: report for report in check(stale)})
    return trial


def _save(snapshot: Snapshot, data: bytes) -> None:
    real = os.path.realpath(snapshot.path)
    if _leads_out(snapshot, real):
        raise UserError("it is a link to a file outside the project root")
    if not os.access(real, os.W_OK):
        raise UserError("it is read-only")
    saved = read_bytes(real, LARGEST_SOURCE)
    # A file with two names may have been fixed under the other.
    if saved not in (snapshot.data, data):
        raise UserError("it changed while it was being checked")
    if saved != data:
        rewrite(real, data)


def _leads_out(snapshot: Snapshot, real: str) -> bool:
    """Whether a symbolic link, of the file or of a folder in the project, leads outside the project root."""
    may_be_linked = os.path.islink(snapshot.path) or is_within(snapshot.path, snapshot.root)
    return may_be_linked and not is_within(real, os.path.realpath(snapshot.root))
