"""OpenCL in ordinary string literals, a line of it on each line of the host program."""

import re
from collections.abc import Iterator

from kernel_lsp.frontends.c.lexer import NOT_CODE, blank, code_of, uncommented

_GAP = re.compile(rb"[\s\\]*(?:,\s*)?")
_ESCAPE = re.compile(rb"\\(\r?\n|.)", re.DOTALL)
_MEANINGS = {b"n": b"\n", b"r": b"", b"t": b"\t", b"\n": b"", b"\r\n": b""}
_TOKEN = re.compile(rb"#[^\r\n]*|\w+|\S")
_SPLICE = re.compile(rb"\\[ \t]*\r?\n")
_OPENS_A_LIST = re.compile(rb"\{\s*\Z")


def runs(data: bytes) -> Iterator[tuple[int, int]]:
    """The literals that make one text, being neighbours or the items of one array, without the outer quotes."""
    text, start, end, is_list = uncommented(data), 0, 0, False
    for found in NOT_CODE.finditer(text):
        if len(found[0]) < 2 or not found[0][:1] == found[0][-1:] == b'"':
            continue
        gap = text[end : found.start()]
        if not (end and _GAP.fullmatch(gap) and (is_list or b"," not in gap)):
            if end:
                yield start + 1, end - 1
            start, is_list = found.start(), bool(_OPENS_A_LIST.search(gap[-200:]))
        end = found.end()
    if end:
        yield start + 1, end - 1


def _contents(run: bytes) -> Iterator[tuple[int, bytes]]:
    quoted = b'"' + run + b'"'
    return ((found.start(), found[0][1:-1]) for found in NOT_CODE.finditer(quoted) if found[0][:1] == b'"')


def value_of(run: bytes) -> bytes:
    return b"".join(_ESCAPE.sub(lambda found: _MEANINGS.get(found[1], found[1]), text) for _, text in _contents(run))


def in_place(run: bytes) -> bytes:
    """Its text with each byte where the host has it, so the host's line ends stand for the escaped ones."""
    kept = bytearray(blank(run))
    for start, text in _contents(run):
        kept[start : start + len(text)] = _ESCAPE.sub(_unescaped_in_place, text)
    return bytes(kept)


def _unescaped_in_place(escape: re.Match[bytes]) -> bytes:
    return blank(escape[0]) if escape[1] in _MEANINGS else b" " + escape[1]


def reads_alike_in_place(run: bytes) -> bool:
    """Not if a word, a directive or a comment ends elsewhere than the host's line does."""
    meant, seen = (
        [b"".join(token.split()) for token in _TOKEN.findall(code_of(_SPLICE.sub(b"", text)))]
        for text in (value_of(run), in_place(run))
    )
    return meant == seen
