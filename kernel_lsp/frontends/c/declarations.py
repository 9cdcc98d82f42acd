"""The declaration index: a file cut into its top-level declarations, so that an edit can be traced to one of them.

A *declaration* here is a run of whole lines: the comments and directives before a top-level declaration, and the lines
that it stands on. Two that share a line are one, and so is a line that opens or closes a namespace. Each holds its
text and no position, so it stays the same object while the text around it changes.

The index is made from tokens, not by a compiler. It must exist for text that does not compile, and cost far less than
a parse.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, Self

from kernel_lsp.frontends.c.heads import Head, Kind, goes_on_after_braces, head_of
from kernel_lsp.frontends.c.lexer import COMMENT, DIRECTIVE, WORD, blank, code_of

INCLUDING = frozenset({b"include", b"include_next", b"import", b"embed"})
_CLASS_KEYS = (b"struct", b"class", b"union")
_IF, _ELSE, _ENDIF = b"\x01", b"\x02", b"\x03"
_MARKS = {b"if": _IF, b"el": _ELSE, b"en": _ENDIF}
_WITHOUT_MARKS = bytes.maketrans(_IF + _ELSE + _ENDIF, b"   ")
_OUTSIDE_BRACES = re.compile(rb"[{}();\x01-\x03]")
_INSIDE_BRACES = re.compile(rb"[{}\x01-\x03]")
_OPENS_A_SCOPE = re.compile(rb"\b(?:namespace\b[\w\s:]*(?:\([\w\s(),]*\)\s*)?|extern\s*)\Z")
_REST_OF_LINE = re.compile(rb"(?:[ \t;]|%b)*+(?:\r\n?|\n|\Z)" % COMMENT, re.DOTALL)
_MORE_OF_A_FUNCTION = re.compile(rb"\s*(?:[,{]|catch\b)")
# These belong to the statement after them, and would be errors without it.
_LOCAL_PRAGMA = re.compile(rb"\s*(?:(?:no)?unroll|(?:clang\s+loop|GCC\s+(?:unroll|ivdep)|omp\s+(?!declare|end)))")
_LONE_MACRO = re.compile(rb"\s*([A-Z_][A-Z0-9_]{3,})[ \t]*(?:\([^\r\n]*\)[ \t]*)?[\r\n]")


class Part(NamedTuple):
    """One top-level construct, as offsets in its declaration's text."""

    start: int
    end: int
    body: int | None = None
    """The offset of its last outermost `{`."""
    is_scope: bool = False


class Declaration:
    def __init__(self, text: bytes, parts: tuple[Part, ...], scope: tuple[bytes, ...]) -> None:
        self.text = text
        self.parts = parts
        self.scope = scope
        """The heads of the namespaces and linkage blocks around it."""
        self.line_count = _line_count(text)

    @cached_property
    def code(self) -> bytes:
        return _marked(self.text).translate(_WITHOUT_MARKS)

    @cached_property
    def heads(self) -> tuple[Head, ...]:
        """One for each part."""
        return tuple(Head(Kind.IMPLICIT) if p.is_scope else head_of(self.code[p.start : p.end]) for p in self.parts)

    @cached_property
    def kind(self) -> Kind:
        kinds = [head.kind for head in self.heads]
        return Kind.IMPLICIT if Kind.IMPLICIT in kinds else kinds[0] if len(kinds) == 1 else Kind.NAMED

    @cached_property
    def names(self) -> frozenset[bytes]:
        return frozenset(name for head in self.heads for name in head.names)

    @cached_property
    def words(self) -> frozenset[bytes]:
        return frozenset(WORD.findall(self.code))

    @cached_property
    def code_start(self) -> int:
        return len(self.code) - len(self.code.lstrip())

    @cached_property
    def signature(self) -> bytes:
        """All but a function's body, with its literals and comments."""
        return self.text[self.code_start : self.parts[0].body if self.kind is Kind.FUNCTION else None]

    @cached_property
    def signature_words(self) -> frozenset[bytes]:
        return self.head_words if self.kind is Kind.FUNCTION else self.words

    @cached_property
    def head_words(self) -> frozenset[bytes]:
        """Those before the braces."""
        return frozenset(
            word for each in self.parts for word in WORD.findall(self.code, each.start, each.body or each.end)
        )

    @cached_property
    def namespaces(self) -> tuple[bytes, ...]:
        """The names of those around it, the outermost first."""
        heads = (head.partition(b"(")[0] for head in self.scope)
        return tuple(word for head in heads for word in WORD.findall(head) if word not in (b"namespace", b"extern"))

    @cached_property
    def is_class(self) -> bool:
        """Whether it defines a class, a struct or a union."""
        has_body = any(part.body and not head.name for part, head in zip(self.parts, self.heads, strict=True))
        return has_body and b"operator" not in self.head_words and not self.head_words.isdisjoint(_CLASS_KEYS)

    @property
    def is_specialization(self) -> bool:
        return any(head.is_specialization for head in self.heads)

    @cached_property
    def leading_macro(self) -> bytes | None:
        """A name in capitals on a line of its own."""
        found = _LONE_MACRO.match(self.code)
        return found[1] if found else None

    @cached_property
    def directives(self) -> tuple[re.Match[bytes], ...]:
        """Its directives, less the pragmas that belong to one statement."""
        found = DIRECTIVE.finditer(code_of(self.text)) if b"#" in self.text else ()
        return tuple(each for each in found if not (each[1] == b"pragma" and _LOCAL_PRAGMA.match(each[2])))

    @cached_property
    def has_include(self) -> bool:
        """Whether there is an `#include` inside its code, and not just before it."""
        return any(each[1] in INCLUDING and each.start() > self.code_start for each in self.directives)

    @cached_property
    def dropped(self) -> bytes:
        """Its text in a slice that leaves it out: only directives and line ends, so other code keeps its lines."""
        if not self.directives:
            return _line_ends(self.text)
        # libclang keeps a preamble while the text up to the first token stays the same.
        start = self.code_start
        return self.text[:start] + b";" * bool(self.parts) + self._emptied(start, len(self.text))

    @cached_property
    def can_be_hollow(self) -> bool:
        """Whether its body can be emptied. Not if several branches of an `#if` each open it."""
        is_plain = self.code.count(b"{") == self.code.count(b"}") and b"try" not in self.head_words
        return self.kind is Kind.FUNCTION and self.parts[0].body is not None and is_plain

    @cached_property
    def hollow(self) -> bytes:
        """A function with only its directives between its braces."""
        start, end = (self.parts[0].body or 0) + 1, self.parts[0].end - 1
        return self.text[:start] + self._emptied(start, end) + self.text[end:]

    @cached_property
    def erased(self) -> bytes:
        return self.blanked(0, len(self.text))

    def blanked(self, start: int, end: int) -> bytes:
        """With spaces over all but the directives in that stretch, so that each byte keeps its offset."""
        return self.text[:start] + self._emptied(start, end, blank) + self.text[end:]

    def _emptied(self, start: int, end: int, emptied: Callable[[bytes], bytes] | None = None) -> bytes:
        pieces, emptied = [], emptied or _line_ends
        for each in self.directives:
            if start <= each.start() < end:
                pieces += [emptied(self.text[start : each.start()]), self.text[each.start() : each.end()]]
                start = each.end()
        return b"".join(pieces) + emptied(self.text[start:end])


