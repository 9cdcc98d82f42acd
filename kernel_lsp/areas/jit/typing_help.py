"""Completion inside an annotation, from the text alone, so that it waits for no compiler.

An index counts IR arguments. The text tells them only for a *plain* function: no member, with nothing but
fundamental types, pointers and references in its signature. For any other, `assist` asks the compiler.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.long_form import KEYS
from kernel_lsp.frontends.c.lexer import closing, code_of, open_at_end
from kernel_lsp.model.features import Completion, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, decode, encode

_OPEN_LIST = re.compile(r'annotate_*\s*\(\s*"jit"')
_LONGEST_LIST = 4000
_TYPE_WORD = r"(?:void|bool|char|short|int|long(?!\s+double)|float|double|signed|unsigned|size_t|u?int\d\d?_t)\b"
_QUALIFIER = r"(?:const|volatile|__restrict__|__restrict)\b"
_SPECIFIER = r"(?:static|inline|__global__|__host__|__device__)\b"
_PLAIN_HEAD = re.compile(
    rf"(?P<items>[\s\d,]*)\)[)\]\s]*(?:(?:{_TYPE_WORD}|{_SPECIFIER})\s*)+(?!operator)\w+\s*\((?P<list>[^()<\[=#]*)\)\s*[{{;]"
)
_PLAIN_PARAMETER = re.compile(
    rf"(?P<type>(?:{_QUALIFIER}\s*)*(?:(?:{_TYPE_WORD}\s*)+|[\w:]+\s*(?:{_QUALIFIER}\s*)*[*&])(?:[*&\s]|{_QUALIFIER})*)"
    rf"(?!{_TYPE_WORD}|{_QUALIFIER})(?P<name>[A-Za-z_]\w*)"
)
_PLAIN_START = re.compile(
    rf"(?:\A|[;{{}}]|#.*\n)(?:\s|{_SPECIFIER}|{_TYPE_WORD})*(?:__attribute__\s*\(\(|\[\[\w+::)_*\Z"
)


class TypedIndex(NamedTuple):
    item: Span
    """From its comma to the end of its word."""
    word: Span
    """Up to the cursor."""


def from_text(source: SourceText, at: Span) -> Sequence[Completion] | TypedIndex:
    """The completions, or the index for which the text does not tell them."""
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
    index = TypedIndex(source.span(typed.start(), end), source.span(typed.start(1), cursor))
    rest = source.text[opening.end() : typed.start()] + source.text[end : end + _LONGEST_LIST]
    found = _of_plain_function(_code(source.text[: opening.start()]), rest, index.word)
    return index if found is None else found


def index_completion(label: str, indexes: Sequence[int], type_name: str, word: Span) -> Completion:
    text = ", ".join(edits.named(label, index) for index in indexes)
    return Completion(label, SymbolKind.VARIABLE, f"{text} ({type_name})", text, word)


def _code(text: str) -> str:
    return decode(code_of(encode(text)))


def _of_plain_function(before: str, rest: str, word: Span) -> list[Completion] | None:
    """`before` ends at the word `annotate`, and `rest` goes on from `"jit"` without the item that is being typed."""
    start, head = _PLAIN_START.search(before[-_LONGEST_LIST:]), _PLAIN_HEAD.match(_code(rest))
    if start is None or head is None or '"' in rest[: head.end("items")]:
        return None
    if before.count("{") != before.count("}") and "__global__" not in start[0] + head[0]:
        return None
    written = [each.strip() for each in head["list"].split(",")]
    parameters = [found for each in written if (found := _PLAIN_PARAMETER.fullmatch(each))]
    if len(parameters) < len(written):
        return None
    taken = set(map(int, re.findall(r"\d{1,9}", head["items"])))
    return [
        index_completion(each["name"], [index], " ".join(each["type"].split()), word)
        for index, each in enumerate(parameters, 1)
        if index not in taken
    ]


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
