"""Walks libclang's tree for the declarations that concern Proteus."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from kernel_lsp.areas.jit.scan_body import BRANCHES, proteus_function, read_call, read_captures, registered_closure
from kernel_lsp.areas.jit.scan_signature import read_attributes, read_parameter, scalar_ir_type
from kernel_lsp.areas.jit.sites import JIT, Attribute, CallKind, CallSite, Declaration, Place, Stray
from kernel_lsp.areas.jit.words import Words
from kernel_lsp.frontends.clang.ast import (
    CLASSES,
    FUNCTIONS,
    Ast,
    Cursor,
    Kind,
    body_of,
    children,
    descendants,
    has_attributes,
    is_invalid,
    kind_of,
    qualified_name,
    spelling,
)
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span

_LAMBDA, _CALL, _VARIABLE = Kind.LAMBDA_EXPR.value, Kind.CALL_EXPR.value, Kind.VAR_DECL.value
_TEMPLATES = frozenset(
    kind.value for kind in (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
)
_SCOPES = CLASSES | {_LAMBDA}
_CALL_KINDS = {kind.value: kind for kind in CallKind}
_LAMBDA_START = re.compile(rb"[(,=]\s*\[")
_API_HEADERS = ("JitInterface.h", "JitInterface.hpp")


class Scan:
    """The sites of one translation unit, outside system libraries."""

    def __init__(self, ast: Ast, is_own: Callable[[str], bool], main: str, flags: tuple[str, ...]) -> None:
        self.ast = ast
        own = [path for path in (main, *ast.includes) if is_own(path)]
        self.words = Words(
            {path: ast.text_of(path).data for path in own}, [flag for flag in flags if "annotate" in flag]
        )
        self._api_folders = tuple(
            os.path.dirname(path) + os.sep
            for path in ast.includes
            if os.path.basename(path) in _API_HEADERS and os.path.basename(os.path.dirname(path)) == "proteus"
        )
        self._is_own, self._main = is_own, main
        headers = (path for path in own[1:] if not path.startswith(self._api_folders))
        self._has_annotated_library = self.words.any and any(map(self.words.occur, headers))
        self.declarations: list[Declaration] = []
        self.strays: list[Stray] = []
        self._registered: set[Location] = set()
        if self.words.any:
            for cursor in ast.declarations(is_own):
                self._visit(cursor)
            self._find_dropped_attributes()
            self.declarations = list(self._completed())

    def is_proteus_own(self, path: str) -> bool:
        """What stands in Proteus's headers is never the user's mistake."""
        return path.startswith(self._api_folders) or not self._is_own(path)

    def _visit(self, cursor: Cursor, *, is_local: bool = False) -> None:
        kind = kind_of(cursor)
        if kind in FUNCTIONS:
            self._visit_function(cursor)
            return
        if has_attributes(cursor):
            self._add_strays(cursor, _place_of(cursor, is_local))
        if kind in CLASSES:
            for member in cursor.get_children():
                self._visit(member)
        elif kind == Kind.FRIEND_DECL.value:
            for function in cursor.get_children():
                if kind_of(function) in FUNCTIONS:
                    self._visit_function(function)
        elif (
            not is_local
            and kind in (_VARIABLE, Kind.FIELD_DECL.value)
            and self.words.occur(*self.ast.expanded_range(cursor))
        ):
            self._visit_code(cursor, [])

    def _visit_function(self, cursor: Cursor, closure: Cursor | None = None) -> None:
        has_words = self.words.occur(*self.ast.expanded_range(cursor if closure is None else closure))
        # A library's annotated kernel may run any lambda of the file.
        has_words = has_words or (self._has_annotated_library and self._may_hold_a_lambda(cursor))
        if not (has_words or has_attributes(cursor) or closure is not None):
            return
        parameters = children(cursor, Kind.PARM_DECL)
        for parameter in filter(has_attributes, parameters if has_words else ()):
            self._add_strays(parameter, Place.PARAMETER)
        body = body_of(cursor)
        calls = self._visit_code(body, parameters) if has_words and body is not None else ()
        if calls or closure is not None or children(cursor, Kind.ANNOTATE_ATTR):
            self.declarations.append(self._describe(cursor, closure)._replace(calls=calls))

    def _may_hold_a_lambda(self, cursor: Cursor) -> bool:
        path, start, end = self.ast.expanded_range(cursor)
        return path == self._main and bool(_LAMBDA_START.search(self.ast.text_of(path).data, start, end))

    def _visit_code(self, code: Cursor, parameters: list[Cursor]) -> tuple[CallSite, ...]:
        calls = []
        branches = []
        for cursor in descendants(code, _SCOPES | BRANCHES | {_CALL, _VARIABLE}, _SCOPES):
            kind = kind_of(cursor)
            if kind == _LAMBDA:
                self._visit_lambda(cursor)
            elif kind in BRANCHES:
                branches.append(cursor)
            elif kind != _CALL:
                self._visit(cursor, is_local=True)
            elif self.words.occur(*self.ast.expanded_range(cursor)):
                name = proteus_function(cursor)
                if name in _CALL_KINDS:
                    calls.append(read_call(self.ast, cursor, _CALL_KINDS[name], parameters, branches))
                elif name == "register_lambda" and (registered := registered_closure(cursor)) is not None:
                    self._registered.add(self.ast.presumed(registered.location))
        return tuple(calls)

    def _visit_lambda(self, closure: Cursor) -> None:
        # The attributes stand on the call operator, which only the closure's class leads to.
        for member in closure.type.get_declaration().get_children():
            if kind_of(member) in FUNCTIONS and spelling(member) == "operator()":
                self._visit_function(member, closure)

    def _describe(self, cursor: Cursor, closure: Cursor | None = None) -> Declaration:
        ast = self.ast
        whole = cursor if closure is None else closure
        body = body_of(cursor)
        kinds = {kind_of(child) for child in cursor.get_children()}
        is_member = kind_of(cursor.semantic_parent) in CLASSES
        is_structor = spelling(cursor).lstrip("~").partition("<")[0] == spelling(cursor.semantic_parent)
        returns = None if is_invalid(cursor) else scalar_ir_type(ast, cursor.result_type)
        return Declaration(
            qualified_name(cursor)
            if closure is None
            else f"{qualified_name(cursor.semantic_parent)}::lambda".lstrip(":"),
            ast.name_span(whole),
            ast.span(whole),
            ast.presumed(whole.location),
            ast.presumed(whole.extent.end),
            identity="" if closure is not None else cursor.get_usr(),
            parameters=tuple(read_parameter(ast, parameter) for parameter in children(cursor, Kind.PARM_DECL)),
            attributes=read_attributes(ast, cursor, self.words),
            captures=() if closure is None else read_captures(ast, closure),
            body=None if body is None else ast.span(body),
            has_this=is_member and not cursor.is_static_method(),
            may_hide_arguments=returns is None or (is_member and is_structor),
            is_template=_is_in_template(cursor),
            is_kernel=Kind.CUDAGLOBAL_ATTR.value in kinds,
            is_device_only=Kind.CUDADEVICE_ATTR.value in kinds and Kind.CUDAHOST_ATTR.value not in kinds,
            is_lambda=closure is not None,
        )

    def function_at(self, at: Span) -> Declaration | None:
        """The innermost function around a place, annotated or not."""
        known = [declaration for declaration in self.declarations if declaration.extent.contains(at)]
        if known:
            return max(known, key=lambda declaration: declaration.extent.start)
        cursors = list(self.ast.declarations(lambda path: path == at.path))
        while holder := next((cursor for cursor in cursors if self.ast.span(cursor).contains(at)), None):
            if kind_of(holder) in FUNCTIONS:
                return self._describe(holder)
            cursors = children(holder) if kind_of(holder) in CLASSES else []
        return None

    def _add_strays(self, owner: Cursor, place: Place) -> None:
        for attribute in read_attributes(self.ast, owner, self.words):
            self.strays.append(Stray(attribute, place, spelling(owner), self.ast.presumed(owner.location)))

    def _find_dropped_attributes(self) -> None:
        for found in self.ast.diagnostics:
            if found.message == "attribute declaration must precede definition" and self._is_own(found.path):
                source = self.ast.text_of(found.path)
                word = self.ast.word_at(found.path, found.offset)
                written = source.text[source.offset(word.start) :][:200]
                spelled = re.match(r'[\w:]*annotate\w*\s*\(\s*"jit"', written)
                if spelled or f'"{JIT}"' in self.words.definitions(source.slice(word)):
                    location = Location(found.path, word.line)
                    self.strays.append(Stray(Attribute(JIT, word), Place.AFTER_DEFINITION, "", location))

    def _completed(self) -> Iterator[Declaration]:
        """Adds what only the whole file tells: registrations, and the names in other declarations."""
        namesakes = defaultdict(list)
        for declaration in self.declarations:
            namesakes[declaration.identity].append(declaration)
        for declaration in dict.fromkeys(self.declarations):
            if declaration.is_lambda:
                yield declaration._replace(is_registered=declaration.location in self._registered)
                continue
            lists = [other.parameters for other in namesakes[declaration.identity]]
            parameters = tuple(
                parameter._replace(other_names=tuple(other[index].name for other in lists if index < len(other)))
                for index, parameter in enumerate(declaration.parameters)
            )
            yield declaration._replace(parameters=parameters)


def _place_of(cursor: Cursor, is_local: bool) -> Place:
    if kind_of(cursor) == _VARIABLE:
        return Place.LOCAL if is_local and cursor.storage_class.name != "STATIC" else Place.VARIABLE
    return Place.FIELD if kind_of(cursor) == Kind.FIELD_DECL.value else Place.TYPE


def _is_in_template(cursor: Cursor | None) -> bool:
    while cursor is not None:
        if kind_of(cursor) in _TEMPLATES:
            return True
        cursor = cursor.semantic_parent
    return False
