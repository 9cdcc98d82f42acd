"""The names that a text declares, with their types, read from its tokens. The text may stop in mid-statement.

A *statement* ends at a semicolon, or with the braces of a block. It declares something if a name ends it that has a
type before it, so `a * b;` is taken for a declaration. Closed blocks are passed over unread. A bracket that is still
open at the end leads on into the scope of the cursor.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from kernel_lsp.frontends.c.heads import SPECIFIERS, Token, outer_tokens

FUNDAMENTAL = frozenset(b"void bool _Bool char short int long float double half signed unsigned auto".split())
CLASS_KEYS = frozenset(b"struct class union enum".split())
QUALIFIERS = frozenset(
    b"const volatile restrict __restrict __restrict__ static extern inline __inline __inline__ __forceinline__ "
    b"register constexpr mutable virtual friend typename typedef __global__ __device__ __host__ __shared__ "
    b"__constant__ kernel global local constant private generic read_only write_only read_write __kernel "
    b"__global __local __constant __private __generic __read_only __write_only __read_write".split()
)
_CONTROL = frozenset(b"if else for while do switch try catch".split())
_DECLARES_NOTHING = frozenset(b"return goto break continue sizeof new delete throw using case".split())
_LABELS = frozenset(b"public private protected case default".split())
_ANGLES = re.compile(rb"<(?:[^<>;{}|]|<(?:[^<>;{}|]|<[^<>;{}|]*+>)*+>)*+>")
_TEMPLATE_PARAMETER = re.compile(rb"(\w+)[\s.]+(\w+)\s*(?:=[^,]*)?[,>]")
_DEEPEST = 40

Expand = Callable[[bytes, Token], tuple[bytes, int] | None]
"""For a macro that expands to statements: those, and where its call ends."""


class Role(Enum):
    VARIABLE = auto()
    FUNCTION = auto()
    TYPEDEF = auto()
    TAG = auto()
    """A struct, a class, a union, an enum or a namespace."""
    ENUMERATOR = auto()


class Declared(NamedTuple):
    name: bytes
    role: Role
    type: bytes = b""
    """Without qualifiers and declarator. Of a function its result, and of a tag its keyword."""
    spelled: bytes = b""
    words: frozenset[bytes] = frozenset()
    """All that stands before the name."""
    is_indirect: bool = False
    """A pointer or a reference."""
    extents: tuple[bytes, ...] = ()
    inner: bytes = b""
    """The parameters of a function, the body of a tag, or the initializer of a variable."""
    tag: "Declared | None" = None
    """The one that its type defines in place."""
    bases: tuple[bytes, ...] = ()
    owner: bytes | None = None
    """The class that it stands in, or the name that qualifies it."""


def declared_in(code: bytes, expand: Expand | None = None, owner: bytes | None = None) -> list[Declared]:
    """All that is in scope at the end of `code`, the innermost last. `code` has no comments and no directives."""
    return list(_Reader(code, expand, 0).scope(0, None, owner))


def parameters_of(function: Declared) -> list[Declared]:
    """One without a name has an empty one."""
    reader = _Reader(function.inner, None, 0)
    pieces = [] if function.inner.strip() in (b"", b"void") else _split(list(reader.tokens(0, None)))
    return [next(reader.declarators(each, None), None) or reader.unnamed(each) for each in pieces]


class _Reader:
    def __init__(self, code: bytes, expand: Expand | None, depth: int) -> None:
        # Only a bracket that is not closed reaches past the space.
        self._code, self._expand, self._depth = code + b" ", expand, depth

    def scope(self, start: int, end: int | None, owner: bytes | None) -> Iterator[Declared]:
        statement: list[Token] = []
        skipped_to = 0
        for token in self.tokens(start, end) if self._depth < _DEEPEST else ():
            if token.start < skipped_to:
                continue
            if not statement and self._expand and (expansion := self._expand(self._code, token)):
                skipped_to = expansion[1]
                yield from _Reader(expansion[0], self._expand, self._depth + 8).scope(0, None, owner)
            elif token.end == len(self._code):
                yield from self._entered(statement, token, owner)
                return
            elif token.text in (b";", b"}") or (token.text == b"{" and _opens_a_block(statement)):
                yield from self._statement(statement, owner)
                if token.text == b"{" and _is_transparent(statement):
                    yield from self._namespace(statement, token)
                statement = []
            elif token.text == b":" and statement and (statement[0].text in _LABELS or len(statement) == 1):
                statement = []
            else:
                statement.append(token)
        yield from self._of_an_open_head(statement)
        yield from self._statement(statement, owner)

    def tokens(self, start: int, end: int | None) -> Iterator[Token]:
        """Without attributes, and with template arguments as one token."""
        before, skipped_to, is_initializer = Token(b";", 0, 0), 0, False
        for token in outer_tokens(self._code, start, end):
            if token.start < skipped_to:
                continue
            is_initializer = token.text == b"=" or (is_initializer and token.text not in (b";", b"{", b","))
            if token.text == b"<" and before.is_name and not is_initializer:
                angles = _ANGLES.match(self._code, token.start)
                token = token._replace(text=b"<>", end=(skipped_to := angles.end())) if angles else token
            is_attribute = token.text in SPECIFIERS or (token.text == b"(" and before.text in SPECIFIERS)
            if not (is_attribute or self._code.startswith(b"[[", token.start)):
                yield token
            before = token

    def _inside(self, group: Token) -> bytes:
        return self._code[group.start + 1 : group.end - 1]

    def _deeper(self, group: Token, owner: bytes | None) -> Iterator[Declared]:
        return _Reader(self._inside(group), self._expand, self._depth + 1).scope(0, None, owner)

    def _entered(self, head: list[Token], bracket: Token, owner: bytes | None) -> Iterator[Declared]:
        yield from self._of_an_open_head(head)
        if bracket.text == b"{" and not _opens_a_block(head) and _has_class_key(head):
            tag = self._tag(head, bracket)
            yield tag
            yield Declared(b"this", Role.VARIABLE, tag=tag, is_indirect=True)
            yield from self._deeper(bracket, tag.name)
            return
        declared = list(self._statement(head, owner))
        yield from declared
        if bracket.text == b"{" and declared and declared[-1].role is Role.FUNCTION:
            if declared[-1].owner:
                yield Declared(b"this", Role.VARIABLE, declared[-1].owner, is_indirect=True)
            yield from (each for each in parameters_of(declared[-1]) if each.name)
        if bracket.text == b"{" and _is_transparent(head):
            yield from (Declared(each.text, Role.TAG, b"namespace") for each in head[1:] if each.is_name)
        # A lambda in an argument list has a scope too.
        if bracket.text == b"{" or (head and head[-1].text == b"for") or b"{" in self._inside(bracket):
            yield from self._deeper(bracket, None)

    def _of_an_open_head(self, head: list[Token]) -> Iterator[Declared]:
        """The names that are in scope only within the statement: template parameters and loop variables."""
        for keyword, group in pairwise(head):
            if keyword.text == b"template":
                for kind, name in _TEMPLATE_PARAMETER.findall(self._code, group.start, group.end):
                    yield Declared(name, Role.TYPEDEF if kind in (b"class", b"typename") else Role.ENUMERATOR)
            if keyword.text == b"for" and group.text == b"(":
                yield from declared_in(self._inside(group).partition(b";")[0])

    def _namespace(self, head: list[Token], body: Token) -> Iterator[Declared]:
        """The namespace and its members, which are treated as in scope outside it too."""
        yield from self._deeper(body, None)
        yield from (Declared(each.text, Role.TAG, b"namespace", inner=self._inside(body)) for each in head[1:2])

    def _statement(self, tokens: list[Token], owner: bytes | None) -> Iterator[Declared]:
        texts = [each.text for each in tokens]
        if texts[:2] == [b"template", b"<>"]:
            yield from self._statement(tokens[2:], owner)
        elif texts[:1] == [b"using"] and texts[2:3] == [b"="]:
            yield self.unnamed(tokens[3:])._replace(name=texts[1], role=Role.TYPEDEF)
        elif (
            tokens and _CONTROL.isdisjoint(texts) and texts[0] not in _DECLARES_NOTHING and not _is_transparent(tokens)
        ):
            yield from self.declarators(tokens, owner)

    def _tag(self, head: list[Token], body: Token) -> Declared:
        texts = [each.text for each in head]
        key = next(each for each in texts if each in CLASS_KEYS)
        colon = [*texts, b":"].index(b":", texts.index(key))
        names = [each.text for each in head[texts.index(key) : colon] if each.is_name and each.text != b"final"]
        bases = ([each.text for each in base if each.is_name] for base in _split(head[colon + 1 :]))
        name = b"" if names[-1] in CLASS_KEYS else names[-1]
        listed = tuple(each[-1] for each in bases if each)
        return Declared(name, Role.TAG, key, key + b" " + name, inner=self._inside(body), bases=listed)

    def declarators(self, tokens: list[Token], owner: bytes | None) -> Iterator[Declared]:
        body = next((at for at, each in enumerate(tokens) if each.text in (b"{", b"=")), None)
        shared: Declared | None = None
        if body is not None and tokens[body].text == b"{" and _has_class_key(tokens[:body]):
            tag = self._tag(tokens[:body], tokens[body])
            yield tag
            yield from enumerators_of(tag)
            shared = Declared(b"", Role.VARIABLE, b"", tag.spelled, frozenset(t.text for t in tokens[:body]), tag=tag)
            tokens = tokens[body + 1 :]
            if not (tag.name or tokens) and tag.type != b"enum":  # Its members are those of what holds it.
                yield shared
        for piece in _split(tokens):
            if (declared := self._declarator(piece, shared, owner)) is None:
                return
            yield declared
            shared = shared or declared._replace(spelled=declared.type)

    def _declarator(self, piece: list[Token], shared: Declared | None, owner: bytes | None) -> Declared | None:
        end = next((at for at, each in enumerate(piece) if each.text in (b"=", b"{", b":", b"->")), len(piece))
        tokens, extents, parameters = piece[:end], list[bytes](), None
        while tokens and tokens[-1].text in (b"const", b"override", b"final"):
            tokens.pop()
        while tokens and tokens[-1].text == b"[":
            extents.insert(0, self._inside(tokens.pop()).strip())
        if tokens and tokens[-1].text == b"(":
            parameters = self._inside(tokens.pop())
        for group in [each for each in tokens[-1:] if each.text == b"("]:  # As in `(*name)(int)`.
            tokens[-1:], parameters = self.tokens(group.start + 1, group.end - 1), None
        if not tokens or not tokens[-1].is_name or tokens[-1].text in FUNDAMENTAL | QUALIFIERS | CLASS_KEYS:
            return None
        name = tokens.pop().text
        while len(tokens) > 1 and tokens[-1].text == b"::" and parameters is not None:
            qualifier = tokens[-3:-1] if tokens[-2].text == b"<>" else tokens[-2:-1]
            owner, tokens = owner or qualifier[0].text, tokens[: -1 - len(qualifier)]
        typed = self.unnamed(tokens)
        if shared:
            typed = shared._replace(is_indirect=typed.is_indirect)
        elif not (_is_a_type(tokens) and typed.type not in CLASS_KEYS) and name != owner:
            return None
        last = piece[end - 1].end
        spelled = (shared.spelled + b" " if shared else b"") + self._code[piece[0].start : last]
        role = Role.TYPEDEF if b"typedef" in typed.words else Role.VARIABLE if parameters is None else Role.FUNCTION
        if parameters is not None and piece[end : end + 1] and piece[end].text == b"->":
            result = self.unnamed(piece[end + 1 :])
            typed = typed._replace(type=result.type, is_indirect=result.is_indirect)
        inner = self._code[last : piece[-1].end].strip() if parameters is None else parameters
        return typed._replace(name=name, role=role, spelled=spelled, extents=tuple(extents), inner=inner, owner=owner)

    def unnamed(self, tokens: Sequence[Token]) -> Declared:
        texts = frozenset(each.text for each in tokens)
        kept = (each for each in tokens if each.text not in QUALIFIERS and each.text not in (b"*", b"&", b"<>", b"."))
        spelled = self._code[tokens[0].start : tokens[-1].end] if tokens else b""
        words = b" ".join(self._code[each.start : each.end] for each in kept)
        return Declared(b"", Role.VARIABLE, words, spelled, texts, not texts.isdisjoint((b"*", b"&", b"[")))


def enumerators_of(tag: Declared) -> Iterator[Declared]:
    for piece in _split(list(outer_tokens(tag.inner))) if tag.type == b"enum" else ():
        if piece and piece[0].is_name:
            yield Declared(piece[0].text, Role.ENUMERATOR, b"int", tag.spelled)


def _split(tokens: list[Token]) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == b",":
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _has_class_key(head: list[Token]) -> bool:
    return any(each.text in CLASS_KEYS for each in head) and all(each.text != b"=" for each in head)


def _is_transparent(head: list[Token]) -> bool:
    texts = [each.text for each in head]
    return texts == [b"extern"] or b"namespace" in texts[:1]


def _opens_a_block(head: list[Token]) -> bool:
    """The braces of a class and of an initializer do not end their statement."""
    texts = [each.text for each in head]
    if _has_class_key(head):
        return texts[-1] == b"(" and len(texts) > 3 and not texts[-2].isupper()
    is_block = not texts or b"(" in texts or texts[-1] in _CONTROL or _is_transparent(head)
    return is_block and b"=" not in texts


def _is_a_type(tokens: list[Token]) -> bool:
    """A macro's call may be a part of one."""
    signs = (b"*", b"&", b"::", b"<>", b"(", b".")
    named = [each for each in tokens if each.is_name and each.text not in QUALIFIERS]
    is_member = any(each.text == b"." for each in tokens) and sum(each.text == b"." for each in tokens) != 3
    is_whole = bool(named) and tokens[0].text != b"*" and tokens[-1].text != b"::" and not is_member
    return is_whole and all(each.is_name or each.text in signs for each in tokens)
