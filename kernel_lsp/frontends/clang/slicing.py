"""Takes out at one stroke all that no check needs, where a missing library would break it piece by piece."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.frontends.clang.ast import (
    CLASSES,
    FUNCTIONS,
    Ast,
    Cursor,
    Kind,
    Range,
    children,
    kind_of,
    qualified_name,
    spelling,
)
from kernel_lsp.frontends.clang.recovery import Cut, Extent
from kernel_lsp.model.unchecked import Cause

_WORD = re.compile(rb"\w+")
_NOT_CODE = re.compile(rb'R"(\w*)\(.*?\)\1"|//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\r\n])*"', re.DOTALL)
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|[^\r\n])*)")
_CHECKED = frozenset(
    b"annotate __annotate__ jit_arg jit_array jit_object jit_variable register_lambda __global__ __device__".split()
)
_SIDE_MACROS = frozenset({b"__CUDA_ARCH__", b"__HIP_DEVICE_COMPILE__"})
_NAMED = FUNCTIONS | CLASSES | {Kind.TYPEDEF_DECL.value, Kind.TYPE_ALIAS_DECL.value, Kind.VAR_DECL.value}
_LITERAL_ARGUMENTS = rb"\s*(<\s*(?:true|false|\d+|int|float|double)(?:\s*,\s*(?:true|false|\d+|int|float|double))*\s*>)"


class _Piece(NamedTuple):
    cursor: Cursor
    where: Range
    name: bytes
    """What other code must say to need it: for a member, its class."""
    words: set[bytes]


def _words(ast: Ast, where: Range) -> set[bytes]:
    return set(_WORD.findall(_NOT_CODE.sub(b" ", ast.text_of(where.path).data[where.start : where.end])))


def _piece(ast: Ast, cursor: Cursor) -> _Piece:
    where, owner = ast.expanded_range(cursor), cursor.semantic_parent
    named = owner if owner is not None and kind_of(owner) in CLASSES else cursor
    return _Piece(cursor, where, spelling(named).partition("<")[0].encode(), _words(ast, where))


def _is_checked(piece: _Piece) -> bool:
    return bool(piece.words & _CHECKED or children(piece.cursor, Kind.ANNOTATE_ATTR))


def _is_template(piece: _Piece) -> bool:
    return bool(kind_of(piece.cursor) == Kind.FUNCTION_TEMPLATE.value)


def _instances(piece: _Piece, text: bytes) -> list[bytes]:
    return re.findall(rb"\b" + re.escape(piece.name) + _LITERAL_ARGUMENTS, text)


def unneeded(ast: Ast, is_own: Callable[[str], bool], cause: Cause) -> list[Cut]:
    """The declarations that checked code does not reach by name."""
    pieces = [_piece(ast, cursor) for cursor in ast.declarations(is_own)]
    texts = [ast.text_of(path).data for path in {piece.where.path for piece in pieces}]
    uses: dict[bytes, set[bytes]] = defaultdict(set)
    for name, body in (macro for text in texts for macro in _DEFINE.findall(text)):
        uses[name].update(_WORD.findall(body))
    checked = _CHECKED | {name for name, words in uses.items() if words & _CHECKED}
    # What the preprocessor skipped before a declaration may be its annotation, or code for the other side.
    gaps = [_words(ast, each) for each in _gaps(pieces)]
    roots = [each for each, gap in zip(pieces, gaps, strict=True) if (each.words | gap) & checked or _is_checked(each)]
    # A template is only compiled for its callers, unless `lost_instances` can stand in for them.
    called = {each.name for each in roots if _is_template(each) and not any(_instances(each, text) for text in texts)}
    called |= {each.name for each in roots if each.words & checked and b"__global__" not in each.words}
    waiting = [piece.name for piece in (*roots, *(each for each in pieces if each.words & called))]
    waiting += (word for gap in gaps if gap & _SIDE_MACROS for word in gap)
    for piece in pieces:
        uses[piece.name] |= piece.words
        if kind_of(piece.cursor) not in _NAMED or not _WORD.fullmatch(piece.name):
            waiting.append(piece.name)
    needed: set[bytes] = set()
    while waiting:
        needed.add(name := waiting.pop())
        waiting += uses.pop(name, set()) - needed
    kept = [piece.where for piece in pieces if piece.name in needed]
    # `int a, b;` and `typedef struct {…} name;` are two declarations in one piece of text.
    cuts = (_cut(ast, piece, cause) for piece in pieces if not any(_overlap(piece.where, each) for each in kept))
    return list({cut.range: cut for cut in cuts}.values())


def _gaps(pieces: list[_Piece]) -> Iterator[Range]:
    ends: dict[str, int] = defaultdict(int)
    for path, start, end in (piece.where for piece in pieces):
        yield Range(path, ends[path], start)
        ends[path] = max(ends[path], end)


def _overlap(one: Range, other: Range) -> bool:
    return one.start <= other.end and other.start <= one.end and one.path == other.path


def _cut(ast: Ast, piece: _Piece, cause: Cause) -> Cut:
    """libclang ends a function that it could not make sense of before its body."""
    path, start, end = piece.where
    data = ast.text_of(path).data
    if kind_of(piece.cursor) in FUNCTIONS and data[end : end + 200].lstrip().startswith(b"{"):
        code = _NOT_CODE.sub(lambda found: b" " * len(found[0]), data[end:])
        depth = 0
        for brace in re.finditer(rb"[{}]", code):
            depth += 1 if brace[0] == b"{" else -1
            if depth == 0:
                end += brace.end()
                break
    return Cut(Range(path, start, end), Extent.DECLARATION, cause)


def lost_instances(ast: Ast, is_own: Callable[[str], bool], cuts: Iterable[Cut]) -> bytes:
    """Text that asks again for the instances of checked templates, such as `blur<true>`, that the cuts asked for."""
    removed = b"\n".join(ast.text_of(path).data[start:end] for path, start, end in (cut.range for cut in cuts))
    uses: dict[bytes, None] = {}
    for cursor in ast.declarations(is_own) if b"<" in removed else ():
        if kind_of(cursor) == Kind.FUNCTION_TEMPLATE.value and _is_checked(piece := _piece(ast, cursor)):
            uses |= dict.fromkeys(qualified_name(cursor).encode() + each for each in _instances(piece, removed))
    return b"".join(b"\nauto *__klsp_instance_%d = &%b;" % (number, use) for number, use in enumerate(uses))
