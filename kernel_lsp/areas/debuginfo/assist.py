"""Hovers, navigation and the outline of MLIR text, and the text of bytecode."""

from collections.abc import Iterator

from kernel_lsp.areas.debuginfo import explain
from kernel_lsp.areas.debuginfo.analysis import is_bytecode
from kernel_lsp.areas.debuginfo.scopes import attached_subprogram
from kernel_lsp.areas.debuginfo.text_analysis import span_in_text, text_document
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.mlir.attribute_parser import Mention
from kernel_lsp.frontends.mlir.model import SOMEWHERE, Attribute, deep_nesting
from kernel_lsp.frontends.mlir.text_reader import TextDocument
from kernel_lsp.frontends.mlir.wire import Malformed, TooLarge
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.features import Answer, Hover, Query, QueryKind, Symbol, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText


def answer(unit: Unit, query: Query) -> Answer:
    try:
        with deep_nesting():
            return Answer() if is_bytecode(unit) else _about_text(unit, query)
    except (Malformed, TooLarge):
        return Answer()


def listing_of(data: bytes) -> tuple[str, dict[int, int]]:
    # Text does not need NumPy.
    from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
    from kernel_lsp.frontends.mlir.container import Container
    from kernel_lsp.frontends.mlir.listing import listing

    try:
        return listing(Bytecode(Container(data)))
    except (Malformed, TooLarge) as error:
        raise UserError(str(error)) from None


def _about_text(unit: Unit, query: Query) -> Answer:
    source, document = unit.source, text_document(unit)
    if query.kind is QueryKind.SYMBOLS:
        return Answer(symbols=tuple(_outline(source, document)))
    offset = source.offset(query.span.start)
    touched = (each for each in (*document.definitions, *document.mentions) if each.start <= offset <= each.end)
    mention = min(touched, key=lambda each: each.end - each.start, default=None)
    if query.kind is QueryKind.HOVER:
        hover = _on_mention(source, mention) if mention else _on_operation(source, document, query.span)
        return Answer(hovers=(hover,) if hover else ())
    if mention is None or mention.alias is None:
        return Answer()

    def spans(mentions: list[Mention]) -> tuple[Span, ...]:
        same = (each for each in mentions if each.alias == mention.alias and each.value == mention.value)
        return tuple(source.span(each.start, each.end) for each in same)

    uses = spans(document.mentions) if query.kind is QueryKind.REFERENCES else ()
    return Answer(definitions=spans(document.definitions), references=uses)


def _on_mention(source: SourceText, mention: Mention) -> Hover | None:
    text = explain.attribute_hover(mention.value) if isinstance(mention.value, Attribute) else None
    return Hover(source.span(mention.start, mention.end), text) if text else None


def _on_operation(source: SourceText, document: TextDocument, at: Span) -> Hover | None:
    offset = source.offset(at.start)
    function = next((each for each in reversed(document.functions) if each.at <= offset), None)
    if function is None:
        return None
    subprogram = attached_subprogram(function.location)
    operation = next((each for each in reversed(function.operations) if each.at <= offset), None)
    span = span_in_text(source, document, operation or function)
    if operation is None:
        texts = [explain.attribute_hover(subprogram)] if subprogram else []
    else:
        shown = (operation.attributes.get(name) for name in ("loop_annotation", "varInfo", "label"))
        texts = [explain.attribute_hover(each) for each in shown if isinstance(each, Attribute)]
        if operation.location is not SOMEWHERE:
            texts.append(explain.location_hover(operation.location, subprogram))
    return Hover(span, "\n\n---\n\n".join(filter(None, texts))) if span.touches(at) and any(texts) else None


def _outline(source: SourceText, document: TextDocument) -> Iterator[Symbol]:
    for start, end, value, alias in document.definitions:
        if isinstance(value, Attribute) and value.kind.startswith(("di_", "loop_")):
            span, detail = source.span(start, end), f"{value.kind} {value.get('name', '')}".strip()
            yield Symbol(f"#{alias}", SymbolKind.CONSTANT, span, span, detail)
    for function in document.functions:
        name = span_in_text(source, document, function)
        extent = source.span(function.at, document.ends[function]) if function in document.ends else name
        yield Symbol(f"@{function.name}", SymbolKind.FUNCTION, extent, name)
