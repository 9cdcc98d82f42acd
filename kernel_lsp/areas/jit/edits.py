"""The edits that fixes are made of. Each is None where the text is not written in place, as inside a macro."""

import re

from kernel_lsp.areas.jit.sites import JIT, Attribute, CallSite, Declaration, Item
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText

_ARG_VALUE = re.compile(r'\\?"arg\\?"\s*:\s*(-?\d+)')


def named(label: str, index: int) -> str:
    return f"/*{label}=*/{index}"


def _start_with_label(item: Item) -> Position:
    return item.label.span.start if item.label and item.label.span else item.span.start


def rewrite_item(
    source: SourceText, item: Item, label: str, indexes: list[int] | None = None
) -> tuple[Edit, ...] | None:
    """Names an item, and gives it other indexes if asked to. A struct in two registers takes two."""
    if not item.is_written:
        return None
    comment = Edit(Span(source.path, *_start_with_label(item), *item.span.start), f"/*{label}=*/")
    if indexes is None:
        return (comment,)
    if isinstance(item.value, int):
        whole = Span(source.path, *comment.span.start, *item.span.end)
        return (Edit(whole, ", ".join(named(label, index) for index in indexes)),)
    value = _ARG_VALUE.search(source.text, source.offset(item.span.start), source.offset(item.span.end))
    return (comment, Edit(source.span(*value.span(1)), str(indexes[0]))) if value and len(indexes) == 1 else None


def remove_item(source: SourceText, attribute: Attribute, item: Item) -> Edit | None:
    """The last item takes the attribute with it: an empty list would discard the function's other requests."""
    if not item.is_written:
        return None
    if len(attribute.items) == 1:
        return remove_attribute(source, attribute)
    start, end = source.offset(_start_with_label(item)), source.offset(item.span.end)
    if comma := re.compile(r",\s*\Z").search(source.text, max(start - 200, 0), start):
        # A line comment may end in a comma too.
        before = source.line(source.position(comma.start()).line)[: source.position(comma.start()).column]
        return None if "//" in before else Edit(source.span(comma.start(), end), "")
    comma = re.compile(r"\s*,\s*").match(source.text, end)
    return Edit(source.span(start, comma.end()), "") if comma else None


def remove_attribute(source: SourceText, attribute: Attribute) -> Edit | None:
    start, end = source.offset(attribute.span.start), source.offset(attribute.span.end)
    for opening, closing in ((r"__attribute__\s*\(\s*\(", r"\)\s*\)"), (r"\[\[", r"\]\]")):
        before = re.compile(rf"{opening}\s*\Z").search(source.text, max(start - 80, 0), start)
        after = re.compile(rf"\s*{closing}[ \t]*").match(source.text, end)
        if attribute.name_span and before and after:
            return _remove(source, before.start(), after.end())
    return None


def _remove(source: SourceText, start: int, end: int) -> Edit:
    """With its line, if nothing else stands there."""
    span = source.span(start, end)
    rest = source.line(span.line)[: span.column - 1] + source.line(span.end_line)[span.end_column - 1 :]
    return Edit(span if rest.strip() else Span(source.path, span.line, 1, span.end_line + 1, 1), "")


def remove_call(source: SourceText, call: CallSite) -> Edit | None:
    start, end = source.offset(call.span.start), source.offset(call.span.end)
    semicolon = re.compile(r"\s*;").match(source.text, end)
    if not (call.is_movable and semicolon):
        return None
    # It may be the whole body of an `if`, or of a macro that stands for one.
    before = DIRECTIVE.sub(b"", code_of(source.data)[: source.byte_offset(call.span.start)])
    if not before.rstrip().endswith((b";", b"{", b"}")):
        return Edit(source.span(start, semicolon.end()), "{}")
    return _remove(source, start, semicolon.end())


def call_at_top(source: SourceText, body: Span, call: CallSite) -> str:
    """Its text, with the namespace spelt out if it would move above a `using` or an alias."""
    text = source.slice(call.span)
    passed = code_of(source.data)[source.byte_offset(body.start) : source.byte_offset(call.span.start)]
    if re.search(rb"\b(?:using|namespace)\b", passed):
        return re.sub(rf"\A[\w:\s]*?\b{call.kind}\b", f"proteus::{call.kind}", text)
    return text


def insert_at_top(source: SourceText, declaration: Declaration, statement: str) -> Edit | None:
    body = declaration.body
    if body is None or source.slice(body)[:1] != "{":
        return None
    if source.line(body.line)[body.column :].strip():
        return Edit(Span.at(source.path, Position(body.line, body.column + 1)), f" {statement}")
    lines = (source.line(number) for number in range(body.line + 1, body.end_line))
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "  ")
    indent = first[: len(first) - len(first.lstrip())]
    return Edit(Span.at(source.path, Position(body.line + 1, 1)), f"{indent}{statement}{source.newline}")


def add_items(source: SourceText, declaration: Declaration, items: str) -> Edit | None:
    """To the list in force, or in a new attribute."""
    if not declaration.jit_attributes:
        return add_attribute(source, declaration, f'"{JIT}", {items}')
    attribute = declaration.jit_attributes[-1]
    if attribute.span.path != source.path:
        return None
    if attribute.items and attribute.items[-1].is_written:
        return Edit(Span.at(source.path, attribute.items[-1].span.end), f", {items}")
    return Edit(Span.at(source.path, attribute.name_span.end), f", {items}") if attribute.name_span else None


def add_attribute(source: SourceText, declaration: Declaration, arguments: str) -> Edit | None:
    attribute = f"__attribute__((annotate({arguments})))"
    start = source.offset(declaration.extent.start)
    if declaration.is_lambda:
        # After the parameters, which is before `mutable` and a return type.
        end = source.offset(declaration.body.start) if declaration.body else start
        rest = re.compile(r"\)(?=\s*(?:mutable\b|noexcept\b|->|\Z))|\](?=\s*(?:__device__\s*)?\Z)").search(
            source.text, start, end
        )
        return Edit(source.span(rest.end(), rest.end()), f" {attribute}") if rest else None
    # A template's extent starts at `template`, which nothing may precede.
    while header := re.compile(r"template\s*<").match(source.text, start):
        start, depth = header.end(), 1
        while depth and start < len(source.text):
            depth += (source.text[start] == "<") - (source.text[start] == ">")
            start += 1
        start += len(source.text[start : start + 200]) - len(source.text[start : start + 200].lstrip())
    position = source.position(start)
    before = source.line(position.line)[: position.column - 1]
    return Edit(Span.at(source.path, position), attribute + (" " if before.strip() else source.newline + before))
