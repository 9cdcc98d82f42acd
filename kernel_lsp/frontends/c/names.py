"""Resolves the names at a cursor, from the text before it and the text of its headers.

No condition is evaluated, so of several definitions the last one wins.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.heads import Token
from kernel_lsp.frontends.c.lexer import SPLICE, WORD, closing, code_of, without_directives
from kernel_lsp.frontends.c.macros import definitions_of, substituted
from kernel_lsp.frontends.c.scopes import CLASS_KEYS, FUNDAMENTAL, Declared, Role, declared_in, enumerators_of

VECTOR = re.compile(rb"(?:u?(?:char|short|int|long)|float|double|half)(2|3|4|8|16)")
_CALL = re.compile(rb"\s*\(")
_DEEPEST = 12
_MOST_EXPANSIONS = 20_000
"""Macros can double their text at each step."""
_LONGEST_EXPANSION = 100_000


class Type(NamedTuple):
    """With typedefs and macros resolved."""

    name: bytes = b""
    """Its words if it is fundamental, and otherwise the last name. Empty if the text does not tell."""
    tag: Declared | None = None
    is_indirect: bool = False
    extents: tuple[bytes, ...] = ()

    @property
    def is_fundamental(self) -> bool:
        return self.name != b"auto" and not FUNDAMENTAL.isdisjoint(self.name.split())


class MacroExpander:
    def __init__(self, bodies: Mapping[bytes, bytes]) -> None:
        self.bodies = bodies
        """That of a function-like macro starts with its parameters."""
        self._left = _MOST_EXPANSIONS

    def expanded(self, code: bytes, active: frozenset[bytes] = frozenset()) -> bytes:
        """Unlike the preprocessor, this also expands arguments that are pasted, as nested pasting macros intend."""
        pieces, done = [], 0
        for word in WORD.finditer(code):
            if word.start() >= done and (call := self._call(code, Token(word[0], *word.span()), active)):
                pieces += [code[done : word.start()], call[0]]
                done = call[1]
        return b"".join(pieces) + code[done:]

    def _call(self, code: bytes, name: Token, active: frozenset[bytes]) -> tuple[bytes, int] | None:
        body, end = self.bodies.get(name.text), name.end
        if body is None or name.text in active or len(active) > _DEEPEST or self._left <= 0:
            return None
        self._left -= 1
        if body.startswith(b"("):
            if not (opening := _CALL.match(code, end)) or (close := closing(code, opening.end())) is None:
                return None
            arguments = self.expanded(code[opening.end() : close], active | {b"%d" % len(active)})
            body, end = substituted(body, arguments), close + 1
        body = self.expanded(re.sub(SPLICE, b" ", body)[:_LONGEST_EXPANSION], active | {name.text})
        return body[:_LONGEST_EXPANSION], end

    def statements(self, code: bytes, name: Token) -> tuple[bytes, int] | None:
        """The expansion of a macro call and the offset of its end, if it expands to statements."""
        call = self._call(code, name, frozenset())
        return call if call and (b";" in call[0] or b"}" in call[0]) else None


class Names:
    def __init__(self, headers: tuple[bytes, ...], before: bytes) -> None:
        bodies, earlier = _of_headers(headers)
        self.macros = MacroExpander(bodies | _bodies([before]))
        self.declared = [*earlier, *declared_in(without_directives(code_of(before)), self.macros.statements)]
        """The innermost last."""
        self.values = {each.name: each for each in self.declared if each.role not in (Role.TAG, Role.TYPEDEF)}
        self._typedefs = {each.name: each for each in self.declared if each.role is Role.TYPEDEF}
        self.tags = {each.name: each for each in self.declared if each.role is Role.TAG}

    def is_type(self, word: bytes) -> bool:
        return word in FUNDAMENTAL or word in self._typedefs or (word in self.tags and word not in self.values)

    def type_of(self, declared: Declared, depth: int = 0) -> Type:
        """Of a function, its result's."""
        outer = Type(b"", declared.tag, declared.is_indirect, declared.extents)
        spelled = self.macros.expanded(declared.type)
        outer = outer._replace(is_indirect=outer.is_indirect or b"*" in spelled)
        words = WORD.findall(re.sub(rb"__attribute__\s*\(.*\)", b"", spelled))
        if declared.tag or not words or depth > _DEEPEST:
            return outer
        if fundamental := [each for each in words if each in FUNDAMENTAL]:
            return outer._replace(name=b" ".join(fundamental))
        name = next((each for each in reversed(words) if self.is_type(each)), words[-1])
        if name in self._typedefs and CLASS_KEYS.isdisjoint(words) and not VECTOR.fullmatch(name):
            inner = self.type_of(self._typedefs[name], depth + 1)
            is_indirect = outer.is_indirect or inner.is_indirect
            return inner._replace(is_indirect=is_indirect, extents=outer.extents + inner.extents)
        return outer._replace(name=name, tag=self.tags.get(name))

    def own_members(self, tag: Declared) -> list[Declared]:
        if tag.type == b"enum":
            return list(enumerators_of(tag))
        return declared_in(tag.inner, self.macros.statements, None if tag.type == b"namespace" else tag.name)

    def members(self, tag: Declared, depth: int = 0) -> Iterator[Declared]:
        """With those of its bases, and of the structs and unions in it that have no name."""
        own = self.own_members(tag)
        yield from (each for each in own if each.name)
        unnamed = (each.tag for each in own if not each.name)
        for inner in filter(None, (*unnamed, *map(self.tags.get, tag.bases))) if depth < _DEEPEST else ():
            yield from self.members(inner, depth + 4)


def _bodies(texts: Iterable[bytes]) -> dict[bytes, bytes]:
    return {name: body for text in texts for name, body, _ in definitions_of(text)}


@lru_cache(maxsize=8)
def _of_headers(headers: tuple[bytes, ...]) -> tuple[dict[bytes, bytes], tuple[Declared, ...]]:
    bodies = _bodies(headers)
    codes = (without_directives(code_of(text)) for text in headers)
    return bodies, tuple(each for code in codes for each in declared_in(code, MacroExpander(bodies).statements))
