"""The tokens of MLIR text."""

import re

from kernel_lsp.frontends.mlir.wire import Malformed
from kernel_lsp.model.text import decode, encode

STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
BARE = r"[A-Za-z_][\w$.]*+"
SUFFIX = r"[\w$.-]++"
SPACE = r"(?:\s++|//[^\r\n]*+)*+"

_SPACE = re.compile(SPACE)
_STRING = re.compile(STRING)
_BARE = re.compile(BARE)
_NUMBER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,40}|[0-9]{1,40})(?![\w.])")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
# `->` and an integer set's comparisons are no brackets.
_STRUCTURE = re.compile(rf"{STRING}|->|(?<=\s)[<>]=|[][<>(){{}},\"\r\n]|(?<=\s)//[^\r\n]*")
_CLOSER = {"<": ">", "(": ")", "[": "]", "{": "}"}


class Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def start(self) -> int:
        """Of the next token."""
        if (found := _SPACE.match(self.text, self.at)) is not None:
            self.at = found.end()
        return self.at

    def sees(self, token: str) -> bool:
        return self.text.startswith(token, self.start())

    def accept(self, token: str) -> bool:
        if found := self.sees(token):
            self.at += len(token)
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.start()):
            self.at = found.end()
        return found

    def expected(self, what: str) -> Malformed:
        start = self.start()
        word = re.compile(r"[#!%@]?[\w$.]+|\S").match(self.text, start)
        found = f"`{word[0]:.40}`" if word else "the end of the file"
        return Malformed(f"expected {what}, not {found}", start, word.end() if word else start)

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(f"`{token}`")

    def word(self, what: str) -> str:
        if found := self.match(_BARE):
            return found[0]
        raise self.expected(what)

    def optional_number(self) -> int | None:
        found = self.match(_NUMBER)
        return int(found[0], 16 if "x" in found[0] else 10) if found else None

    def unsigned(self, bits: int = 64) -> int:
        start, number = self.start(), self.optional_number()
        if number is None or not -(1 << (bits - 1)) <= number < 1 << bits:
            self.at = start
            raise self.expected(f"an integer of {bits} bits at most")
        return number % (1 << bits)

    def string(self) -> str:
        found = self.match(_STRING)
        if found is None:
            raise self.expected("a string that ends on its line")
        if "\\" not in found[0]:
            return found[0][1:-1]
        try:
            return decode(_ESCAPE.sub(_unescaped, encode(found[0][1:-1])))
        except ValueError:
            raise Malformed("this string has an unknown escape", *found.span()) from None

    def skip(self, *, one_group: bool = False) -> None:
        """Past the next bracket's partner; or, by default, up to a comma, closing bracket or line end outside any."""
        opened: list[re.Match[str]] = []
        for token in _STRUCTURE.finditer(self.text, self.start()):
            if token[0] in _CLOSER:
                opened.append(token)
            elif token[0] == '"':
                raise Malformed("this string does not end on its line", *token.span())
            elif token[0] in ",\r\n>)]}" and not opened:
                self.at = token.start()
                return
            elif token[0] in ">)]}":
                if _CLOSER[opened[-1][0]] != token[0]:
                    break
                opened.pop()
                if one_group and not opened:
                    self.at = token.end()
                    return
        if opened:
            raise Malformed(f"this `{opened[-1][0]}` is never closed", *opened[-1].span())
        self.at = len(self.text)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return _NAMED_ESCAPES.get(escape[1]) or bytes.fromhex(decode(escape[1]))


def quoted(text: str) -> str:
    escaped = re.sub(rb"[^ !#-\[\]-~]", lambda byte: b"\\%02X" % byte[0][0], encode(text))
    return f'"{decode(escaped)}"'
