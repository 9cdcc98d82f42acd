"""The identifiers that macros can expand to. Every definition counts, whatever the conditions around it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from kernel_lsp.frontends.c.lexer import DIRECTIVE, MACRO_DEFINITION, SPLICE, WORD, closing, code_of
from kernel_lsp.model.text import encode

PASTES = b"##"
"""A marker among the words of a macro that pastes tokens, and so may name anything."""
DECLARES = b"{;}"
"""A marker among the words of a macro that has braces or semicolons."""
_DEEPEST = 3
_MOST_CALLS = 32


class MacroWords:
    def __init__(self, texts: Iterable[bytes], flags: Iterable[str]) -> None:
        given = (encode(flag[2:]).partition(b"=") for flag in flags if flag.startswith("-D"))
        defined = b"".join(b"#define %b %b\n" % (name, value) for name, _, value in given)
        self._words: dict[bytes, list[frozenset[bytes]]] = defaultdict(list)
        self._texts: dict[bytes, list[bytes]] = defaultdict(list)
        for name, body, words in (each for text in (*texts, defined) for each in definitions_of(text)):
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

    def with_calls_expanded(self, code: bytes, word: bytes) -> bytes:
        """Expands each call of a macro that leads to `word`, with the macro's last definition."""
        for _ in range(_DEEPEST):
            leading = (
                name for name in self.names.intersection(WORD.findall(code)) if word in self.expanded(frozenset([name]))
            )
            calls = re.compile(rb"\b(%b)\s*\(" % b"|".join(sorted(set(leading) - {word}) or [b"(?!)"]))
            pieces, done = [], 0
            for call in islice(calls.finditer(code), _MOST_CALLS):
                if call.start() >= done and (end := closing(code, call.end())) is not None:
                    pieces += [
                        code[done : call.start()],
                        substituted(self._texts[call[1]][-1], code[call.end() : end]),
                    ]
                    done = end + 1
            if not pieces:
                break
            code = b"".join(pieces) + code[done:]
        return code


def substituted(definition: bytes, arguments: bytes) -> bytes:
    if not definition.startswith(b"("):
        return b"%b(%b)" % (definition, arguments)
    names, _, body = re.sub(SPLICE, b" ", definition[1:]).partition(b")")
    parameters = [b"__VA_ARGS__" if b"..." in each else each.strip() for each in names.split(b",")]
    given, depth, start = list[bytes](), 0, 0
    for sign in re.finditer(rb"[(),]", arguments):
        depth += (sign[0] == b"(") - (sign[0] == b")")
        if sign[0] == b"," and not depth and len(given) < len(parameters) - 1:
            given.append(arguments[start : sign.start()].strip())
            start = sign.end()
    values = dict(zip(parameters, [*given, arguments[start:].strip()], strict=False))
    return re.sub(rb"\s*##\s*", b"", WORD.sub(lambda found: values.get(found[0], found[0]), body))


@lru_cache(maxsize=1024)
def definitions_of(data: bytes) -> tuple[tuple[bytes, bytes, frozenset[bytes]], ...]:
    directives = DIRECTIVE.finditer(code_of(data)) if b"define" in data else ()
    definitions = (MACRO_DEFINITION.match(each[2]) for each in directives if each[1] == b"define")
    return tuple((each[1], each[2], _words_of(each[2])) for each in definitions if each)


def _words_of(body: bytes) -> frozenset[bytes]:
    marks = [PASTES] * (PASTES in body) + [DECLARES] * any(sign in body for sign in DECLARES)
    return frozenset((*WORD.findall(body), *marks))
