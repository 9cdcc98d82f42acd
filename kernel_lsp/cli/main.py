"""The `kernel-lsp` command. Where a worker is likely to be needed, it starts one before its own imports."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from kernel_lsp.project.languages import Language, language_of_name

_LARGE_FILE = 1 << 20
"""Next to reading such a file, it costs little to start a worker that the cache then makes needless."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    atexit.register(gc.freeze)  # Spares Python its last search for garbage.
    with _head_start(words):
        from kernel_lsp.cli.dispatch import dispatch

        return dispatch(words)


def _head_start(words: list[str]) -> AbstractContextManager[None]:
    """The words are not parsed yet. A wrong guess costs time, and changes no result."""
    if words[:1] not in (["check"], ["inspect"]):
        return nullcontext()
    large = {language_of_name(word) for word in words if _is_large_file(word)} - {None}
    if not large and "--no-cache" not in words:
        return nullcontext()
    from kernel_lsp.engine.process import spare_process

    of_bytecode = ["kernel_lsp.areas.debuginfo.bytecode_analysis"] if Language.MLIR_BYTECODE in large else []
    return spare_process(["kernel_lsp.engine.analyze", *of_bytecode])


def _is_large_file(word: str) -> bool:
    with suppress(OSError, ValueError):
        return os.path.getsize(word) >= _LARGE_FILE
    return False
