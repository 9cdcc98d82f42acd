"""Reads MLIR text for the rules."""

import re
from functools import partial

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.debuginfo.facts import Facts, Subject
from kernel_lsp.areas.debuginfo.table import DebugInfoTable, summary_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.text_reader import TextDocument, read_text
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause

_FIRST_TOKEN = re.compile(r'"[^"\r\n]*"|#?[\w$.]+|.?')


class _LastRead:
    """Kept for the questions that follow a check."""

    data: bytes | None = None
    document: TextDocument


def text_document(unit: Unit) -> TextDocument:
    last = unit.state.document(unit.path).memory(_LastRead)
    if last.data != unit.snapshot.data:
        last.document, last.data = read_text(unit.source.text), unit.snapshot.data
    return last.document


def analyze_text(unit: Unit) -> Analysis[Facts]:
    source = unit.source
    document = text_document(unit)
    errors = tuple(Cause(source.span(each.start, each.end), each.message) for each in document.errors)
    facts = Facts(document, partial(span_in_text, source, document))
    return Analysis(facts, DebugInfoTable(None, None, None, *summary_of(facts)), syntax_errors=errors)


def span_in_text(source: SourceText, document: TextDocument, subject: Subject, field: str | None = None) -> Span:
    if field and isinstance(subject, Attribute) and (place := document.field_places.get((subject, field))):
        return source.span(*place)
    token = _FIRST_TOKEN.match(source.text, subject.at)
    return source.span(subject.at, token.end() if token else subject.at)
