"""Matches a manifest, ours or Proteus's, to a file as it is now."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.commands import proteus_macros
from kernel_lsp.project.disk import MEGABYTE, read_bytes
from kernel_lsp.project.snapshot import Snapshot

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit

_LARGEST = 256 * MEGABYTE
_NEWEST_VERSION = 1
Content = dict[str, Any]


def read_manifest(path: str) -> Content:
    try:
        content = json.loads(read_bytes(path, _LARGEST))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid JSON: {error}") from None
    parts = content.get("configurations", []) if isinstance(content, dict) else None
    if not (isinstance(parts, list) and all(map(_is_manifest, [content, *parts]))):
        raise UserError(f'{path}: this is no manifest: it must be {{"manifest": [{{"symbol": …, "rc": […]}}]}}')
    if content.get("version", _NEWEST_VERSION) != _NEWEST_VERSION:
        raise UserError(f"{path}: version {content['version']!r:.20} is from a newer kernel-lsp")
    return dict(content)


def _is_manifest(content: object) -> bool:
    def is_entry(entry: object) -> bool:
        if not (isinstance(entry, dict) and isinstance(entry.get("symbol"), str) and isinstance(entry.get("rc"), list)):
            return False
        return all(
            isinstance(each, dict) and type(each.get("arg")) is type(each.get("type")) is int for each in entry["rc"]
        )

    lists = [content.get("manifest"), content.get("host", [])] if isinstance(content, dict) else [None]
    return all(isinstance(each, list) and all(map(is_entry, each)) for each in lists)


def misfits(snapshot: Snapshot, content: Content) -> tuple[int, list[str]]:
    """How many symbols were matched, and a line for each misfit. It compiles, so it runs in a worker."""
    from kernel_lsp.areas.jit.misfits import misfits_of
    from kernel_lsp.compilation.worker_state import WorkerState
    from kernel_lsp.context.opening import open_unit

    if not snapshot.language.is_c_family:
        raise UserError("a manifest is matched to C, C++, CUDA or HIP source")
    total = 0
    found: list[str] = []
    for unit, recorded in _pairs(open_unit(snapshot, WorkerState()), content):
        total += len(recorded["manifest"]) + len(recorded.get("host", ()))
        found += misfits_of(unit, recorded["manifest"], recorded.get("host", []))
    return total, list(dict.fromkeys(found))


def _pairs(unit: "Unit", content: Content) -> Iterator[tuple["Unit", Content]]:
    for each in (unit, *unit.other_builds):
        wanted = [each.language.value, list(proteus_macros(each.snapshot.command))]
        same = (
            part for part in content.get("configurations", ()) if [part.get("language"), part.get("macros")] == wanted
        )
        if recorded := next(same, content if each is unit else None):
            yield each, recorded
