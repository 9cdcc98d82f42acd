"""Asks libclang about one place in a file."""

import ctypes
import os
from collections.abc import Callable, Iterator, Mapping

from clang import cindex

from kernel_lsp.frontends.clang.ast import Ast, Cursor, Kind, TypeKind, children, kind_of
from kernel_lsp.model.span import Position
from kernel_lsp.model.text import SourceText, encode

# CXCompletionChunkKind, and CXAvailabilityKind.
_TYPED_TEXT, _RESULT_TYPE = 1, 15
_UNAVAILABLE = 2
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


def vector_width_before(ast: Ast, source: SourceText, component: Position) -> int:
    """0 if what the component is taken from is no vector."""
    access = cursor_at(ast, source, component)
    for operand in children(access)[:1] if access else ():
        vector = operand.type.get_canonical()
        if vector._kind_id == TypeKind.EXTVECTOR.value:
            return int(vector.element_count)
    return 0


def candidates(
    ast: Ast, source: SourceText, at: Position, texts: Mapping[str, bytes], wanted: Callable[[str], bool]
) -> Iterator[tuple[str, int, str]]:
    """What may be written at the start of a word, the likeliest first: its name, cursor kind and declaration."""
    column = _byte_offset(source, at) - source.byte_at(at.line, 1) + 1
    unsaved = [(os.fsencode(path), data) for path, data in texts.items()]
    results = ast.translation_unit.codeComplete(os.fsencode(source.path), at.line, column, unsaved, include_macros=True)
    library, found = cindex.conf.lib, []
    for result in results.results if results else ():
        string = result.string.obj
        kinds = [
            library.clang_getCompletionChunkKind(string, n) for n in range(library.clang_getNumCompletionChunks(string))
        ]
        if _TYPED_TEXT not in kinds or not wanted(name := _chunk(string, kinds.index(_TYPED_TEXT))):
            continue
        if library.clang_getCompletionAvailability(string) < _UNAVAILABLE:
            texts_of = (_chunk(string, n) + " " * (kind == _RESULT_TYPE) for n, kind in enumerate(kinds))
            detail = "".join(texts_of) if _RESULT_TYPE in kinds else ""
            found.append((library.clang_getCompletionPriority(string), name, int(result.cursorKind), detail))
    return (each[1:] for each in sorted(found))


def _chunk(string: object, number: int) -> str:
    return str(cindex.conf.lib.clang_getCompletionChunkText(string, number) or "")


class _Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


def skipped_lines(ast: Ast, source: SourceText) -> Iterator[int]:
    """Those between the directives of each stretch that the preprocessor left out."""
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
