"""Starts a worker beside the command's own start, where one is likely to be needed."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress

from kernel_lsp.project.languages import Language, language_of_name

_LARGE_FILE = 1 << 20
"""Next to reading such a file, it costs little to start a worker that the cache then makes needless."""


def head_start(command: str, words: list[str]) -> AbstractContextManager[None]:
    """The words are not parsed yet. A wrong guess costs time, and changes no result."""
    large = {language_of_name(word) for word in words if _is_large_file(word)} - {None}
    if command not in ("check", "inspect") or not (large or "--no-cache" in words):
        return nullcontext()
    from kernel_lsp.engine.process import spare_process

    of_bytecode = ["kernel_lsp.areas.debuginfo.bytecode_survey"] if Language.MLIR_BYTECODE in large else []
    return spare_process(["kernel_lsp.engine.analyze", *of_bytecode])


def _is_large_file(word: str) -> bool:
    with suppress(OSError, ValueError):
        return os.path.getsize(word) >= _LARGE_FILE
    return False
