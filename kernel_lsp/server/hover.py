"""Hovers, which answer during a compile."""

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from kernel_lsp.model.features import Answer, Hover, Query, QueryKind
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.server import kernels
from kernel_lsp.server.document import Document
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.questions import ask_if_answerable
from kernel_lsp.server.session import Session


async def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return None
    text = document.text
    ruler = Ruler(text, session.client.encoding)
    at = ruler.span(params.position)
    await document.until(
        lambda: document.text is not text or (_look(document, at)[0] and not kernels.awaits_run(document, at))
    )
    if document.text is not text:
        raise JsonRpcContentModified
    _, reported = _look(document, at)
    # A worker that is compiling would keep it waiting.
    is_enough = reported is not None and not document.final
    answer = Answer() if is_enough else await ask_if_answerable(session, document, Query(QueryKind.HOVER, at))
    found = _joined([*await kernels.hovers(session, document, at), *answer.hovers, *filter(None, [reported])])
    if found is None:
        return None
    formats = session.client.can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
    kind = types.MarkupKind.Markdown if types.MarkupKind.Markdown in formats else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, printable(found.markdown)), ruler.range(found.span))


def _look(document: Document, at: Span) -> tuple[bool, Hover | None]:
    """Whether the reports can answer yet, and the answer."""
    found = _hover_in(document.report, at) if document.report else None
    if found or document.final:
        return True, found
    if document.last is None:
        return False, None
    old_text, old_report = document.last
    old_at = _unchanged(at, document.text, old_text)
    if old_at is None:
        return False, None
    found = _hover_in(old_report, old_at)
    if found is None:
        # Silence from a report on broken text says nothing about the mended text.
        return old_report.complete and not any(each.span.touches(old_at) for each in old_report.coverage), None
    span = _unchanged(found.span, old_text, document.text)
    return (True, found._replace(span=span)) if span else (False, None)


def _hover_in(report: Report, at: Span) -> Hover | None:
    return _joined([hover for table in report.tables if (hover := table.hover(at))])


def _joined(found: list[Hover]) -> Hover | None:
    return Hover(found[0].span, "\n\n---\n\n".join(hover.markdown for hover in found)) if found else None


def _unchanged(span: Span, source: SourceText, target: SourceText) -> Span | None:
    """A span of `source` in `target`, if its lines lie wholly before or wholly after all that differs."""
    lines = source.span_of_line(span.line).through(source.span_of_line(span.end_line))
    start, end = source.offset(lines.start._replace(column=1)), source.offset(lines.end)
    shift = target.line_count - source.line_count
    if target.text.startswith(source.text[:end]) and target.line(span.end_line) == source.line(span.end_line):
        return span
    if target.text.endswith(source.text[start:]) and target.line(span.line + shift) == source.line(span.line):
        return span._replace(line=span.line + shift, end_line=span.end_line + shift)
    return None
