"""The user's cache folder: where it is, which tools its entries were made by, and how it is kept small."""

import os
from contextlib import suppress
from functools import cache

import kernel_lsp
from kernel_lsp.model.digest import digest
from kernel_lsp.project import toolchain

_READ_BY_CLANG = ("SDKROOT",)


def cache_folder(part: str) -> str:
    import platformdirs

    return os.path.join(platformdirs.user_cache_dir("kernel-lsp", appauthor=False), part)


def tools_digest() -> str:
    """A digest of this package and the toolchain. Every cache key includes it."""
    variables = [os.environ.get(name) for name in _READ_BY_CLANG]
    return digest(ascii((kernel_lsp.__version__, _package_digest(), toolchain.identity(), variables)).encode())


def trim(folder: str, limit: int) -> None:
    """Removes the files that were used longest ago, until the rest take at most `limit` bytes."""
    with suppress(OSError), os.scandir(folder) as entries:
        size = 0
        for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
            size += entry.stat().st_size
            if size > limit:
                os.unlink(entry.path)


@cache
def _package_digest() -> str:
    """The version alone would miss a checkout that is edited or pulled. A process runs the code that it began with."""
    state = []
    for folder, subfolders, names in os.walk(os.path.dirname(kernel_lsp.__file__)):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for path in (folder + os.sep + name for name in names):
            with suppress(OSError):
                status = os.stat(path)
                state.append((path, status.st_mtime_ns, status.st_size))
    return digest(ascii(sorted(state)).encode())
