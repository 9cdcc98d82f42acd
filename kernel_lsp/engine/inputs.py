"""Notices when the files that a report was made from have changed on disk."""

import os
import stat
from collections.abc import Iterable

from kernel_lsp.model.digest import digest

_Stamp = tuple[int, int, int, int]


class DiskDigests:
    """The digests of files, read again only when their status changes."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[_Stamp, str | None]] = {}

    def of(self, paths: Iterable[str]) -> dict[str, str | None]:
        """None stands for a file that is absent or unreadable. Paths that are not asked for are forgotten."""
        known, self._known = self._known, {}
        digests: dict[str, str | None] = dict.fromkeys(paths)
        for path in digests:
            try:
                status = os.stat(path)
                if stat.S_ISREG(status.st_mode):
                    stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
                    entry = known.get(path)
                    self._known[path] = entry if entry and entry[0] == stamp else (stamp, _digest_of(path))
                    digests[path] = self._known[path][1]
            except OSError:
                continue
        return digests


def _digest_of(path: str) -> str:
    with open(path, "rb") as file:
        return digest(file.read())
