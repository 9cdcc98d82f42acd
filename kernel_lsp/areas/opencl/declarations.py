"""How declarations are shown."""

import re

from kernel_lsp.areas.builtin.catalogue import INTEGERS, REALS, WIDTHS, Builtin, Signature
from kernel_lsp.frontends.clang.ast import CLASSES, FUNCTIONS, Ast, Cursor, Kind, TypeKind, kind_of, spelling
from kernel_lsp.model.features import SymbolKind

_LONGEST_MACRO = 600
_KINDS = {
    **dict.fromkeys(FUNCTIONS, SymbolKind.FUNCTION),
    **dict.fromkeys((*CLASSES, Kind.TYPEDEF_DECL.value, Kind.TYPE_ALIAS_DECL.value), SymbolKind.STRUCT),
    **dict.fromkeys((Kind.VAR_DECL.value, Kind.PARM_DECL.value), SymbolKind.VARIABLE),
    **dict.fromkeys((Kind.ENUM_CONSTANT_DECL.value, Kind.MACRO_DEFINITION.value), SymbolKind.CONSTANT),
    Kind.ENUM_DECL.value: SymbolKind.ENUM,
    Kind.FIELD_DECL.value: SymbolKind.FIELD,
}
_KEYWORDS = {Kind.STRUCT_DECL.value: "struct", Kind.UNION_DECL.value: "union", Kind.ENUM_DECL.value: "enum"}
_SETS = {REALS + INTEGERS: "any number type", INTEGERS: "any integer type"}


def symbol_kind(kind: int) -> SymbolKind | None:
    return _KINDS.get(kind)


def plain_type(text: str) -> str:
    """clang spells out the address space that every variable has by default."""
    text = re.sub(r"(\w+) __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1\2", text.replace("unsigned ", "u"))
    return re.sub(r"\b__(?=global|local|constant|read_|write_)|\b__(private|generic)\b ?", "", text).strip()


def _typed(type_name: str, name: str) -> str:
    base, bracket, sizes = plain_type(type_name).partition("[")
    return f"{base.rstrip()}{'' if base.endswith('*') or not name else ' '}{name}{bracket}{sizes}"


def parameters_of(function: Cursor) -> tuple[str, ...]:
    found = [child for child in function.get_children() if kind_of(child) == Kind.PARM_DECL.value]
    if not found and function.type.kind == TypeKind.FUNCTIONPROTO:
        # A built-in has no cursors for its parameters.
        return tuple(plain_type(parameter.spelling) for parameter in function.type.argument_types())
    return tuple(_typed(parameter.type.spelling, spelling(parameter)) for parameter in found)


def declaration(cursor: Cursor, ast: Ast) -> str:
    kind, name = kind_of(cursor), spelling(cursor)
    if kind in FUNCTIONS:
        return f"{_typed(cursor.result_type.spelling, name)}({', '.join(parameters_of(cursor))})"
    if kind == Kind.MACRO_DEFINITION.value:
        text = ast.text_of(ast.path(cursor)).slice(ast.span(cursor)) if ast.path(cursor) else ""
        text = text or " ".join(token.spelling for token in cursor.get_tokens()) or name
        return f"#define {text[:_LONGEST_MACRO]}{'…' * (len(text) > _LONGEST_MACRO)}"
    if kind in (Kind.TYPEDEF_DECL.value, Kind.TYPE_ALIAS_DECL.value):
        return f"typedef {_typed(cursor.underlying_typedef_type.spelling, name)}"
    if kind == Kind.ENUM_CONSTANT_DECL.value:
        return f"{name} = {cursor.enum_value}"
    if kind in CLASSES or kind in _KEYWORDS:
        return f"{_KEYWORDS.get(kind, 'class')} {name}"
    return _typed(cursor.type.spelling, name)


def comment_of(cursor: Cursor) -> str:
    try:
        return str(cursor.brief_comment or "")
    except UnicodeDecodeError:
        return ""


def builtin_summary(builtin: Builtin, signature: Signature) -> str:
    """Names stand in backticks."""
    parts = [builtin.summary]
    if signature.elements and "gentype" in signature.spelled(""):
        elements = _SETS.get(signature.elements) or _either([f"`{each}`" for each in signature.elements])
        widths = [width for width in signature.widths if width]
        vector = "a vector" if len(widths) == len(WIDTHS) - 1 else f"a vector of {_either(widths)}"
        shape = "" if not widths else f", alone or in {vector}" if "" in signature.widths else f", in {vector}"
        parts.append(f"`gentype` is {elements}{shape}.")
    if builtin.since != "1.0":
        parts.append(f"Since OpenCL C {builtin.since}.")
    return " ".join(parts)


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
