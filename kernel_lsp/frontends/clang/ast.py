"""A parsed source file, through libclang, with cursors' places given as spans."""

import ctypes
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

from clang import cindex

from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

Cursor = Any
Kind = cindex.CursorKind
TypeKind = cindex.TypeKind

FUNCTIONS = frozenset(
    kind.value
    for kind in (
        *(Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.FUNCTION_TEMPLATE),
        *(Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.CONVERSION_FUNCTION),
    )
)
CLASSES = frozenset(
    kind.value
    for kind in (
        *(Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL),
        *(Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION),
    )
)
NAMESPACES = frozenset({Kind.NAMESPACE.value, Kind.LINKAGE_SPEC.value, Kind.UNEXPOSED_DECL.value})
BODIES = frozenset({Kind.COMPOUND_STMT.value, Kind.CXX_TRY_STMT.value})

# CXTranslationUnit_Flags that the bindings do not name.
_PREAMBLE_ON_FIRST_PARSE = 0x04 | 0x100
_KEEP_GOING = 0x200
# Leaves out the instantiation of templates at the end: most of a reparse, and nothing that is read here.
_INCOMPLETE = 0x02
_RECORD_MACROS = 0x01
_PREPROCESSING = range(500, 504)
_EVALUATED_INTEGER, _EVALUATED_STRING = 1, 4
_SKIP_CHILDREN, _VISIT_CHILDREN = 1, 2


class Unparsable(Exception):
    """libclang refused the command line, or crashed."""


class Range(NamedTuple):
    """Bytes of a file."""

    path: str
    start: int
    end: int


class Diagnostic(NamedTuple):
    is_error: bool
    message: str
    path: str
    offset: int


