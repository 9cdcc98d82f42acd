"""Keeps precompiled preambles in the user's cache folder, for other workers and later runs.

An entry is one file: a checksum of the rest, a line of JSON with what it was made from, and clang's output. clang gets
a private copy, so nothing that happens to the folder can reach a compile.
"""

import json
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kernel_lsp.model.digest import digest
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.atomic import write_atomically
from kernel_lsp.project.disk import COARSEST_CLOCK_NS, MEGABYTE, read_bytes
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.user_cache import cache_folder, tools_digest, trim

LARGEST_STORE = 512 * MEGABYTE
_CHECKSUM_BYTES = 4


class Precompiled(NamedTuple):
    path: str | None
    """None if the preamble does not compile by itself."""
    source: str
    """The empty main file that it was compiled as, which clang may look for again."""
    includes: tuple[str, ...]
    inputs: Mapping[str, str | None]

    def holds_for(self, texts: Mapping[str, bytes]) -> bool:
        inputs = self.inputs.items()
        return all(known == (digest(texts[path]) if path in texts else fingerprint(path)) for path, known in inputs)


class PreambleStore:
    """A `key` is all that a preamble was made from besides files and tools. No method fails."""

    def __init__(self, limit: int = LARGEST_STORE) -> None:
        self._limit = limit

    def load(self, key: object, texts: Mapping[str, bytes], copy: str) -> Precompiled | None:
        """Writes clang's output to `copy`, if all that it was made from is unchanged."""
        path = self._path(key)
        try:
            entry = read_bytes(path, self._limit)
            if entry[:_CHECKSUM_BYTES] != _checksum(memoryview(entry)[_CHECKSUM_BYTES:]):
                return None
            end = entry.index(b"\n", _CHECKSUM_BYTES)
            source, includes, inputs = json.loads(entry[_CHECKSUM_BYTES:end])
            found = Precompiled(copy, source, tuple(includes), dict(inputs))
            if not found.holds_for(texts):
                return None
            Path(copy).write_bytes(memoryview(entry)[end + 1 :])
        except (UserError, OSError, ValueError, TypeError):
            with suppress(OSError):
                os.unlink(copy)
            return None
        with suppress(OSError):
            os.utime(path)
        return found

    def save(self, key: object, made: Precompiled, texts: Mapping[str, bytes], began_ns: int) -> None:
        """Not if a header may have changed since the compile began: clang may not have read what was digested."""
        with suppress(OSError):
            changes = (os.stat(path).st_mtime_ns for path, known in made.inputs.items() if known and path not in texts)
            if made.path is None or max(changes, default=0) > began_ns - COARSEST_CLOCK_NS:
                return
            rest = json.dumps([made.source, made.includes, made.inputs]).encode() + b"\n" + Path(made.path).read_bytes()
            os.makedirs(self._folder, exist_ok=True)
            write_atomically(self._path(key), _checksum(rest) + rest, durable=False)
            trim(self._folder, self._limit)

    def _path(self, key: object) -> str:
        return os.path.join(self._folder, digest(ascii((self._tools, key)).encode()))

    @cached_property
    def _folder(self) -> str:
        return cache_folder("preambles")

    @cached_property
    def _tools(self) -> str:
        return tools_digest()


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
