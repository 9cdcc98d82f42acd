"""The words that macros stand for. Every definition counts, whatever the conditions around it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of
from kernel_lsp.model.text import encode

PASTES = b"##"
"""Stands among the words of a macro that pastes tokens, and so may name anything."""
DECLARES = b"{;}"
"""Stands among the words of a macro that has braces or semicolons."""
_DEFINITION = re.compile(rb"\s*(\w+)(.*)", re.DOTALL)


class MacroWords:
    def __init__(self, texts: Iterable[bytes], flags: Iterable[str]) -> None:
        given = (encode(flag[2:]).partition(b"=") for flag in flags if flag.startswith("-D"))
        defined = b"".join(b"#define %b %b\n" % (name, value) for name, _, value in given)
        self._words: dict[bytes, list[frozenset[bytes]]] = defaultdict(list)
        self._texts: dict[bytes, list[bytes]] = defaultdict(list)
        for name, body, words in (each for text in (*texts, defined) for each in _definitions(text)):
            self._words[name].append(words)
            self._texts[name].append(body)
        self.names = frozenset(self._words)

    def expanded(self, words: frozenset[bytes]) -> frozenset[bytes]:
        """`words`, and all that they can expand to."""
        if not (waiting := list(words & self.names)):
            return words
        found = set(words)
        while waiting:
            for more in self._words[waiting.pop()]:
                waiting += (more & self.names) - found
                found |= more
        return frozenset(found)

    def texts_of(self, words: frozenset[bytes]) -> bytes:
        """The definitions of those that are macros, a line for each."""
        return b"".join(b"\n" + body for name in sorted(words & self.names) for body in self._texts[name])


@lru_cache(maxsize=1024)
def _definitions(data: bytes) -> tuple[tuple[bytes, bytes, frozenset[bytes]], ...]:
    directives = DIRECTIVE.finditer(code_of(data)) if b"define" in data else ()
    definitions = (_DEFINITION.match(each[2]) for each in directives if each[1] == b"define")
    return tuple((each[1], each[2], _words_of(each[2])) for each in definitions if each)


def _words_of(body: bytes) -> frozenset[bytes]:
    marks = [PASTES] * (PASTES in body) + [DECLARES] * any(sign in body for sign in DECLARES)
    return frozenset((*WORD.findall(body), *marks))
