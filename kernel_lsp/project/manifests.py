"""Where a project keeps its manifests."""

import os

from kernel_lsp.model.paths import relative_name
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.settings import Settings
from kernel_lsp.project.snapshot import Snapshot

OWN_FOLDER = ".kernel-lsp"


def directory(root: str, settings: Settings) -> str:
    return settings.manifest_directory or os.path.join(root, OWN_FOLDER, "manifests")


def location(snapshot: Snapshot) -> str | None:
    """Where a file's manifest belongs; None for a file outside the project root."""
    if not is_within(snapshot.path, snapshot.root):
        return None
    name = os.path.normpath(relative_name(snapshot.path, snapshot.root))
    return os.path.join(directory(snapshot.root, snapshot.settings), f"{name}.json")
