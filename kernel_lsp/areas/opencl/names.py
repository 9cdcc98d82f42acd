"""What the name under the cursor stands for: its hover, its definition and its uses."""

import re

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.areas.opencl.declarations import builtin_summary, comment_of, declaration, symbol_kind
from kernel_lsp.areas.opencl.text import is_in_code, word_around
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.ast import FUNCTIONS, Ast, Cursor, Kind, children, kind_of, spelling
from kernel_lsp.frontends.clang.lookup import cursor_at
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover
from kernel_lsp.model.span import Position, Span


def _declared_at(ast: Ast, word: Span) -> Cursor | None:
    source = ast.text_of(word.path)
    cursor = cursor_at(ast, source, word.start)
    found = cursor and cursor.referenced
    # Between names, libclang gives the construct around them.
    if found is not None and spelling(found).partition("<")[0] == source.slice(word):
        return found
    is_in_a_call = cursor is not None and kind_of(cursor) in (Kind.CALL_EXPR.value, Kind.UNEXPOSED_EXPR.value)
    return _sampler_named(ast, source.slice(word)) if is_in_a_call else None


def _sampler_named(ast: Ast, name: str) -> Cursor | None:
    """Where a program's sampler is passed, clang puts its initializer, and keeps no reference to it."""
    variables = children(ast.translation_unit.cursor, Kind.VAR_DECL)
    return next((each for each in variables if spelling(each) == name and "sampler_t" in each.type.spelling), None)


def _declared(unit: Unit, at: Position) -> Cursor | None:
    word = word_around(unit.source, at)
    return _declared_at(unit.ast, word) if word and unit.ast else None


def hover(unit: Unit, at: Position) -> Hover | None:
    word = word_around(unit.source, at)
    if word is None or unit.ast is None or not is_in_code(unit, word.start):
        return None
    found, name = _declared(unit, at), unit.source.slice(word)
    is_ours = found is not None and unit.is_own(unit.ast.path(found)) and not _is_implicit(unit.ast, found)
    if name in builtins() and not is_ours:
        return Hover(word, _builtin_hover(name, found, unit.ast))
    if found is None or symbol_kind(kind_of(found)) is None:
        return None
    parts = [markdown.block(declaration(found, unit.ast), "opencl")]
    if is_ours and (comment := comment_of(found)):
        parts.append(markdown.plain(comment))
    if is_ours and name in builtins() and _is_global(found) and found.get_definition() is not None:
        parts.append("Not the built-in of this name: the program defines its own.")
    return Hover(word, "\n\n".join(parts))


def _is_global(cursor: Cursor) -> bool:
    is_variable = kind_of(cursor) == Kind.VAR_DECL.value and kind_of(cursor.semantic_parent) not in FUNCTIONS
    return is_variable or kind_of(cursor) == Kind.FUNCTION_DECL.value


def _is_implicit(ast: Ast, cursor: Cursor) -> bool:
    """clang declares a built-in where it is first named, so its declaration is no longer than its name."""
    return kind_of(cursor) in FUNCTIONS and ast.span(cursor) == ast.name_span(cursor) and not cursor.is_definition()


def _builtin_hover(name: str, overload: Cursor | None, ast: Ast) -> str:
    builtin = builtins()[name]
    lines = dict.fromkeys(signature.spelled(name) for signature in builtin.signatures)
    parts = [
        markdown.block("\n".join(lines), "opencl"),
        markdown.sentence(builtin_summary(builtin, builtin.signatures[0])),
    ]
    if overload is not None and kind_of(overload) in FUNCTIONS and "gentype" in parts[0]:
        parts.append(f"Here: {markdown.code(declaration(overload, ast))}")
    return "\n\n".join(parts)


def definitions(unit: Unit, at: Position) -> tuple[Span, ...]:
    if (ast := unit.ast) is None:
        return ()
    cursor = cursor_at(ast, unit.source, at)
    if cursor is not None and kind_of(cursor) == Kind.INCLUSION_DIRECTIVE.value:
        name = re.sub(r"^(\.\.?/)+", "", spelling(cursor))
        return tuple(Span(path, 1, 1, 1, 1) for path in ast.includes if path.replace("\\", "/").endswith(f"/{name}"))[
            :1
        ]
    found = _declared(unit, at)
    if found is None or not ast.path(found) or _is_implicit(ast, found):
        return ()
    return (ast.name_span(found.get_definition() or found),)


def references(unit: Unit, at: Position) -> tuple[Span, ...]:
    """In this file and in the project's headers that it includes."""
    ast, found = unit.ast, _declared(unit, at)
    if ast is None or found is None:
        return ()
    name = re.compile(rf"\b{re.escape(spelling(found).partition('<')[0])}\b")
    sources = [unit.files.text(path) for path in (unit.path, *filter(unit.is_own, ast.includes))]
    words = (source.span(*word.span()) for source in sources for word in name.finditer(source.text))
    return tuple(
        word for word in words if (other := _declared_at(ast, word)) is not None and other.canonical == found.canonical
    )
