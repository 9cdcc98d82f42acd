"""Finds, in the text alone, where annotations can be. The syntax tree is slow to walk, so only there is it read."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import lru_cache

from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS, DIRECTIVE, WORD, uncommented
from kernel_lsp.model.text import decode, encode

_MACRO = re.compile(rb"\s*(\w+)(.*)", re.DOTALL)
_OWN_WORD = re.compile(rb"(?:%b)\b" % b"|".join(sorted(ANNOTATION_WORDS)))


class Words:
    """Proteus's own words, and the macros that expand to one."""

    def __init__(self, files: Mapping[str, bytes], flags: Iterable[str]) -> None:
        self._files = files
        self._offsets: dict[str, list[int]] = {}
        defined = b"".join(b"#define " + encode(flag.removeprefix("-D").replace("=", " ", 1)) + b"\n" for flag in flags)
        self.any = any(map(_has_a_word, (*files.values(), defined)))
        macros = [macro for data in (*files.values(), defined) for macro in _macros(data)] if self.any else []
        words = set(ANNOTATION_WORDS)
        while more := {name for name, _, uses in macros if name not in words and not words.isdisjoint(uses)}:
            words |= more
        self._bodies = [(name, body) for name, body, _ in macros if name in words]
        self._pattern = re.compile(rb"(?:%b)\b" % b"|".join(sorted(words)))

    def occur(self, path: str, start: int = 0, end: int | None = None) -> bool:
        if path not in self._offsets:
            self._offsets[path] = [found.start() for found in self._pattern.finditer(self._files.get(path, b""))]
        offsets = self._offsets[path]
        first = bisect_left(offsets, start)
        return first < len(offsets) and (end is None or offsets[first] <= end)

    def definitions(self, macro: str) -> str:
        """What a macro is defined as, in any branch of an `#if`."""
        return "\n".join(decode(body) for name, body in self._bodies if name == encode(macro))


def _has_a_word(data: bytes) -> bool:
    """Not in a comment, and not as part of another word."""
    return any(word in data for word in ANNOTATION_WORDS) and bool(_OWN_WORD.search(uncommented(data)))


@lru_cache(maxsize=512)
def _macros(data: bytes) -> tuple[tuple[bytes, bytes, frozenset[bytes]], ...]:
    """The name, the body and the words of each. The body keeps its comments, which may name a parameter."""
    text = uncommented(data) if b"define" in data else b""
    macros = (_MACRO.match(text, *found.span(2)) for found in DIRECTIVE.finditer(text) if found[1] == b"define")
    return tuple((each[1], data[each.end(1) : each.end()], frozenset(WORD.findall(each[2]))) for each in macros if each)
