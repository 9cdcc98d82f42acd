"""The declarations outside braces in OpenCL code, and the names that they define, as far as the text tells."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kernel_lsp.context.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of, top_level
from kernel_lsp.model.text import decode

_ATTRIBUTE = re.compile(rb"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
_FUNCTION = re.compile(rb"[^{=(]*?\b(\w++)\s*+\([^{]*\)\s*+(?:\{|;\s*\Z)")
_DECLARED = re.compile(rb"\b(\w++)\s*+(?:[\[=;,{]|\)\s*\()")
_BRACES = re.compile(rb"\{.*\}", re.DOTALL)


def declarations(code: bytes) -> Iterator[tuple[int, int]]:
    """Their extents. A struct or an initializer goes on after its braces."""
    opened = None
    for start, end in top_level(code):
        first = start if opened is None else opened
        is_open = code[end - 1 : end] == b"}" and end < len(code) and not _FUNCTION.match(_bare(code[start:end]))
        opened = first if is_open and opened is None else None
        if opened is None:
            yield first, end


def _bare(text: bytes) -> bytes:
    return _ATTRIBUTE.sub(b"", DIRECTIVE.sub(b"", text))


def defined_by(text: bytes) -> set[str]:
    bare = _bare(text)
    if b"typedef" not in bare.partition(b"{")[0] and (function := _FUNCTION.match(bare)):
        return {decode(function[1])}
    names = _DECLARED.findall(bare.replace(b"}", b";") if b"enum" in bare else _BRACES.sub(b"{", bare))
    return {decode(name) for name in names if not name[:1].isdigit()} - {"struct", "union", "enum"}


@lru_cache(maxsize=512)
def definitions_in(data: bytes) -> frozenset[str]:
    """Its macros, types, constants and the functions that it gives a body."""
    code, names = code_of(data), {name for name, _, _ in conditionals_of(data).definitions}
    for start, end in declarations(code):
        text = _bare(code[start:end])
        if b"{" in text or b"typedef" in text or b"=" in text:
            names |= defined_by(text)
    return frozenset(names)
