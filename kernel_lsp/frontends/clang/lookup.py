"""Asks libclang about one place in a file."""

import ctypes
import os
from collections.abc import Iterator

from clang import cindex

from kernel_lsp.frontends.clang.ast import Ast, Cursor, Kind, children, kind_of
from kernel_lsp.model.span import Position
from kernel_lsp.model.text import SourceText, encode

_INVALID_CURSORS = range(70, 74)


def _byte_offset(source: SourceText, at: Position) -> int:
    mark = len(source.data) - len(source.data.removeprefix(b"\xef\xbb\xbf")) if at.line == 1 else 0
    return source.byte_at(at.line, 1) + mark + len(encode(source.line(at.line)[: at.column - 1]))


def cursor_at(ast: Ast, source: SourceText, at: Position) -> Cursor | None:
    unit = ast.translation_unit
    file = cindex.File.from_name(unit, os.fsencode(source.path))
    cursor = cindex.Cursor.from_location(unit, cindex.SourceLocation.from_offset(unit, file, _byte_offset(source, at)))
    return None if cursor is None or kind_of(cursor) in _INVALID_CURSORS else cursor


def macros(ast: Ast) -> list[Cursor]:
    return children(ast.translation_unit.cursor, Kind.MACRO_DEFINITION)


class _Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


def skipped_lines(ast: Ast, source: SourceText) -> Iterator[int]:
    """The lines that the preprocessor skipped, without the directives around them."""
    unit, library = ast.translation_unit, cindex.conf.lib
    get, dispose = library["clang_getSkippedRanges"], library["clang_disposeSourceRangeList"]
    get.restype, dispose.restype = ctypes.POINTER(_Ranges), None
    found = get(unit.obj, cindex.File.from_name(unit, os.fsencode(source.path)).obj)
    stretches = [range(each.start.line + 1, each.end.line) for each in found.contents.ranges[: found.contents.count]]
    dispose(found)
    return (line for stretch in stretches for line in stretch)


def arguments_of_call(ast: Ast, source: SourceText, parenthesis: Position) -> list[Cursor]:
    """Also of a call that clang rejected, which it keeps as an unexposed expression."""
    call = cursor_at(ast, source, parenthesis)
    return children(call)[1:] if call else []
