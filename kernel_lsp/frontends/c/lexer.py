"""What the bytes of C-like text tell without a compiler."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

RAW_STRING = rb'(?<!\w)(?:u8|[uUL])?R"(?P<mark>[^\s()\\"]{0,16})\((?P<raw>.*?)(?:\)(?P=mark)"|\Z)'
COMMENT = rb"//(?:\\\r?\n|[^\r\n])*|/\*.*?(?:\*/|\Z)"
LITERAL = rb""""(?:\\\r\n|\\.|[^"\\\r\n])*"?|'(?:\\.|[^'\\\r\n]){1,4}'"""
NOT_CODE = re.compile(rb"(?=[/\"'RuUL])(?:%b|%b|%b)" % (RAW_STRING, COMMENT, LITERAL), re.DOTALL)
DIRECTIVE = re.compile(rb"(?:^|(?<=\r))[ \t]*#[ \t]*(\w+)((?:\\\r?\n|[^\r\n])*)", re.MULTILINE)
WORD = re.compile(rb"[A-Za-z_]\w*")
KERNEL = re.compile(
    rb"\b(?:__)?kernel\s+(?:(?:__attribute__\s*\(\([^{};]{0,200}?\)\)|#[^\r\n]{0,200}|[A-Z_]{3,40}\b)\s*){0,8}"
    rb"void\s+(?:__attribute__\s*\(\([^{};]{0,200}?\)\)\s*)?(\w+)\s*\("
)
ANNOTATION = re.compile(
    rb'annotate(?:__)?\s*\(\s*"jit"|(?:jit_(?:arg|array|object|variable)|register_lambda)\s*[(<]',
)
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*(?:"([^"\r\n\0]+)"|<([^>\r\n\0]+)>)')
_SPACES = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))
_BOUNDS = re.compile(rb"[{};]")
_PARENTHESIS = re.compile(rb"[()]")
_MARK = b"\xef\xbb\xbf"


class Include(NamedTuple):
    name: str
    is_quoted: bool
    start: int
    end: int


def blank(data: bytes) -> bytes:
    """Spaces, with the line ends kept."""
    return data.translate(_SPACES)


@lru_cache(maxsize=256)
def code_of(data: bytes) -> bytes:
    """With comments and literals blanked."""
    return NOT_CODE.sub(lambda found: blank(found[0]), _unmarked(data))


@lru_cache(maxsize=256)
def uncommented(data: bytes) -> bytes:
    return NOT_CODE.sub(lambda found: blank(found[0]) if found[0][:1] == b"/" else found[0], _unmarked(data))


def _unmarked(data: bytes) -> bytes:
    """clang takes a byte order mark and no-break spaces for blanks."""
    return (b"   " + data[3:] if data.startswith(_MARK) else data).replace(b"\xc2\xa0", b"  ")


@lru_cache(maxsize=512)
def includes_of(data: bytes) -> tuple[Include, ...]:
    return tuple(
        Include((found[1] or found[2]).decode("utf-8", "surrogateescape"), bool(found[1]), *found.span())
        for found in _INCLUDE.finditer(data)
        if not data[max(found.start() - 80, 0) : found.start()].rpartition(b"\n")[2].strip(b" \t" + _MARK)
    )


def words_of(code: bytes) -> set[str]:
    return {word.decode() for word in set(WORD.findall(code))}


def closing(code: bytes, start: int) -> int | None:
    """Of the parenthesis that is open at `start`."""
    depth = 1
    for found in _PARENTHESIS.finditer(code, start):
        depth += 1 if found[0] == b"(" else -1
        if depth == 0:
            return found.start()
    return None


def top_level(code: bytes) -> Iterator[tuple[int, int]]:
    """The extent of each declaration outside braces, with the directives before it."""
    bare = DIRECTIVE.sub(lambda found: blank(found[0]), code)
    start = depth = 0
    for found in _BOUNDS.finditer(bare):
        depth = max(depth + (found[0] == b"{") - (found[0] == b"}"), 0)
        if depth == 0:
            yield start, found.end()
            start = found.end()
    yield start, len(code)
