"""Completion inside an annotation, from the text, so that it waits for no compiler.

An index counts IR arguments, which `passing` reads from the function's text. Where that had to assume a type, an
earlier report on the same signature tells better. Failing that, the item says what it assumes.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.layout import Layout, agreed_indexes
from kernel_lsp.areas.jit.long_form import KEYS
from kernel_lsp.areas.jit.passing import passing_of
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.frontends.c.lexer import DIRECTIVE, closing, code_of, open_at_end, without_directives
from kernel_lsp.frontends.c.names import Names
from kernel_lsp.frontends.c.scopes import Declared, Role
from kernel_lsp.model.features import Completion, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, decode, encode

_OPEN_LIST = re.compile(r'annotate_*\s*\(\s*"jit"')
_LONGEST_LIST = 4000
_OPEN_ATTRIBUTE = re.compile(rb"(?:__attribute__\s*\(\(|\[\[)(?:[\w\s,:]|\([^()]*\))*\Z")
_REST_OF_ATTRIBUTE = re.compile(rb"(?P<items>[\w\s,]*(?=\))|[\d\s,]*)(?:\)(?:\s*,\s*\w+(?:\([^()]*\))?)*)?[)\]\s]*")
_LAMBDA = re.compile(rb"(?:\A|[(,=])\s*\[[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*\][\w\s]*(?=\(|\Z)")
_NO_PART_OF_A_HEAD = re.compile(rb"\[\[.*?\]\]|\b(?:return|mutable)\b")
_OPERATOR = re.compile(rb"\boperator\s*(?:\(\s*\)|[^\w\s(]+)")

Earlier = tuple[SourceText, Sequence[Target]]
"""A text that was checked in full, and its annotated functions."""


def _code(text: bytes) -> bytes:
    return without_directives(code_of(text))


def complete(
    source: SourceText, at: Span, triple: str, headers: Callable[[], tuple[bytes, ...]], earlier: Earlier
) -> Sequence[Completion]:
    cursor = source.offset(at.start)
    openings = _OPEN_LIST.finditer(source.text, max(cursor - _LONGEST_LIST, 0), cursor)
    if (opening := max(openings, key=re.Match.end, default=None)) is None:
        return ()
    items = encode(source.text[opening.end() : cursor])
    code = code_of(items)
    if b";" in code or closing(code, 0) is not None:
        return ()
    if token := open_at_end(items):
        quote = '"' if token.startswith(b"R") else '\\"'
        return list(_keys(source, decode(token), cursor, quote)) if token.startswith((b'"', b'R"')) else ()
    if (typed := re.compile(r",\s*(\w*)\Z").search(source.text, opening.end(), cursor)) is None:
        return ()
    end = cursor + len(re.split(r"\W", source.text[cursor : cursor + 100])[0])
    before = encode(source.text[: opening.start()])
    rest = _code(encode(source.text[opening.end() : typed.start()] + source.text[end : end + _LONGEST_LIST]))
    attribute = _OPEN_ATTRIBUTE.search(_code(before), max(len(before) - _LONGEST_LIST, 0))
    if attribute is None or (closed := _REST_OF_ATTRIBUTE.match(rest)) is None:
        return ()
    head = re.split(rb"[{;]", rest[closed.end() :])[0]
    if (found := _function(headers(), before[: attribute.start()], head)) is None:
        return ()
    function, names, has_this = found
    word = source.span(typed.start(1), cursor)
    layout, assumed = passing_of(function, names, triple, has_this=has_this, at=word)
    compiled = _compiled_layouts(function, layout, earlier) if assumed else []
    taken = set(map(int, re.findall(rb"\b\d{1,9}\b", closed["items"])))
    return list(_indexes(compiled or [layout], {} if compiled else assumed, taken, word))


def _function(headers: tuple[bytes, ...], before: bytes, after: bytes) -> tuple[Declared, Names, bool] | None:
    """The one whose head the attribute stands in, the names around it, and whether it has a `this`."""
    code = _code(before)
    start = max(map(code.rfind, (b";", b"{", b"}"))) + 1
    begun = _NO_PART_OF_A_HEAD.sub(b"", code[start:])
    *_, closure = None, *_LAMBDA.finditer(begun)
    if closure:  # It is read as its call operator.
        begun = b"void operator()" + begun[closure.end() :]
    head = _OPERATOR.sub(b"operator_", begun + b" " + after.replace(b"mutable", b""))
    names = Names(headers, before[:start] + _directives(before[start:]) + head)
    function = names.declared[-1] if names.declared else None
    if function is None or function.role is not Role.FUNCTION or function.inner not in head:
        return None
    owner = names.tags.get(function.owner or b"")
    namesakes = [each for each in names.members(owner) if each.name == function.name] if owner else []
    is_static = b"static" in function.words or (namesakes and all(b"static" in each.words for each in namesakes))
    is_member = function.owner is not None and not (owner and owner.type == b"namespace") and not is_static
    return function, names, bool(closure) or (is_member and b"friend" not in function.words)


def _directives(text: bytes) -> bytes:
    return b"".join(b"\n%b\n" % each[0] for each in DIRECTIVE.finditer(code_of(text)))


def _compiled_layouts(function: Declared, layout: Layout, earlier: Earlier) -> list[Layout]:
    text, targets = earlier
    spelled = [each.name for each in layout.parameters]
    return [
        each.layout
        for each in targets
        if each.layout.is_complete
        and [parameter.name for parameter in each.declaration.parameters] == spelled
        and (each.declaration.is_lambda or each.declaration.name.rpartition("::")[2] == decode(function.name))
        and each.declaration.extent.path == text.path
        and function.inner in _code(encode(text.slice(each.declaration.extent)))
    ]


def _indexes(layouts: list[Layout], assumed: dict[int, str], taken: set[int], word: Span) -> Iterator[Completion]:
    for number, parameter in enumerate(layouts[0].parameters):
        indexes, label = agreed_indexes(layouts, number), layouts[0].label(number)
        if indexes and taken.isdisjoint(indexes):
            text = ", ".join(edits.named(label, index) for index in indexes)
            doubts = " and ".join(dict.fromkeys(name for first, name in assumed.items() if first <= number))
            detail = f"{text} ({parameter.type})" + f", if {doubts} is passed like a number" * bool(doubts)
            yield Completion(label, SymbolKind.VARIABLE, detail, text, word)


def _keys(source: SourceText, typed: str, cursor: int, quote: str) -> Iterator[Completion]:
    started = re.search(r'[{,]\s*((?:\\?")?[\w-]*)\Z', typed)
    if started is None:
        return
    inner = re.search(r'(arrinfo|objinfo)\\?"\s*:\s*\{[^}]*\Z', typed)
    # An editor may have closed the quote already.
    end = cursor + (len(quote) if quote in started[1] and source.text.startswith(quote, cursor) else 0)
    replaced = source.span(cursor - len(started[1]), end)
    for key, meaning in KEYS[inner[1] if inner else ""].items():
        if f'"{key}"' not in typed.replace("\\", ""):
            yield Completion(f"{quote}{key}{quote}", SymbolKind.PROPERTY, meaning, f"{quote}{key}{quote}: ", replaced)
