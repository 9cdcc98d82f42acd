"""Writes a file so that a reader, a full disk or a kill sees either the old content or the new."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def write_atomically(path: str, data: bytes, *, durable: bool = True) -> None:
    """Keeps an existing file's mode, and its owner if we may. A link at `path` is replaced. Raises OSError.

    Without `durable`, a power cut may leave the file empty: good enough for a cache, and much faster.
    """
    with _successor(path, data, durable=durable) as temporary:
        os.replace(temporary, path)


def rewrite(path: str, data: bytes) -> None:
    """For a file of the user's, which may be behind a symbolic link or not exist yet. Raises OSError.

    If a new file would lose its owner or its hard links, it is overwritten in place. That is not one step, so a copy of
    the new content lies beside it meanwhile, and the old content is put back after an error.
    """
    path = os.path.realpath(path)
    with _successor(path, data, durable=True) as temporary:
        old, new = _plain_status(path), os.stat(temporary)
        if old is None or (old.st_nlink == 1 and (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid)):
            os.replace(temporary, path)
            return
        with open(path, "rb") as file:
            before = file.read()
        try:
            _overwrite(path, data)
        except BaseException:
            _overwrite(path, before)
            raise


def _overwrite(path: str, data: bytes) -> None:
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


@contextmanager
def _successor(path: str, data: bytes, *, durable: bool) -> Iterator[str]:
    """A temporary file beside `path`, as like it as we may make it."""
    temporary = os.path.join(os.path.dirname(path), f".kernel-lsp-{os.urandom(8).hex()}.tmp")
    old = _plain_status(path)
    try:
        # A private file's content must not be open to others even for a moment.
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if old:
            shutil.copystat(path, temporary)  # With extended attributes, and so with access control lists.
            os.utime(temporary)
            if hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(temporary, old.st_uid, old.st_gid)
        yield temporary
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _plain_status(path: str) -> os.stat_result | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None
