"""Instantiates again the annotated templates whose uses were in code that error recovery removed."""

import re
from collections.abc import Callable

from kernel_lsp.frontends.c.lexer import ANNOTATION, code_of
from kernel_lsp.frontends.clang.ast import Ast, Cursor, Kind, children, kind_of, qualified_name, spelling
from kernel_lsp.model.text import encode

_LITERAL = rb"(?:true|false|\d+|int|float|double)"
_LITERAL_ARGUMENTS = rb"\s*(<\s*%b(?:\s*,\s*%b)*\s*>)" % (_LITERAL, _LITERAL)


def lost_instances(ast: Ast, is_own: Callable[[str], bool], removed: bytes) -> bytes:
    """Text for the end of the file. Only arguments such as those of `blur<true>` mean the same there."""
    uses: dict[bytes, None] = {}
    for cursor in ast.declarations(is_own) if b"<" in removed else ():
        if kind_of(cursor) == Kind.FUNCTION_TEMPLATE.value and _is_annotated(ast, cursor):
            found = re.findall(rb"\b" + re.escape(encode(spelling(cursor))) + _LITERAL_ARGUMENTS, code_of(removed))
            uses |= dict.fromkeys(encode(qualified_name(cursor)) + each for each in found)
    return b"".join(b"\nauto *__klsp_instance_%d = &%b;" % (number, use) for number, use in enumerate(uses))


def _is_annotated(ast: Ast, cursor: Cursor) -> bool:
    path, start, end = ast.expanded_range(cursor)
    return bool(children(cursor, Kind.ANNOTATE_ATTR) or ANNOTATION.search(ast.text_of(path).data, start, end))