class Index:
    def __init__(self, data: bytes, declarations: list[Declaration], *, is_sound: bool) -> None:
        self.data = data
        self.declarations = declarations
        self.is_sound = is_sound
        """Its braces match, so that the declarations are those that a compiler would see."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        scanner = _Scanner(data, ())
        return cls(data, list(scanner.declarations()), is_sound=scanner.is_closed)

    @cached_property
    def starts(self) -> list[int]:
        return [0, *accumulate(len(each.text) for each in self.declarations)]

    @cached_property
    def first_lines(self) -> list[int]:
        return list(accumulate((each.line_count for each in self.declarations), initial=1))

    def at_line(self, line: int) -> Declaration | None:
        at = min(bisect_right(self.first_lines, line), len(self.declarations)) - 1
        return self.declarations[at] if at >= 0 else None

    def at_offset(self, offset: int) -> tuple[int, Declaration]:
        """Where the declaration starts, and the declaration. The text must not be empty."""
        at = min(bisect_right(self.starts, offset), len(self.declarations)) - 1
        return self.starts[at], self.declarations[at]

    def edited(self, data: bytes) -> "Index":
        """The index of a later text. Only what changed is read again, and the rest stays the same objects."""
        old, kept = self.data, self.declarations
        if data == old:
            return self
        if self.is_sound and kept:
            before, after = _common_ends(old, data)
            first = min(bisect_right(self.starts, max(before - 1, 0)), len(kept)) - 1
            last = min(bisect_right(self.starts, len(old) - after), len(kept))
            scanner = _Scanner(data[self.starts[first] : self.starts[last] + len(data) - len(old)], kept[first].scope)
            middle = _reused(list(scanner.declarations()), kept[first:last])
            is_last = last == len(kept)
            if scanner.ends_like(() if is_last else kept[last].scope, is_last=is_last) and scanner.is_whole(
                kept[first:last]
            ):
                return Index(data, [*kept[:first], *middle, *kept[last:]], is_sound=True)
        fresh = Index.of(data)
        return Index(data, _reused(fresh.declarations, kept), is_sound=fresh.is_sound)


index_of = lru_cache(maxsize=1024)(Index.of)


def _common_ends(old: bytes, new: bytes) -> tuple[int, int]:
    """How many bytes they share at the start, and then at the end."""
    view, most = memoryview(old), min(len(old), len(new))
    before = bisect_left(range(1, most + 1), True, key=lambda length: not new.startswith(view[:length]))
    return before, bisect_left(range(1, most - before + 1), True, key=lambda length: not new.endswith(view[-length:]))


def _reused(fresh: list[Declaration], old: list[Declaration]) -> list[Declaration]:
    known = {(each.text, each.scope, each.parts): each for each in reversed(old)}
    return [known.pop((each.text, each.scope, each.parts), each) for each in fresh]


def _line_count(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def _line_ends(text: bytes) -> bytes:
    """The space keeps them from pairing with a CR before."""
    return b" " + b"\n" * _line_count(text) if text else b""


def _marked(data: bytes) -> bytes:
    """The code, with each conditional directive as one control character and the other directives blanked."""

    def mark(found: re.Match[bytes]) -> bytes:
        return _MARKS.get(found[1][:2], b" ") + blank(found[0][1:])

    code = code_of(data).translate(_WITHOUT_MARKS)
    return DIRECTIVE.sub(mark, code) if b"#" in code else code


class _Scanner:
    """Each arm of an `#if` starts at the depth of the `#if`, since arms often open the same brace."""

    def __init__(self, data: bytes, scope: tuple[bytes, ...]) -> None:
        self._data, self._code = data, _marked(data)
        self._scope, self._depth, self._parentheses = scope, 0, 0
        self._conditionals: list[tuple[tuple[bytes, ...], int, int]] = []
        self._is_damaged = self._leaves_a_conditional = False
        self._ends_on_a_declaration = True

    @property
    def is_closed(self) -> bool:
        return self.ends_like((), is_last=True)

    def ends_like(self, scope: tuple[bytes, ...], *, is_last: bool) -> bool:
        is_open = self._is_damaged or self._depth or self._parentheses or self._scope != scope
        return not is_open and (is_last or self._ends_on_a_declaration)

    def is_whole(self, replaced: list[Declaration]) -> bool:
        """Whether this text, and the one that it replaces, have only complete `#if` groups."""
        earlier = _Scanner(b"".join(each.text for each in replaced), replaced[0].scope)
        if _IF in earlier._code or _ELSE in earlier._code or _ENDIF in earlier._code:
            list(earlier.declarations())
        return not any(each._leaves_a_conditional or each._conditionals for each in (self, earlier))

    def declarations(self) -> Iterator[Declaration]:
        start, scope, parts = 0, self._scope, []
        for part in self._parts():
            parts.append(
                part._replace(
                    start=max(part.start - start, 0), end=part.end - start, body=part.body and part.body - start
                )
            )
            if rest := _REST_OF_LINE.match(self._data, part.end):
                yield Declaration(self._data[start : rest.end()], tuple(parts), scope)
                start, scope, parts = rest.end(), self._scope, []
        self._ends_on_a_declaration = start == len(self._data) and self._data.endswith(b"\n")
        if start < len(self._data):
            done = parts[-1].end if parts else 0
            if self._code[start + done :].translate(_WITHOUT_MARKS).strip():
                parts.append(Part(done, len(self._data) - start))
            yield Declaration(self._data[start:], tuple(parts), scope)

    def _parts(self) -> Iterator[Part]:
        code, at, start, body = self._code, 0, 0, None
        while found := (_INSIDE_BRACES if self._depth else _OUTSIDE_BRACES).search(code, at):
            sign, at = found[0], found.end()
            part = None
            if sign in (_IF, _ELSE, _ENDIF):
                self._follow_conditional(sign)
            elif sign in b"()":
                self._parentheses = max(self._parentheses + (1 if sign == b"(" else -1), 0)
            elif self._depth or self._parentheses:
                self._depth += (sign == b"{") - (sign == b"}")
                self._is_damaged |= self._depth < 0
                self._depth = max(self._depth, 0)
                if sign == b"}" and not (self._depth or self._parentheses) and self._ends_here(start, body, at):
                    part = Part(start, at, body)
            elif sign == b";":
                part = Part(start, at, body) if code[start : at - 1].strip() else None
                start, body = at, None
            elif sign == b"}":
                self._is_damaged |= not self._scope
                self._scope, part = self._scope[:-1], Part(start, at, is_scope=True)
            elif opened := _OPENS_A_SCOPE.search(code, max(start, at - 200), at - 1):
                self._scope, part = (*self._scope, b" ".join(opened[0].split())), Part(start, at, is_scope=True)
            else:
                self._depth, body = 1, at - 1
            if part:
                yield part
                start, body = at, None

    def _ends_here(self, start: int, body: int | None, at: int) -> bool:
        if body is None or _MORE_OF_A_FUNCTION.match(self._code, at):
            return False
        return not goes_on_after_braces(self._code[start:body].translate(_WITHOUT_MARKS))

    def _follow_conditional(self, sign: bytes) -> None:
        if sign == _IF:
            self._conditionals.append((self._scope, self._depth, self._parentheses))
        elif not self._conditionals:
            self._leaves_a_conditional = True
        elif sign == _ELSE:
            self._scope, self._depth, self._parentheses = self._conditionals[-1]
        else:
            self._conditionals.pop()
