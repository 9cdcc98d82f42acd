"""Renders a file's manifest, and keeps the one on disk up to date."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from kernel_lsp.model.errors import UserError
from kernel_lsp.model.paths import relative_name
from kernel_lsp.model.report import Certainty, Report
from kernel_lsp.project.atomic import write_atomically
from kernel_lsp.project.disk import MEGABYTE, folders_upward, read_bytes
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.manifests import OWN_FOLDER, directory, location
from kernel_lsp.project.proteus import Plugin
from kernel_lsp.project.settings import Settings
from kernel_lsp.project.snapshot import Snapshot

VERSION = 1
_LARGEST = 256 * MEGABYTE


class Status(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    KEPT = "kept"
    """The file has errors or was not fully checked, so its last good manifest stays."""
    NOTHING = "nothing"
    """There is no manifest, and none was written."""
    FAILED = "failed"
    """It could not be written or removed, or its place is not allowed."""


class Outcome(NamedTuple):
    status: Status
    path: str | None
    """The manifest's; None for a source outside the project root."""
    message: str
    withheld: bool = False
    """Errors or gaps kept a manifest from being written or renewed, which the user should hear of."""


def render(snapshot: Snapshot, report: Report) -> dict[str, Any]:
    return {"version": VERSION, "source": _source_name(snapshot), "manifest": [], **_results(report)}


def serialize(manifest: dict[str, Any]) -> str:
    return json.dumps(manifest, indent=2) + "\n"


def recorded_sources(root: str, settings: Settings) -> Iterator[str]:
    """The files that have a manifest. Some may have been deleted or renamed since."""
    top = directory(root, settings)
    for folder, _, names in os.walk(top):
        for path in sorted(os.path.join(folder, name) for name in names if name.endswith(".json")):
            name = relative_name(path, top).removesuffix(".json")
            source = os.path.normpath(os.path.join(root, name))
            if not is_gone(source) or _recorded_source(_content(path)) == name:
                yield source


def is_gone(path: str) -> bool:
    """Not if it is only out of our sight, as in a folder that we may not enter."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def cause(report: Report) -> str | None:
    """Why no manifest can be made from a report, as the end of a sentence about its file."""
    if not report.buildable or report.has_errors:
        return "has errors"
    return None if report.complete else "was not fully checked"


def update(snapshot: Snapshot, report: Report, *, dry_run: bool = False, anywhere: bool = False) -> Outcome:
    """With `dry_run`, only says what would happen. `anywhere` lets the folder lie outside the project root."""
    name, path = _source_name(snapshot), location(snapshot)
    has_results = bool(_results(report))
    if path is None:
        message = f"{snapshot.path} is outside the project root {snapshot.root}, so it gets no manifest"
        return Outcome(Status.NOTHING, None, message)
    old = _content(path)
    if reason := cause(report):
        if old is not None:
            return Outcome(Status.KEPT, path, f"{name} {reason}, so its last good manifest is kept", withheld=True)
        return Outcome(Status.NOTHING, path, f"{name} {reason}, so no manifest is written", withheld=has_results)
    if not has_results and _recorded_source(old) != name:
        return Outcome(Status.NOTHING, path, f"{name} has nothing to record")
    if not has_results and _may_be_unconfigured(snapshot, report):
        reason = "has annotations that only a guess at its flags shows"
        return Outcome(Status.KEPT, path, f"{name} {reason}, so its last good manifest is kept", withheld=True)
    new = serialize(render(snapshot, report)).encode()
    # Git may have checked a committed manifest out with CRLF.
    if has_results and old is not None and old.replace(b"\r\n", b"\n") == new:
        return Outcome(Status.UNCHANGED, path, f"the manifest of {name} is up to date")
    if not anywhere and not _is_inside(path, snapshot):
        message = f"the manifest of {name} is not written: {os.path.dirname(path)} leads outside the project root"
        return Outcome(Status.FAILED, path, message)
    try:
        if not has_results:
            if not dry_run:
                _remove(path, snapshot)
            return Outcome(Status.REMOVED, path, f"removed the manifest of {name}, which has nothing left to record")
        if not dry_run:
            _write(path, new, snapshot)
        return Outcome(Status.WRITTEN, path, f"wrote the manifest of {name}")
    except OSError as error:
        return Outcome(Status.FAILED, path, f"the manifest of {name} could not be updated: {path}: {error.strerror}")


def move(old: Snapshot, new: Snapshot | None) -> Outcome:
    """Removes the manifest of a file that is gone. If it has a new name, that gets it as its last good manifest."""
    source, target = location(old), new and location(new)
    data = _content(source) if source else None
    if new and target and data and _recorded_source(data) and _is_inside(target, new) and not os.path.lexists(target):
        try:
            _write(target, serialize({**json.loads(data), "source": _source_name(new)}).encode(), new)
        except OSError as error:
            message = f"the manifest of {_source_name(old)} could not be moved: {target}: {error.strerror}"
            return Outcome(Status.FAILED, source, message)
    return update(old, Report(old.path))


def _is_inside(path: str, snapshot: Snapshot) -> bool:
    return is_within(os.path.realpath(os.path.dirname(path)), os.path.realpath(snapshot.root))


def _source_name(snapshot: Snapshot) -> str:
    inside = is_within(snapshot.path, snapshot.root)
    return relative_name(snapshot.path, snapshot.root) if inside else os.path.basename(snapshot.path)


def _results(report: Report) -> dict[str, Any]:
    return {key: value for table in report.tables for key, value in table.manifest().items()}


def _may_be_unconfigured(snapshot: Snapshot, report: Report) -> bool:
    """Code that is switched off is only known to be so if the build has given the file's flags."""
    listed = {key: value for table in report.tables for key, value in table.inspect().items()}
    is_off = snapshot.command.plugin is Plugin.UNKNOWN and listed.get("switched_off", {}).get("specializations")
    return bool(is_off or any(row["certainty"] != Certainty.EXACT for row in listed.get("specializations", ())))


def _content(path: str) -> bytes | None:
    try:
        return read_bytes(path, _LARGEST)
    except UserError:
        return None


def _recorded_source(data: bytes | None) -> object:
    """`manifest.directory` may hold other files, and only ours may be removed."""
    try:
        content = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    return content.get("source") if isinstance(content, dict) and "manifest" in content else None


def _write(path: str, data: bytes, snapshot: Snapshot) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    own_folder = os.path.join(snapshot.root, OWN_FOLDER)
    ignore_file = os.path.join(own_folder, ".gitignore")
    is_default = snapshot.settings.manifest_directory is None
    if is_default and not os.path.islink(own_folder) and not os.path.lexists(ignore_file):
        write_atomically(ignore_file, b"# Written by kernel-lsp. To commit manifests, set `manifest.directory`.\n*\n")
    write_atomically(path, data)


def _remove(path: str, snapshot: Snapshot) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
    # The folders that mirror the source tree go with their last manifest.
    with suppress(OSError):
        for folder, _ in zip(
            folders_upward(os.path.dirname(path)), _source_name(snapshot).split("/")[1:], strict=False
        ):
            os.rmdir(folder)
