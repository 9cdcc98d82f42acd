"""Tells whether a run has checked all the files that can have findings in a header."""

import os
from collections import defaultdict
from contextlib import suppress

from kernel_lsp.frontends.c.includes import Use, lookups_of
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.flag_values import values
from kernel_lsp.project.languages import is_header
from kernel_lsp.project.loader import Project

_ANY_HEADER = ""


def included_by_others(paths: set[str], checked: set[str], project: Project) -> set[str]:
    """The `paths` that a file outside `checked` may include. Only base names are compared, to be safe."""
    names_in: dict[str, set[str]] = defaultdict(set)
    reached: set[str] = set()
    for root in set(map(project.root, paths)):
        for path in files_under(root, project):
            names = _included_names(path, project)
            names_in[os.path.basename(path)] |= names
            if path not in checked and not project.is_excluded(path):
                reached |= names
    names_in[_ANY_HEADER] = set(filter(is_header, (*names_in, *map(os.path.basename, paths))))
    waiting = list(reached)
    while waiting:
        new = names_in[waiting.pop()] - reached
        reached |= new
        waiting += new
    return {path for path in paths if os.path.basename(path) in reached}


def _included_names(path: str, project: Project) -> set[str]:
    """With `_ANY_HEADER` for a computed name, and for a file that cannot be read."""
    with suppress(UserError):
        snapshot = project.snapshot(path)
        if not snapshot.language.is_source:
            return set()
        if b"\0" not in snapshot.data:
            forced = values([flag for flag in snapshot.command.flags if flag != "-Xclang"], "-include")
            names = (each.name for each in lookups_of(snapshot.data) if each.use is Use.INCLUDE)
            return set(map(os.path.basename, (*forced, *names)))
    return {_ANY_HEADER}
