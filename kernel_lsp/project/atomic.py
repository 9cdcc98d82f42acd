"""Writes a file so that a reader, a full disk or a kill sees either the old content or the new."""

import os
import stat
from contextlib import suppress


def write_atomically(path: str, data: bytes, *, durable: bool = True) -> None:
    """Keeps an existing file's mode. A symbolic link at `path` is replaced, not followed. Raises OSError.

    Without `durable`, a power cut may leave the file empty: good enough for a cache, and much faster.
    """
    temporary = os.path.join(os.path.dirname(path), f".kernel-lsp-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            if stat.S_ISREG(mode := os.lstat(path).st_mode):
                os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
