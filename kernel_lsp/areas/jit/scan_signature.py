"""Reads a function's parameters and attributes from libclang's tree."""

import re

from kernel_lsp.areas.jit.sites import Attribute, Item, Label, Parameter
from kernel_lsp.areas.jit.words import Words
from kernel_lsp.frontends.clang.ast import (
    Ast,
    Cursor,
    Kind,
    TypeKind,
    children,
    evaluate,
    is_invalid,
    kind_of,
    spelling,
)
from kernel_lsp.model.span import Span

_LABEL = r"/\*\s*([\w$\[\]]+)\s*=\s*\*/\s*"
_LABEL_BEFORE = re.compile(rf"{_LABEL}\Z")
_NAME_LITERAL = re.compile(r'(?:\w+\s*::\s*)?\w+\s*\(\s*("(?:[^"\\]|\\.)*")\s*[,)]')
_INTEGERS = frozenset(range(TypeKind.CHAR_U.value, TypeKind.INT128.value)) - {TypeKind.UINT128.value}
_FLOATS = {TypeKind.FLOAT.value: "float", TypeKind.DOUBLE.value: "double", TypeKind.HALF.value: "half", 32: "half"}
_REFERENCES = frozenset({TypeKind.LVALUEREFERENCE.value, TypeKind.RVALUEREFERENCE.value})
_ADDRESSES = _REFERENCES | {
    kind.value
    for kind in (
        *(TypeKind.POINTER, TypeKind.NULLPTR, TypeKind.FUNCTIONPROTO),
        *(TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY, TypeKind.VARIABLEARRAY, TypeKind.DEPENDENTSIZEDARRAY),
    )
}


def scalar_ir_type(ast: Ast, declared: Cursor) -> str | None:
    """The IR type of what is passed as one argument on every target; "void" for void."""
    # An unknown type becomes `int`, and behind a typedef nothing shows that.
    actual = declared if ast.has_errors else declared.get_canonical()
    if actual._kind_id == TypeKind.ENUM.value:
        actual = actual.get_declaration().enum_type.get_canonical()
    kind = actual._kind_id
    if kind in _INTEGERS:
        return f"i{actual.get_size() * 8}"
    if kind in _ADDRESSES:
        return "ptr"
    if kind == TypeKind.LONGDOUBLE.value:
        return "fp128" if actual.get_size() > 8 else "double"
    return {TypeKind.BOOL.value: "i1", TypeKind.VOID.value: "void", **_FLOATS}.get(kind)


def read_parameter(ast: Ast, cursor: Cursor) -> Parameter:
    name, declared = spelling(cursor), cursor.type
    actual = declared.get_canonical()
    is_pack = declared.spelling.endswith("...")
    is_class = actual._kind_id == TypeKind.RECORD.value
    return Parameter(
        name,
        declared.spelling,
        ast.name_span(cursor) if name else ast.span(cursor),
        None if is_pack or is_invalid(cursor) else scalar_ir_type(ast, declared),
        is_pack=is_pack,
        is_reference=actual._kind_id in _REFERENCES,
        is_empty_class=is_class and actual.get_size() == 1 and not list(actual.get_fields()),
    )


def read_attributes(ast: Ast, owner: Cursor, words: Words) -> tuple[Attribute, ...]:
    return tuple(_read_attribute(ast, cursor, words) for cursor in children(owner, Kind.ANNOTATE_ATTR))


def _read_attribute(ast: Ast, cursor: Cursor, words: Words) -> Attribute:
    span = ast.span(cursor)
    source = ast.text_of(span.path)
    start = source.offset(span.start)
    literal = _NAME_LITERAL.match(source.text, start)
    name = spelling(cursor)
    name_span = source.span(*literal.span(1)) if literal and literal[1] == f'"{name}"' else None
    items = tuple(_read_item(ast, argument, span, words) for argument in cursor.get_children())
    return Attribute(name, span, name_span, items)


def _read_item(ast: Ast, argument: Cursor, attribute: Span, words: Words) -> Item:
    span = ast.span(argument)
    source = ast.text_of(span.path)
    value = evaluate(argument)
    is_foreign = kind_of(argument) in (Kind.FLOATING_LITERAL.value, Kind.CXX_NULL_PTR_LITERAL_EXPR.value)
    is_written = span.start != attribute.start
    label = None
    if is_written:
        start = source.offset(span.start)
        if comment := _LABEL_BEFORE.search(source.text, max(start - 200, 0), start):
            label = Label(comment[1], source.span(*comment.span()))
    elif isinstance(value, int):
        macro = words.definitions(source.slice(source.word_at(attribute.start)))
        if comment := re.search(rf"{_LABEL}{value}\b", macro):
            label = Label(comment[1], None)
    return Item(span, value, is_foreign, is_written, label)
