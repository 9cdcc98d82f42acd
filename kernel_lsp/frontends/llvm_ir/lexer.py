"""Tokens of LLVM's assembly language."""

import re

from kernel_lsp.model.text import decode, encode

NAME = r'(?:"[^"]*"|[-\w$.\\]+)'
_TOKEN = re.compile(rf';[^\r\n]*|/\*.*?\*/|(?:[%@!#$]|c(?="))?{NAME}(?:(?<=\d[eE])\+\d+)?|\S', re.ASCII | re.DOTALL)
_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")


def tokenize(text: str, start: int, end: int) -> tuple[list[str], list[int]]:
    """The tokens in a range, comments aside, and the offset of each."""
    found = [token for token in _TOKEN.finditer(text, start, end) if not token[0].startswith((";", "/*"))]
    return [token[0] for token in found], [token.start() for token in found]


def string_bytes(token: str) -> bytes:
    """The contents of a quoted token, whatever its prefix."""
    quoted = encode(token[token.index('"') + 1 : -1])
    return _ESCAPE.sub(lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]), quoted)


def unquoted(name: str) -> str:
    """`@"a\\20b"` as `@a b`: the spelling under which names are compared."""
    if len(name) < 2 or name[-1] != '"' or name.count('"') < 2:
        return name
    return name[: name.index('"')] + decode(string_bytes(name))
