"""Whether a fix is right in every build of a file, and not only under the flags that it was checked with.

It is, if the requests that it rests on are *plain*: written out in full with no macro or constant's name, outside any
macro's arguments, and with no directive among them. An `#if` around all of them does no harm.
"""

import re
from collections.abc import Sequence

from kernel_lsp.areas.jit.sites import Attribute, CallSite, Declaration
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText, encode

_BRACKET = re.compile(rb"(\w*)\s*\(|\)")
_STARTS_A_STATEMENT = re.compile(rb"(?:[;{}]|\belse|\b(?:if|for|while)\s*\([^{}]*\))\s*\Z")
_CHOSEN_AT_COMPILE_TIME = re.compile(rb"\bif\s*!?\s*(?:constexpr|consteval)\b")
_LIKE_A_MACRO = re.compile(rb"\b[A-Z_][A-Z\d_]*\b")
_LONGEST_LEAD = 2000


def are_plain(source: SourceText, declaration: Declaration, requests: Sequence[Attribute | CallSite]) -> bool:
    spans = [request.span for request in requests]
    if any(isinstance(request, CallSite) for request in requests) and declaration.body:
        spans.append(Span.at(declaration.body.path, declaration.body.start))
    if any(span.path != source.path for span in spans):
        return False
    among = _code(source, min(span.start for span in spans), max(span.end for span in spans))
    if DIRECTIVE.search(among) or _CHOSEN_AT_COMPILE_TIME.search(among):
        return False
    return all(
        _is_plain_call(source, declaration, each)
        if isinstance(each, CallSite)
        else _is_plain_attribute(source, declaration, each)
        for each in requests
    )


def has_fixed_indexes(source: SourceText, declaration: Declaration) -> bool:
    """Whether an index selects the same parameter in every build and every instance."""
    if declaration.is_template or declaration.body is None or declaration.span.path != source.path:
        return False
    signature = _code(source, declaration.span.end, declaration.body.start)
    words = (word for word in _LIKE_A_MACRO.findall(signature) if word.strip(b"_"))
    return not (DIRECTIVE.search(signature) or any(len(word) > 1 for word in words))


def _is_plain_attribute(source: SourceText, declaration: Declaration, attribute: Attribute) -> bool:
    if attribute.name_span is None or WORD.search(_code(source, attribute.name_span.end, attribute.span.end)):
        return False
    # A lambda is usually an argument itself.
    lead = _code(source, declaration.extent.start if declaration.is_lambda else Position(1, 1), attribute.span.start)
    return set(_open_calls(re.split(rb"[;{}]", lead[-_LONGEST_LEAD:])[-1])) <= {b"", b"__attribute__"}


def _is_plain_call(source: SourceText, declaration: Declaration, call: CallSite) -> bool:
    if declaration.body is None:
        return False
    known = {b"proteus", encode(call.kind), *(encode(parameter.name) for parameter in declaration.parameters)}
    lead = _code(source, declaration.body.start, call.span.start)
    is_spelt_out = set(WORD.findall(_code(source, call.span.start, call.span.end))) <= known
    return is_spelt_out and not _open_calls(lead) and bool(_STARTS_A_STATEMENT.search(lead[-_LONGEST_LEAD:]))


def _open_calls(code: bytes) -> list[bytes]:
    """The word before each parenthesis that is still open at the end."""
    words: list[bytes] = []
    for found in _BRACKET.finditer(code):
        if found[1] is None:
            del words[-1:]
        else:
            words.append(found[1])
    return words


def _code(source: SourceText, start: Position, end: Position) -> bytes:
    return code_of(source.data)[source.byte_offset(start) : source.byte_offset(end)]
