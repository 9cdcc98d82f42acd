"""What the bytes of C-like text tell without a compiler, which is slow and needs the headers.

This is the one place that knows C's comments and literals. As in clang, a comment that is left open ends with the file,
and a literal with its line. A *splice* is a backslash that joins a line to the next. To *blank* text is to turn it into
white space of the same length, so that offsets and lines stay valid. *Code* is text with comments and literals blanked.

A comment or literal that spans lines does not end the directive that it stands in. So its blank starts with a form feed
and ends with a vertical tab, and `DIRECTIVE` reads on from the one to the other.
"""

import codecs
import re
from functools import lru_cache

from kernel_lsp.model.text import decode

SPLICE = rb"(?:\\[ \t]*+(?:\r\n?+|\n))"
COMMENT = rb"/%b*+(?:/(?:[^\\\r\n]++|%b|\\)*+|\*.*?(?:\*%b*+/|\Z))" % (SPLICE, SPLICE, SPLICE)
_RAW_STRING = rb'(?<!\w)(?:u8|[uUL])?R"(?P<mark>[^\s()\\"]{0,16})\((?P<raw>.*?)(?:\)(?P=mark)"|\Z)'
_ESCAPE = rb"%b|\\%b*+[^\r\n]?" % (SPLICE, SPLICE)
_STRING = rb'"(?:[^"\\\r\n]++|%b)*+"?' % _ESCAPE
# The quotes of 1'000'000 separate digits. Those of u8'a' and case'a' do not: no digit follows the second.
_IN_NUMBER = rb"(?<=[\da-fA-F]')[\da-fA-F]++(?:'[\da-fA-F]|(?!'))"
_CHARACTER = rb"'(?!%b)(?:[^'\\\r\n]++|%b)*+'?" % (_IN_NUMBER, _ESCAPE)
NOT_CODE = re.compile(rb"(?=[/\"'RuUL])(?:%b|%b|%b|%b)" % (_RAW_STRING, COMMENT, _STRING, _CHARACTER), re.DOTALL)
"""A comment or a literal. The group `raw` is the contents of a raw string."""
_JOINED = rb"%b|\f[ \r\n]*+\v" % SPLICE
DIRECTIVE = re.compile(
    rb"(?<![^\r\n])[ \t\f\v]*+#(?:%b|[ \t])*+(\w+)((?:[^\\\f\r\n]++|%b|[\\\f])*+)" % (_JOINED, _JOINED)
)
"""Its name and the rest of it, in what `code_of` or `uncommented` gives."""
MACRO_DEFINITION = re.compile(rb"\s*(\w+)(.*)", re.DOTALL)
"""The name and the rest, in the text that follows `#define`."""
WORD = re.compile(rb"[A-Za-z_]\w*")
KERNEL = re.compile(
    rb"\b(?:__)?kernel\s+(?:(?:__attribute__\s*\(\([^{};]{0,200}?\)\)|#[^\r\n]{0,200}|[A-Z_]{3,40}\b)\s*){0,8}"
    rb"void\s+(?:__attribute__\s*\(\([^{};]{0,200}?\)\)\s*)?(\w+)\s*\("
)
ANNOTATION_WORDS = frozenset(
    {b"annotate", b"__annotate__", b"jit_arg", b"jit_array", b"jit_object", b"jit_variable", b"register_lambda"}
)
ANNOTATION = re.compile(
    rb'annotate(?:__)?\s*\(\s*"jit"|(?:jit_(?:arg|array|object|variable)|register_lambda)\s*[(<]',
)
_SPACES = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))
_MAY_SET_THE_LINE = re.compile(rb"#[ \t]*(?:line\b|\d)")
_BRACE = re.compile(rb"[{}]")
_PARENTHESIS = re.compile(rb"[()]")


def blank(data: bytes) -> bytes:
    """Spaces, with the line ends kept."""
    return data.translate(_SPACES)


def _blank_token(token: re.Match[bytes]) -> bytes:
    spaces = blank(token[0])
    spans_lines = spaces.endswith(b" ") and spaces.strip(b" ")
    return b"\f%b\v" % spaces[1:-1] if spans_lines else spaces


def is_comment(token: re.Match[bytes]) -> bool:
    return token[0].startswith(b"/")


@lru_cache(maxsize=256)
def code_of(data: bytes) -> bytes:
    """With comments and literals blanked."""
    return NOT_CODE.sub(_blank_token, _with_plain_spaces(data))


@lru_cache(maxsize=256)
def uncommented(data: bytes) -> bytes:
    return NOT_CODE.sub(lambda token: _blank_token(token) if is_comment(token) else token[0], _with_plain_spaces(data))


def without_directives(code: bytes) -> bytes:
    """`code` is what `code_of` gives. Its directives are blanked."""
    return DIRECTIVE.sub(lambda found: blank(found[0]), code)


def _with_plain_spaces(data: bytes) -> bytes:
    """clang takes a byte order mark and no-break spaces for white space."""
    return (b"   " + data[3:] if data.startswith(codecs.BOM_UTF8) else data).replace(b"\xc2\xa0", b"  ")


def open_at_end(data: bytes) -> bytes | None:
    """The start of the comment or literal that a letter typed after `data` would be part of."""
    return next((token[0][:-1] for token in NOT_CODE.finditer(data + b"x") if token.end() > len(data)), None)


def words_of(code: bytes) -> set[str]:
    return set(map(decode, set(WORD.findall(code))))


def closing(code: bytes, start: int, *, braces: bool = False) -> int | None:
    """The offset of the `)`, or with `braces` the `}`, that closes the bracket that is open at `start`."""
    depth = 1
    for found in (_BRACE if braces else _PARENTHESIS).finditer(code, start):
        depth += 1 if found[0] in b"({" else -1
        if depth == 0:
            return found.start()
    return None


def without_line_directives(data: bytes) -> bytes:
    """With `#line` and `# 7 "file"` blanked, so that the compiler names each place as the file has it."""
    if not _MAY_SET_THE_LINE.search(data):
        return data
    text = bytearray(data)
    for found in DIRECTIVE.finditer(code_of(data)):
        if found[1] == b"line" or found[1].isdigit():
            text[found.start() : found.end()] = blank(data[found.start() : found.end()])
    return bytes(text)