@cache
def _library() -> Any:
    """A second handle, for prototypes of our own: the bindings lack some functions, and decode strictly."""
    library = ctypes.CDLL(cindex.conf.get_filename())
    place = [cindex.SourceLocation, *[ctypes.c_void_p] * 4]
    for name, returns, takes in (
        ("clang_getFileLocation", None, place),
        ("clang_getExpansionLocation", None, place),
        ("clang_getPresumedLocation", None, place[:-1]),
        ("clang_getFileName", _String, [ctypes.c_void_p]),
        ("clang_getCursorSpelling", _String, [cindex.Cursor]),
        ("clang_getDiagnosticSpelling", _String, [cindex.Diagnostic]),
        ("clang_disposeString", None, [_String]),
        ("clang_getCString", ctypes.c_char_p, [_String]),
        ("clang_Cursor_hasAttrs", ctypes.c_uint, [cindex.Cursor]),
        ("clang_isInvalidDeclaration", ctypes.c_uint, [cindex.Cursor]),
        ("clang_Cursor_Evaluate", ctypes.c_void_p, [cindex.Cursor]),
        ("clang_EvalResult_getKind", ctypes.c_int, [ctypes.c_void_p]),
        ("clang_EvalResult_getAsLongLong", ctypes.c_longlong, [ctypes.c_void_p]),
        ("clang_EvalResult_getAsStr", ctypes.c_char_p, [ctypes.c_void_p]),
        ("clang_EvalResult_dispose", None, [ctypes.c_void_p]),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = returns, takes
    return library


class _String(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("flags", ctypes.c_uint))

    def consume(self) -> str:
        text = os.fsdecode(_library().clang_getCString(self) or b"")
        _library().clang_disposeString(self)
        return text


@cache
def _index(own_declarations: bool) -> Any:
    """With `own_declarations`, a walk leaves out what a precompiled header declares."""
    return cindex.Index.create(excludeDecls=own_declarations)


def parse(
    path: str,
    arguments: tuple[str, ...],
    texts: Mapping[str, bytes],
    *,
    preamble: bool = False,
    macros: bool = False,
    own_declarations: bool = False,
) -> Any:
    options = (
        _KEEP_GOING | _INCOMPLETE | (_PREAMBLE_ON_FIRST_PARSE if preamble else 0) | (_RECORD_MACROS if macros else 0)
    )
    flags = [os.fsencode(flag) for flag in (*arguments, "-ferror-limit=0", "-fno-spell-checking") if flag != "-w"]
    try:
        return _index(own_declarations).parse(os.fsencode(path), flags, _unsaved(texts), options)
    except cindex.TranslationUnitLoadError:
        raise Unparsable from None


def save(translation_unit: Any, path: str) -> bool:
    try:
        translation_unit.save(path)
    except cindex.TranslationUnitSaveError:
        return False
    return True


def reparse(translation_unit: Any, texts: Mapping[str, bytes]) -> None:
    translation_unit.reparse(_unsaved(texts))


def _unsaved(texts: Mapping[str, bytes]) -> list[tuple[bytes, bytes]]:
    return [(os.fsencode(path), data) for path, data in texts.items()]


def kind_of(cursor: Cursor) -> int:
    """`cursor.kind` raises on the kinds that the bindings do not know."""
    return int(cursor._kind_id)


def spelling(cursor: Cursor) -> str:
    return str(_library().clang_getCursorSpelling(cursor).consume())


def has_attributes(cursor: Cursor) -> bool:
    return bool(_library().clang_Cursor_hasAttrs(cursor))


def is_invalid(cursor: Cursor) -> bool:
    return bool(_library().clang_isInvalidDeclaration(cursor))


def children(cursor: Cursor, *kinds: Any) -> list[Cursor]:
    wanted = {kind.value for kind in kinds}
    found = []

    def visit(child: Cursor, _parent: Cursor, _data: object) -> int:
        if not wanted or child._kind_id in wanted:
            child._tu = cursor._tu
            found.append(child)
        return _SKIP_CHILDREN

    cindex.conf.lib.clang_visitChildren(cursor, cindex.callbacks["cursor_visit"](visit), None)
    return found


def first_overload(reference: Cursor) -> Cursor | None:
    library = cindex.conf.lib
    return library.clang_getOverloadedDecl(reference, 0) if library.clang_getNumOverloadedDecls(reference) else None


def body_of(function: Cursor) -> Cursor | None:
    return next((child for child in function.get_children() if kind_of(child) in BODIES), None)


def descendants(root: Cursor, kinds: frozenset[int], opaque: frozenset[int] = frozenset()) -> list[Cursor]:
    """The cursors of `kinds` below `root`, not looking inside those of `opaque` kinds. One native walk, for speed."""
    found = []

    def visit(cursor: Cursor, _parent: Cursor, _data: object) -> int:
        if cursor._kind_id in kinds:
            cursor._tu = root._tu
            found.append(cursor)
        return _SKIP_CHILDREN if cursor._kind_id in opaque else _VISIT_CHILDREN

    cindex.conf.lib.clang_visitChildren(root, cindex.callbacks["cursor_visit"](visit), None)
    return found


def evaluate(expression: Cursor) -> int | str | None:
    """The value of a constant integer or a string literal."""
    library = _library()
    result = library.clang_Cursor_Evaluate(expression)
    if not result:
        return None
    kind = library.clang_EvalResult_getKind(result)
    value: int | str | None = None
    if kind == _EVALUATED_INTEGER:
        value = library.clang_EvalResult_getAsLongLong(result)
    elif kind == _EVALUATED_STRING:
        value = os.fsdecode(library.clang_EvalResult_getAsStr(result))
    library.clang_EvalResult_dispose(result)
    return value


def qualified_name(cursor: Cursor) -> str:
    names = []
    while cursor is not None and kind_of(cursor) != Kind.TRANSLATION_UNIT.value:
        name = spelling(cursor)
        if name and not name.startswith("(") and kind_of(cursor) != Kind.LINKAGE_SPEC.value:
            names.append(name if name.startswith("operator") else name.partition("<")[0])
        cursor = cursor.semantic_parent
    return "::".join(reversed(names))


class Ast:
    def __init__(self, translation_unit: Any, text_of: Callable[[str], SourceText]) -> None:
        self.translation_unit = translation_unit
        self.text_of = text_of
        self._paths: dict[int | None, str] = {None: ""}

    def _place(self, location: Any, getter: str = "clang_getFileLocation") -> tuple[str, int]:
        file, offset = ctypes.c_void_p(), ctypes.c_uint()
        getattr(_library(), getter)(location, ctypes.byref(file), None, None, ctypes.byref(offset))
        if file.value not in self._paths:
            self._paths[file.value] = normalized(_library().clang_getFileName(file).consume())
        return self._paths[file.value], offset.value

    def path(self, cursor: Cursor) -> str:
        return self._place(cursor.location)[0]

    def range(self, cursor: Cursor) -> Range:
        """Where the user wrote it: a macro's argument if it is one, else the use of the macro."""
        extent = cursor.extent
        (path, start), (end_path, end) = self._place(extent.start), self._place(extent.end)
        return Range(path, start, end) if path == end_path and start <= end else self.expanded_range(cursor)

    def expanded_range(self, cursor: Cursor) -> Range:
        """Starts at the outermost macro that it comes from."""
        extent = cursor.extent
        path, start = self._place(extent.start, "clang_getExpansionLocation")
        end_path, end = self._place(extent.end)
        return Range(path, start, max(start, end) if path == end_path else start)

    def span(self, cursor: Cursor) -> Span:
        path, start, end = self.range(cursor)
        return self.text_of(path).span_of_bytes(start, end) if start < end else self.word_at(path, start)

    def name_span(self, cursor: Cursor) -> Span:
        return self.word_at(*self._place(cursor.location))

    def word_at(self, path: str, offset: int) -> Span:
        source = self.text_of(path)
        return source.word_at(source.position_of_byte(offset))

    def presumed(self, location: Any) -> Location:
        """A place as debug info gives it, which follows `#line`."""
        name, line, column = _String(), ctypes.c_uint(), ctypes.c_uint()
        _library().clang_getPresumedLocation(location, *map(ctypes.byref, (name, line, column)))
        return Location(normalized(name.consume()), line.value, column.value)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                found.severity >= cindex.Diagnostic.Error,
                _library().clang_getDiagnosticSpelling(found).consume(),
                *self._place(found.location),
            )
            for found in self.translation_unit.diagnostics
        ]

    @cached_property
    def has_errors(self) -> bool:
        return any(found.is_error for found in self.diagnostics)

    @cached_property
    def includes(self) -> dict[str, int | None]:
        """Each included file, with the offset of the main file's `#include` that leads to it."""
        main = self.translation_unit.cursor.extent.start
        main_path = self._place(main)[0]
        found: dict[str, int | None] = {}

        def visit(file: Any, stack: Any, depth: int, _data: object) -> None:
            if depth:
                path = normalized(_library().clang_getFileName(file).consume())
                includer, offset = self._place(stack[depth - 1])
                found.setdefault(path, offset if includer == main_path else None)

        callback = cindex.callbacks["translation_unit_includes"](visit)
        cindex.conf.lib.clang_getInclusions(self.translation_unit, callback, None)
        return found

    def declarations(self, wanted: Callable[[str], bool], scope: Cursor | None = None) -> Iterator[Cursor]:
        """What is declared outside classes and functions, in the files that are `wanted`."""
        for cursor in children(scope or self.translation_unit.cursor):
            if kind_of(cursor) in _PREPROCESSING or not wanted(self.path(cursor)):
                continue
            if kind_of(cursor) in NAMESPACES:
                yield from self.declarations(wanted, cursor)
            else:
                yield cursor
