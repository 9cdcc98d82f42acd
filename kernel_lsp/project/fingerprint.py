"""Tells whether a file on disk is still the one that a report was made from."""

import os
import stat
from functools import lru_cache

from kernel_lsp.model.digest import digest
from kernel_lsp.project.disk import MEGABYTE
from kernel_lsp.project.listing import listing

_LARGEST_READ = 64 * MEGABYTE


def fingerprint(path: str) -> str | None:
    """The digest of its bytes, or of its status if it is too large to read. None if it is absent or no plain file.

    A path that ends with a separator stands for that folder's `listing`.
    """
    if path.endswith(os.sep):
        return digest(ascii(listing(path)).encode())
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        return _of_version(path, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=32768)
def _of_version(path: str, size: int, *stamps: int) -> str:
    if size > _LARGEST_READ:
        return digest(ascii((size, stamps)).encode())
    with open(path, "rb") as file:
        return digest(file.read())
