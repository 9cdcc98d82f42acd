"""Reads MLIR text for the rules."""

import re
from functools import partial

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.debuginfo.facts import Facts, Subject
from kernel_lsp.areas.debuginfo.table import DebugInfoTable, summary_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.text_reader import TextDocument, read_text
from kernel_lsp.model.coverage import Coverage, State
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
        is_listing = unit.snapshot.text_form_of is not None
        last.document, last.data = read_text(unit.source.text, is_listing=is_listing), unit.snapshot.data
    return last.document


def analyze_text(unit: Unit) -> Analysis[Facts]:
    source = unit.source
    document = text_document(unit)
    errors = tuple(Cause(source.span(each.start, each.end), each.message) for each in document.errors)
    facts = Facts(document, partial(span_in_text, source, document))
    state, reason = (
        (State.NOT_CHECKED, f"the file has an error: {errors[0].message}") if errors else (State.CHECKED, "")
    )
    kernels = tuple(Coverage(name, _token_at(source, at), state, reason) for name, at in document.kernels)
    table = DebugInfoTable(None, None, None, *summary_of(facts))
    message = "this file has no locations, so what rests on them was not checked. Print it with `-mlir-print-debuginfo`"
    skipped = (Cause(facts.span_of(facts.intrinsics[0].operation, None), message),) if facts.lacks_locations else ()
    return Analysis(facts, table, skipped, syntax_errors=errors, kernels=kernels)


def span_in_text(source: SourceText, document: TextDocument, subject: Subject, field: str | None = None) -> Span:
    if field and isinstance(subject, Attribute) and (place := document.field_places.get((subject, field))):
        return source.span(*place)
    return _token_at(source, subject.at)


def _token_at(source: SourceText, at: int) -> Span:
    token = _FIRST_TOKEN.match(source.text, at)
    return source.span(at, token.end() if token else at)
