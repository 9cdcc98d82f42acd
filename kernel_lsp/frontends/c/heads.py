"""What a top-level declaration declares, read from its tokens.

The *head* of a declaration is its text up to the first brace or semicolon. Macros are not expanded, and headers may be
missing, so this reads shapes only: a name before parentheses is a function, a name before `=` or `;` a variable.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|\d[\w.']*|::|->|[<>=!]=|\S")
_CLOSER = {b"(": b")", b"[": b"]", b"{": b"}"}
_CLASS_KEYS = frozenset({b"struct", b"class", b"union", b"enum"})
# These take parentheses, and are not what is declared.
SPECIFIERS = frozenset(
    b"__attribute__ __attribute __declspec alignas _Alignas __align__ decltype typeof __typeof__ noexcept throw "
    b"requires explicit __launch_bounds__ __cluster_dims__ __maxnreg__ asm __asm__ _Pragma __pragma".split()
)
_TYPE_WORDS = _CLASS_KEYS | frozenset(b"final void bool char short int long unsigned float double auto const".split())
_AFTER_A_NAME = frozenset({b"=", b";", b",", b"[", b"{", b"(", b":"})


class Kind(Enum):
    FUNCTION = auto()
    NAMED = auto()
    """A type, a variable or a prototype, which other code uses by one of its names."""
    IMPLICIT = auto()
    """Code may depend on it without naming it, as on an operator or a namespace's brace."""


class Token(NamedTuple):
    text: bytes
    start: int
    """A bracketed group is one token, with the text of its opening bracket."""
    end: int

    @property
    def is_name(self) -> bool:
        return self.text[:1].isalpha() or self.text[:1] in b"_$" or self.text[0] > 127


class Head(NamedTuple):
    kind: Kind
    names: frozenset[bytes] = frozenset()
    name: Token | None = None
    """Of a function."""
    is_template: bool = False
    is_specialization: bool = False
    """Of a class template, which may be a library's."""


def head_of(code: bytes) -> Head:
    """`code` is one declaration, without comments, literals and directives."""
    tokens, is_template, is_specialization = _without_specifiers(code, list(outer_tokens(code)))
    texts = [token.text for token in tokens]
    if not tokens or b"operator" in texts or b"namespace" in texts:
        return Head(Kind.IMPLICIT, is_template=is_template)
    if name := _function_name(code, tokens):
        at = tokens.index(name)
        qualifiers = {texts[each - 1] for each in range(1, at) if texts[each] == b"::" and _qualifies(texts, each, at)}
        # A name with nothing before it is a macro that expands to declarations.
        if at == 0 or b"std" in qualifiers:
            return Head(Kind.IMPLICIT, name=name, is_template=is_template)
        kind = Kind.FUNCTION if b"{" in texts else Kind.NAMED
        return Head(kind, frozenset({name.text, *qualifiers}), name, is_template)
    names = frozenset(_declared(code, tokens))
    return Head(Kind.NAMED if names else Kind.IMPLICIT, names, None, is_template, is_specialization)


def goes_on_after_braces(head: bytes) -> bool:
    """A class or an initializer is followed by a semicolon, and a function's body is not."""
    tokens = _without_specifiers(head, list(outer_tokens(head)))[0]
    texts = {token.text for token in tokens}
    if b"operator" in texts or _function_name(head, tokens):
        return False
    return b"(" not in texts or b"=" in texts or not _CLASS_KEYS.isdisjoint(texts)


def outer_tokens(code: bytes, start: int = 0, end: int | None = None) -> Iterator[Token]:
    end = len(code) if end is None else end
    while found := _TOKEN.search(code, start, end):
        start = _end_of_group(code, found[0], found.end(), end) if found[0] in _CLOSER else found.end()
        yield Token(found[0], found.start(), start)


def _end_of_group(code: bytes, opener: bytes, at: int, end: int) -> int:
    depth = 1
    while depth:
        closer = code.find(_CLOSER[opener], at, end)
        if closer < 0:
            return end
        depth += code.count(opener, at, closer) - 1
        at = closer + 1
    return at


def _without_specifiers(code: bytes, tokens: list[Token]) -> tuple[list[Token], bool, bool]:
    """The tokens without specifiers and template lists, and the flags `is_template` and `is_specialization`."""
    kept: list[Token] = []
    is_template = is_specialization = is_initialized = False
    angles = 0
    for before, token in zip([Token(b";", 0, 0), *tokens], tokens, strict=False):
        if token.text == b"<" and (angles or before.is_name) and not is_initialized and before.text != b"operator":
            is_specialization |= not angles and len(kept) > 1 and kept[-2].text in _CLASS_KEYS
            angles += 1
        elif angles:
            angles -= token.text == b">"
        elif token.text == b"template":
            is_template = True
        elif token.text == b"(" and len(kept) > 1 and kept[-2].text in _CLASS_KEYS and _is_before_a_name(code, token):
            kept.pop()  # A macro, as in `struct aligned(16) Pair`.
        elif not (
            token.text in SPECIFIERS
            or (token.text == b"(" and before.text in SPECIFIERS)
            or code.startswith(b"[[", token.start)
        ):
            is_initialized = token.text == b"=" or (is_initialized and token.text != b";")
            kept.append(token)
    return kept, is_template, is_specialization


def _is_before_a_name(code: bytes, token: Token) -> bool:
    return (after := next(outer_tokens(code, token.end), None)) is not None and after.is_name


def _function_name(code: bytes, tokens: list[Token]) -> Token | None:
    """Of several names with parentheses, those in capitals are taken for macros."""
    called: list[Token] = []
    for before, token in pairwise(tokens):
        if token.text in (b"=", b"{", b";", b":", b"->", b",") or before.text == b"typedef":
            break
        if token.text == b"(" and before.is_name and code[token.start + 1 : token.end].lstrip()[:1] not in (b"*", b"&"):
            called.append(before)
    plain = [each for each in called if not each.text.isupper()]
    if not plain and not _CLASS_KEYS.isdisjoint(token.text for token in tokens[:2]):
        return None
    return (plain or called)[-1] if called else None


def _qualifies(texts: list[bytes], colons: int, name: int) -> bool:
    """Whether this `::` leads to the name, and not to its return type."""
    between = [text for text in texts[colons:name] if text != b"~"]
    return all(text == b"::" for text in between[::2]) and len(between) % 2 == 1


def _declared(code: bytes, tokens: list[Token]) -> Iterator[bytes]:
    is_enum = any(token.text == b"enum" for token in tokens)
    is_initializer = is_base = has_angles = False
    for token, after in pairwise([*tokens, Token(b";", 0, 0)]):
        # In `x = pair<A, B>()` the comma starts no declarator, but in `x = a < b, y = 1` it does.
        has_angles = is_initializer and (has_angles or token.text == b"<")
        ends = token.text == b";" or (after.text == b"=" if has_angles else token.text == b",")
        is_initializer = token.text == b"=" or (is_initializer and not ends)
        is_base = token.text == b":" or (is_base and token.text not in (b"{", b";"))
        if is_initializer or is_base:
            continue
        if token.is_name and (after.text in _AFTER_A_NAME or after.text == b"final") and token.text not in _TYPE_WORDS:
            yield token.text
        elif (token.text == b"{" and is_enum) or (token.text == b"(" and after.text in (b"(", b"[")):
            yield from _declared(code, list(outer_tokens(code, token.start + 1, token.end - 1)))
