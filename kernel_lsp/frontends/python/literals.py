"""Places each character of a string literal. `ast` gives the value, and only the extent of the whole."""

import ast
import re
import warnings
from collections.abc import Iterator

from kernel_lsp.model.mapped_text import MappedText, Origin

_OPENING = re.compile(r"""(?:\s|\\|#[^\r\n]*)*([rRfFuU]{0,2})('''|\"\"\"|'|")""")
_ESCAPE = re.compile(r"\\(?:\r\n|[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|N\{[^}]*\}|[^{}])")
_IN_A_FIELD = re.compile(r"""[(\[{]|[)\]}]|'[^'\r\n]*'|"[^"\r\n]*\"""")


def pieces_of(source: str, start: int, end: int) -> Iterator[MappedText | Origin]:
    """Of the literals that stand side by side there. An origin stands for a field of an f-string."""
    while opening := _OPENING.match(source, start, end):
        prefix, quote = opening[1].lower(), opening[2]
        at = opening.end()
        while at < end and not source.startswith(quote, at):
            if "f" in prefix and source[at] == "{" and not source.startswith("{{", at):
                field_end = _end_of_field(source, at, end)
                yield Origin(at, field_end)
                at = field_end
                continue
            value, length = _character(source, at, prefix)
            yield MappedText(value, (Origin(at, at + length, quote),) * len(value))
            at += length
        start = at + len(quote)


def _character(source: str, at: int, prefix: str) -> tuple[str, int]:
    """Its value, and the length of its spelling."""
    if escape := _ESCAPE.match(source, at):
        spelled = escape[0].replace("\r\n", "\n").replace("\r", "\n")
        if "r" in prefix:
            return (spelled[:2], len(escape[0]) - len(spelled[2:])) if "{" not in spelled[:2] else ("\\", 1)
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(f"'''{spelled} '''")[:-1], len(escape[0])
    if source[at] == "\r":
        return "\n", 1 + source.startswith("\r\n", at)
    return source[at], 2 if "f" in prefix and source[at] in "{}" else 1


def _end_of_field(source: str, at: int, end: int) -> int:
    depth = 0
    for found in _IN_A_FIELD.finditer(source, at, end):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if not depth:
            return found.end()
    return end
