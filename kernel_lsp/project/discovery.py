"""Finds the files to check under a folder."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.disk import MEGABYTE, Disk, folders_upward, read_bytes
from kernel_lsp.project.languages import Language, language_of_name, may_hold_kernels
from kernel_lsp.project.loader import LARGEST_SOURCE, Project

if TYPE_CHECKING:
    from pathspec import Pattern

# Files that mark a folder as the output of a tool.
_GENERATED_MARKS = ("CMakeCache.txt", "pyvenv.cfg", "conda-meta")


class _IgnoreFile(NamedTuple):
    base: str
    patterns: list["Pattern"]


def files_under(
    top: str, project: Project, on_error: Callable[[OSError], None] | None = None, *, gitignore: bool = True
) -> Iterator[str]:
    """Sorted. `exclude` keeps folders from being searched; whether it matches a file is left to the caller."""
    inherited = {top: _ignore_files_above(top) if gitignore else []}
    for folder, subfolders, names in os.walk(top, onerror=on_error):
        rules = inherited.pop(folder)
        if gitignore:
            rules = [*([] if _is_work_tree(folder) else rules), *_ignore_files_in(folder)]
        paths = (os.path.join(folder, name) for name in sorted(subfolders))
        searched = [path for path in paths if _is_searched(path, project) and not _is_ignored(path + os.sep, rules)]
        subfolders[:] = map(os.path.basename, searched)
        inherited |= dict.fromkeys(searched, rules)
        paths = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (
            path
            for path in paths
            if project.has_language(path) and not _is_ignored(path, rules) and not _is_plain_python(path)
        )


def _is_plain_python(path: str) -> bool:
    with suppress(UserError):  # The check will say why it cannot be read.
        return language_of_name(path) is Language.PYTHON and not may_hold_kernels(read_bytes(path, LARGEST_SOURCE))
    return False


def _is_searched(folder: str, project: Project) -> bool:
    name = os.path.basename(folder)
    if name.startswith(".") or name in ("node_modules", "CMakeFiles"):
        return False
    # A build inside the source folder leaves its marks beside `CMakeLists.txt`.
    is_marked = any(os.path.exists(os.path.join(folder, mark)) for mark in _GENERATED_MARKS)
    if is_marked and not os.path.exists(os.path.join(folder, "CMakeLists.txt")):
        return False
    return not project.is_excluded(folder, is_folder=True)


def _is_work_tree(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _ignore_files_above(top: str) -> list[_IgnoreFile]:
    """Those of its work tree, outermost first."""
    above = []
    for folder in folders_upward(top):
        above.append(folder)
        if _is_work_tree(folder):
            return [rules for outer in reversed(above[1:]) for rules in _ignore_files_in(outer)]
    return []


def _ignore_files_in(folder: str) -> Iterator[_IgnoreFile]:
    # They are read here, and git is not asked: a repository's own configuration can make git run programs.
    for name in (os.path.join(".git", "info", "exclude"), ".gitignore"):
        with suppress(UserError):
            lines = Disk().text(os.path.join(folder, name), MEGABYTE).splitlines()
            yield _IgnoreFile(os.path.join(folder, ""), list(_patterns(lines)))


def _patterns(lines: list[str]) -> Iterator["Pattern"]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    for line in lines:
        with suppress(ValueError, re.error):  # For git, a malformed pattern matches nothing.
            if (pattern := GitIgnoreSpecPattern(line)).include is not None:
                yield pattern


def _is_ignored(path: str, rules: list[_IgnoreFile]) -> bool:
    """A folder's path ends with a separator. As in git, the last pattern that matches the entry itself decides."""
    for base, patterns in reversed(rules):
        name = path.removeprefix(base).replace(os.sep, "/")
        for pattern in reversed(patterns):
            if _matches_itself(pattern, name):
                return bool(pattern.include)
    return False


def _matches_itself(pattern: "Pattern", name: str) -> bool:
    """pathspec also matches all that lies in a matching folder, and marks where that folder's name ends."""
    regex: re.Pattern[str] = pattern.regex  # type: ignore[attr-defined]
    if "ps_d" not in regex.groupindex:
        return bool(regex.search(name.removesuffix("/")))
    return bool(re.search(regex.pattern.replace("(?P<ps_d>/)", r"/\Z"), name))
