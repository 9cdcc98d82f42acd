"""Reads MLIR text for the rules."""

import re
from functools import partial
from typing import cast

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


def text_document(unit: Unit) -> TextDocument:
    """Kept for the questions that follow a check."""
    kept = unit.state.kept.setdefault(unit.path, {}) if unit.state.interactive else {}
    data, document = kept.get("mlir", (None, None))
    if data != unit.snapshot.data:
        document = read_text(unit.source.text)
        kept["mlir"] = unit.snapshot.data, document
    return cast(TextDocument, document)


def analyze_text(unit: Unit) -> Analysis[Facts]:
    source = unit.source
    document = text_document(unit)
    unit.unchecked.syntax_errors += [Cause(source.span(each.start, each.end), each.message) for each in document.errors]
    facts = Facts(document, partial(span_in_text, source, document))
    return Analysis(facts, DebugInfoTable(None, None, None, *summary_of(facts)))


def span_in_text(source: SourceText, document: TextDocument, subject: Subject, field: str | None = None) -> Span:
    if field and isinstance(subject, Attribute) and (place := document.field_places.get((subject, field))):
        return source.span(*place)
    token = _FIRST_TOKEN.match(source.text, subject.at)
    return source.span(subject.at, token.end() if token else subject.at)
