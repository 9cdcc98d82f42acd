"""The symbols of a file."""

from collections.abc import Iterator

from kernel_lsp.areas.opencl.declarations import declaration, symbol_kind
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.ast import kind_of, spelling
from kernel_lsp.frontends.clang.lookup import macros
from kernel_lsp.model.features import Symbol


def symbols(unit: Unit) -> Iterator[Symbol]:
    if (ast := unit.ast) is None:
        return
    cursors = [*ast.declarations(unit.path.__eq__), *(each for each in macros(ast) if ast.path(each) == unit.path)]
    for cursor in sorted(cursors, key=ast.range):
        kind, name = symbol_kind(kind_of(cursor)), spelling(cursor)
        # An unnamed struct is spelled by its place, or by its typedef, which is listed itself.
        if kind and name and "(unnamed" not in name and unit.source.slice(ast.name_span(cursor)) not in _TAGS:
            detail = declaration(cursor, ast).partition("\n")[0]
            yield Symbol(name, kind, ast.span(cursor), ast.name_span(cursor), detail)


_TAGS = ("struct", "union", "enum", "class")
