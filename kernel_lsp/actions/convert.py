"""Rewrites an MLIR bytecode file for another layout, or prints its debug info as text."""

import os

from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.conversion import convert
from kernel_lsp.frontends.mlir.layouts import Layout
from kernel_lsp.frontends.mlir.listing import listing
from kernel_lsp.frontends.mlir.wire import MAGIC, Malformed, TooLarge
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import encode
from kernel_lsp.project.atomic import rewrite, write_atomically
from kernel_lsp.project.disk import read_bytes
from kernel_lsp.project.loader import LARGEST_SOURCE


def converted(path: str, layout: Layout | None, *, as_text: bool) -> tuple[bytes, list[str]]:
    """The new file, and what it lacks. Raises `Malformed` for a damaged input, and `UserError` for a refusal."""
    try:
        data = read_bytes(path, LARGEST_SOURCE)
        if not data.startswith(MAGIC) and path.lower().endswith(".mlir"):
            raise UserError("this is text, and `convert` reads bytecode. `mlir-opt --emit-bytecode` writes that")
        bytecode = Bytecode(Container(data))
        read_document(bytecode)
        losses: list[str] = []
        if layout or not as_text:
            data, counts = convert(bytecode, layout)
            losses = [f"{what} ({'once' if count == 1 else f'{count} times'})" for what, count in counts.items()]
            bytecode = _read_back(data, layout)
        return (encode(listing(bytecode, layout).text) if as_text else data), losses
    except (UserError, TooLarge) as error:
        raise UserError(f"{path}: {error}") from None


def _read_back(data: bytes, layout: Layout | None) -> Bytecode:
    try:
        return Bytecode(Container(data), layout)
    except Malformed as error:
        raise UserError(f"the result would not be valid: {error.message}") from None


def save(data: bytes, output: str, source: str, *, in_place: bool) -> None:
    if not in_place and os.path.exists(output) and os.path.samefile(output, source):
        raise UserError(f"{output} is the input. Name another file, or add --in-place")
    target = os.path.realpath(output)
    if os.path.exists(target) and not os.path.isfile(target):
        raise UserError(f"{output} is no plain file. `-o -` writes to standard output")
    try:
        (rewrite if in_place else write_atomically)(target, data)
    except OSError as error:
        raise UserError(f"{output} could not be written: {error.strerror}") from None
