"""`kernel-lsp manifest`: writes manifests, prints one, or fails if one is stale."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator, Sequence

from kernel_lsp.actions import manifest
from kernel_lsp.actions.manifest import Status
from kernel_lsp.cli.batch import Batch
from kernel_lsp.cli.options import add_analysis_options
from kernel_lsp.cli.terminal import count, short_path, show, tell
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.report import Report
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

_CHANGES = (Status.WRITTEN, Status.REMOVED)


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--stdout", action="store_true", help="print one file's manifest, and write nothing")
    mode.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if a manifest is stale")
    mode.add_argument(
        "--verify", metavar="JSON", help="name what in a manifest, ours or Proteus's, no longer fits one file"
    )
    add_analysis_options(parser, many_files=True)


def run(arguments: argparse.Namespace) -> int:
    batch = Batch(arguments)
    if arguments.stdout:
        return _print_one(batch, arguments.paths)
    if arguments.verify:
        return _verify(batch, arguments.verify, arguments.paths)
    batch.add(arguments.paths)
    if batch.settings_are_broken:
        raise UserError("no manifest is written or checked until the settings and compile commands can be read")
    for report in batch.unreadable:
        batch.complain(f"{short_path(report.path)}: {report.findings[0].message}")
    results = [(batch.snapshots[report.path], report) for report in batch.reports(with_tables=True)]
    results += [(snapshot, Report(snapshot.path)) for snapshot in _vanished(batch, arguments.paths)]
    statuses: Counter[Status] = Counter()
    failed = False
    for snapshot, report in sorted(results, key=lambda result: result[0].path):
        # Only the user's own command line may send manifests out of the project.
        layer = batch.project.settings(snapshot.path).layers.get("manifest.directory")
        anywhere = layer is not None and layer.origin == "--config"
        outcome = manifest.update(snapshot, report, dry_run=arguments.check, anywhere=anywhere)
        statuses[outcome.status] += 1
        if outcome.status is Status.FAILED or outcome.path is None:
            batch.complain(outcome.message)
        elif outcome.status in _CHANGES:
            show(f"{'stale' if arguments.check else outcome.status}: {short_path(outcome.path)}")
        elif manifest.cause(report) or outcome.withheld:
            tell(f"{outcome.message}; `kernel-lsp check` says why")
        failed |= _has_errors(report) or (arguments.check and (outcome.withheld or outcome.status in _CHANGES))
    if results:
        tell(_summary(statuses, checking=arguments.check))
    return batch.status(failed=failed)


def _has_errors(report: Report) -> bool:
    return report.has_errors or not report.buildable


def _print_one(batch: Batch, paths: Sequence[str]) -> int:
    if len(paths) != 1:
        raise UserError("--stdout prints one manifest: name exactly one file")
    snapshot, report = batch.only(paths[0])
    print(manifest.serialize(manifest.render(snapshot, report)), end="")
    if reason := manifest.cause(report):
        tell(f"{paths[0]} {reason}, so this manifest may be incomplete; `kernel-lsp check` says why")
    return batch.status(failed=_has_errors(report))


def _verify(batch: Batch, recorded: str, paths: Sequence[str]) -> int:
    from kernel_lsp.actions.verify import misfits, read_manifest
    from kernel_lsp.engine.pool import run_in_worker

    if len(paths) != 1:
        raise UserError("--verify matches a manifest to one file: name exactly one")
    content = read_manifest(recorded)
    batch.add(paths)
    if len(batch.snapshots) != 1:
        raise UserError(f"{paths[0]} is not one source file")
    total, found = run_in_worker(misfits, *batch.snapshots.values(), content)
    for line in found:
        show(line)
    tell(f"{count(total, 'symbol')} matched against {paths[0]}: {count(len(found), 'misfit') if found else 'all fit'}.")
    return batch.status(failed=bool(found))


def _vanished(batch: Batch, paths: Sequence[str]) -> Iterator[Snapshot]:
    """Empty stand-ins for the deleted files of the folders named, so that their manifests go too."""
    folders = [os.path.abspath(path) for path in paths or [os.curdir] if os.path.isdir(path)]
    if not folders:
        return
    project = batch.project
    samples = [*batch.snapshots, *(os.path.join(folder, "*") for folder in folders)]
    places = {(project.root(path), project.settings(path).settings) for path in samples}
    for source in {source for root, settings in places for source in manifest.recorded_sources(root, settings)}:
        if manifest.is_gone(source) and any(is_within(source, folder) for folder in folders):
            yield Snapshot(source, b"", Language.CPP, project.root(source), project.settings(source).settings)


def _summary(statuses: Counter[Status], *, checking: bool) -> str:
    if checking:
        stale = sum(statuses[status] for status in _CHANGES)
        return f"{count(stale, 'manifest')} stale, {statuses[Status.UNCHANGED]} up to date."
    counts = ", ".join(f"{statuses[each]} {each}" for each in Status if statuses[each] and each is not Status.NOTHING)
    return f"Manifests: {counts}." if counts else "No manifest was written."
