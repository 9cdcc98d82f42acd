"""Paths as the operating system reads them, where `os.path` would give another file or raise."""

import os
from pathlib import PurePath


def normalized(path: str) -> str:
    """Like `normpath`, but `..` after a linked folder leads to the parent of the link's target, as it does on POSIX."""
    if os.pardir not in path or os.name == "nt" or not os.path.isabs(path):
        return os.path.normpath(path)
    reached = ""
    for part in PurePath(path).parts:
        if part == os.pardir:
            reached = os.path.dirname(os.path.realpath(reached) if os.path.islink(reached) else reached)
        else:
            reached = os.path.join(reached, part)
    return reached


def relative_name(path: str, folder: str) -> str:
    """With forward slashes. A path on another Windows drive has no relative name, and stays absolute."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return path.replace(os.sep, "/")
