"""Opens a `.ll` or `.bc` file, with LLVM's verdict on it."""

import re
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.bitcode import read_bitcode
from kernel_lsp.frontends.llvm_ir.bitstream import find_damage
from kernel_lsp.frontends.llvm_ir.module import Module, has_lone_cr
from kernel_lsp.frontends.llvm_ir.newer_ir import is_from_a_newer_llvm
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.model.unchecked import Cause

_WORTH_A_THREAD = 2**20


class Loaded(NamedTuple):
    module: Module | None
    """Invalid text still has one, of what could be read."""
    error: Cause | None = None
    is_too_new: bool = False
    """The error may be no more than that a newer LLVM wrote it."""


def load_text(source: SourceText) -> Loaded:
    text = re.sub(r"\r(?!\n)", "\n", source.text) if has_lone_cr(source.text) else source.text
    try:
        if len(text) < _WORTH_A_THREAD:
            module = Module(source)
            _verify(text)
        else:
            from concurrent.futures import ThreadPoolExecutor

            native.binding()
            with ThreadPoolExecutor(1) as pool:  # LLVM does not hold the interpreter's lock.
                verdict = pool.submit(_verify, text)
                module = Module(source)
                module.prepare(until=verdict.done)
                verdict.result()
    except native.InvalidModule as error:
        return Loaded(module, Cause(_place(module, error), str(error)), is_from_a_newer_llvm(text))
    return Loaded(module)


def _verify(text: str) -> None:
    native.verify(native.parse(text))


def load_bitcode(path: str, data: bytes) -> Loaded:
    text, complaint = read_bitcode(data)
    if text is None:
        offset, what = find_damage(data)
        cause = Cause(Span.at_offset(path, offset), f"LLVM cannot read this bitcode ({complaint}): {what}")
        return Loaded(None, cause, is_from_a_newer_llvm(complaint))
    return Loaded(
        Module(SourceText(path, encode(text))), Cause(Span.at_offset(path, 0), complaint) if complaint else None
    )


def _place(module: Module, error: native.InvalidModule) -> Span:
    source = module.source
    if error.line:
        line = source.line(error.line)
        token = re.compile(r"[^\s,()\[\]{}]+|.|$").match(line, min(error.column - 1, len(line)))
        start, end = token.span() if token else (0, 0)
        return Span(source.path, error.line, start + 1, error.line, end + 1)
    # The verifier names no line, and prints a use after its definition. Attachments may be numbered anew.
    for culprit in reversed(error.culprits):
        words = re.sub(r", (align |!).*|^(ptr|label) ", "", culprit).split()
        if words and (found := re.search(r"\s*".join(map(re.escape, words)), module.text)):
            return source.span_of_line(source.position(found.start()).line)
    return source.span_of_line(1)
