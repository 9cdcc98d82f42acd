"""Reads MLIR text for the rules."""

import re
from functools import partial
from typing import cast

from kernel_lsp.areas.area import Survey
from kernel_lsp.areas.debuginfo.facts import Facts, Subject
from kernel_lsp.areas.debuginfo.table import DebugInfoTable, summary_of
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.text_reader import TextDocument, read_text
from kernel_lsp.model.shortfalls import Obstacle
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.unit import Unit

_FIRST_TOKEN = re.compile(r'"[^"\r\n]*"|#?[\w$.]+|.?')


def text_document(unit: Unit) -> TextDocument:
    """Kept for the questions that follow a check."""
    kept = unit.bench.kept.setdefault(unit.path, {}) if unit.bench.interactive else {}
    data, document = kept.get("mlir", (None, None))
    if data != unit.snapshot.data:
        document = read_text(unit.source.text)
        kept["mlir"] = unit.snapshot.data, document
    return cast(TextDocument, document)


def survey_text(unit: Unit) -> Survey[Facts]:
    source = unit.source
    document = text_document(unit)
    unit.shortfalls.syntax_errors += [
        Obstacle(source.span(each.start, each.end), each.message) for each in document.errors
    ]
    facts = Facts(document, partial(span_in_text, source, document))
    return Survey(facts, DebugInfoTable(None, None, None, *summary_of(facts)))


def span_in_text(source: SourceText, document: TextDocument, subject: Subject, field: str | None = None) -> Span:
    if field and isinstance(subject, Attribute) and (place := document.field_places.get((subject, field))):
        return source.span(*place)
    token = _FIRST_TOKEN.match(source.text, subject.at)
    return source.span(subject.at, token.end() if token else subject.at)
