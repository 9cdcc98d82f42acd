"""`kernel-lsp init`: looks at a project, and writes a commented `kernel-lsp.toml`."""

import argparse
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from kernel_lsp.areas.general.table import ContextTable
from kernel_lsp.cli.options import add_project_options, project_of
from kernel_lsp.cli.status import Exit
from kernel_lsp.cli.terminal import show, with_progress
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.paths import relative_name
from kernel_lsp.model.report import NOT_CHECKED, Report
from kernel_lsp.model.text import printable
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project
from kernel_lsp.project.overrides import override, toml_list
from kernel_lsp.project.snapshot import Snapshot

_NAME = "kernel-lsp.toml"
_MOST_ANALYSED = 200
_HAS_WORK = re.compile(rb'"jit"|proteus::|kernel\s+void|__syncthreads')
_VENDORED = re.compile(r"(third|3rd)[-_]?party|extern(al)?s?|vendor(ed)?|deps", re.IGNORECASE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=os.curdir, metavar="FOLDER", help="default: the working directory")
    parser.add_argument("--stdout", action="store_true", help="print the settings, and write nothing")
    add_project_options(parser)


def run(arguments: argparse.Namespace) -> int:
    root, project = os.path.abspath(arguments.folder), project_of(arguments)
    if not os.path.isdir(root):
        raise UserError(f"{arguments.folder}: it is not a folder")
    path = os.path.join(root, _NAME)
    in_force = project.settings_file(path)
    if not arguments.stdout and (os.path.lexists(path) or (in_force and os.path.dirname(in_force) == root)):
        raise UserError(f"{in_force or path} has settings already; `--stdout` shows what would be written")
    text = "".join(f"{line}\n" for line in _lines(root, list(_snapshots(root, project))))
    if arguments.stdout:
        print(text, end="")
        return Exit.OK
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)
    show(f"Wrote {path}")
    return Exit.OK


def _snapshots(root: str, project: Project) -> Iterator[Snapshot]:
    for path in files_under(root, project):
        with suppress(UserError):  # `check` tells of the files that cannot be read.
            yield project.snapshot(path)


def _remark(text: str) -> str:
    return "# " + re.sub(r"[\x00-\x1f\x7f]", " ", printable(text))


def _lines(root: str, snapshots: list[Snapshot]) -> Iterator[str]:
    languages = Counter(snapshot.language for snapshot in snapshots).most_common()
    yield "# Settings for kernel-lsp. None is required: `kernel-lsp doctor FILE` shows what is in force, and why."
    yield f"# Files: {', '.join(f'{count} {language}' for language, count in languages) or 'none to check'}."
    folders = (relative_name(snapshot.path, root).split("/")[:-1] for snapshot in snapshots)
    vendored = sorted({f"{name}/" for names in folders for name in names if _VENDORED.fullmatch(name)})
    yield from ("", "# Files and folders that are not checked.")
    yield f"exclude = {toml_list(vendored)}" if vendored else '# exclude = ["third_party/"]'
    yield from ("", "# Makes `check --strict` fail on anything left unchecked.", '# severity.not-checked = "warning"')
    if any(snapshot.language.is_c_family for snapshot in snapshots):
        known = sum(snapshot.command.optimization is not None for snapshot in snapshots)
        yield from ("", f"# Files with a compile command: {known}. Name the database if it lies elsewhere.")
        yield '# compile.commands = "build"'
    if any(snapshot.language.is_opencl for snapshot in snapshots):
        yield from ("", "# The PoCL release whose work-item handler is shown.", '# pocl.version = "7.1"')
        yield from ("", "# The programs of a real run, for macros that only a run knows.", '# opencl.dumps = "dumps"')
    own = (
        each for each in snapshots if not any(f"/{name}" in f"/{relative_name(each.path, root)}" for name in vendored)
    )
    wanted = [each for each in own if each.language.is_opencl or _HAS_WORK.search(each.data)]
    if len(wanted) > _MOST_ANALYSED:
        yield from ("", f"# Only the first {_MOST_ANALYSED} of {len(wanted)} files with kernels were looked at.")
    yield from _findings(root, wanted[:_MOST_ANALYSED])


def _reports(snapshots: list[Snapshot]) -> list[Report]:
    from kernel_lsp.engine.pool import analyze_all

    jobs = min(os.cpu_count() or 1, len(snapshots))
    reports = with_progress(analyze_all(snapshots, jobs), len(snapshots)) if snapshots else ()
    return sorted(reports, key=lambda report: report.path)


def _findings(root: str, snapshots: list[Snapshot]) -> Iterator[str]:
    """All as comments: what was found needs no setting, and a guess must not become one unread."""
    files: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = defaultdict(list)
    for report in _reports(snapshots):
        contexts = [table for table in report.tables if isinstance(table, ContextTable)]
        flags = tuple(flag.replace(root, ".") for table in contexts for flag in table.flags)
        notes = [f"Not checked: {each.message}" for each in report.findings if each.code == NOT_CHECKED]
        if said := (*(f"Found: {step}" for table in contexts for step in table.steps), *notes):
            files[said, flags].append(relative_name(report.path, root))
    for (said, flags), names in files.items():
        yield ""
        yield from map(_remark, said)
        yield from map(_remark, override(names, flags) if flags else [f"In {', '.join(names)}"])
