"""Applies the safe fixes of reports to the files on disk."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kernel_lsp.model.digest import digest
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.report import Report
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.atomic import write_atomically
from kernel_lsp.project.disk import read_bytes
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.loader import LARGEST_SOURCE
from kernel_lsp.project.snapshot import Snapshot


class Round(NamedTuple):
    fixed: dict[str, int]
    """How many fixes each rewritten file took."""
    failures: dict[str, str]


def apply_safe_fixes(snapshots: Mapping[str, Snapshot], reports: Iterable[Report]) -> Round:
    """Changes only the files in `snapshots`. Of fixes that touch, one is applied; the rest wait for a recheck."""
    chosen: dict[str, list[tuple[Edit, ...]]] = defaultdict(list)
    for report in sorted(reports, key=lambda report: report.path):
        for finding in report.findings:
            edits = next((fix.edits for fix in finding.fixes if fix.safe), ())
            # Two files cannot be replaced as one, and half a fix is worse than none.
            if len(paths := {edit.span.path for edit in edits}) != 1 or (path := paths.pop()) not in snapshots:
                continue
            is_current = path == report.path or report.inputs.get(path) == digest(snapshots[path].data)
            taken = (edit.span for fix in chosen[path] for edit in fix)
            if is_current and not any(span.touches(edit.span) for span in taken for edit in edits):
                chosen[path].append(edits)
    done = Round({}, {})
    for path, fixes in chosen.items():
        try:
            if _rewrite(snapshots[path], [edit for fix in fixes for edit in fix]):
                done.fixed[path] = len(fixes)
        except (UserError, OSError) as error:
            done.failures[path] = getattr(error, "strerror", None) or str(error)
    return done


def _rewrite(snapshot: Snapshot, edits: list[Edit]) -> bool:
    source = SourceText(snapshot.path, snapshot.data)
    data = source.edited(edit._replace(text=re.sub(r"\r?\n", source.newline, edit.text)) for edit in edits)
    if data == snapshot.data:
        return False
    real = os.path.realpath(snapshot.path)
    if os.path.islink(snapshot.path) and not is_within(real, os.path.realpath(snapshot.root)):
        raise UserError("it is a link to a file outside the project root")
    if not os.access(real, os.W_OK):
        raise UserError("it is read-only")
    if read_bytes(real, LARGEST_SOURCE) != snapshot.data:
        raise UserError("it changed while it was being checked")
    write_atomically(real, data)
    return True
