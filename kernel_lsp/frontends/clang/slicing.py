"""Takes out at one stroke the functions that no check needs, where a missing library would break them one by one."""

import re
from collections.abc import Callable, Iterable, Iterator

from kernel_lsp.frontends.clang.ast import (
    CLASSES,
    FUNCTIONS,
    Ast,
    Cursor,
    Kind,
    body_of,
    children,
    kind_of,
    qualified_name,
    spelling,
)
from kernel_lsp.frontends.clang.recovery import Cut, Extent
from kernel_lsp.model.shortfalls import Obstacle

_WORD = re.compile(rb"\w+")
_CHECKED = re.compile(rb"annotate|jit_[avo]|register_lambda|__syncthreads|s_barrier|this_thread_block")
# Without its body, such a function has another type, or no value.
_NEEDS_ITS_BODY = re.compile(rb"\b(?:auto|constexpr|consteval)\b")
_LITERAL_ARGUMENTS = rb"\s*(<\s*(?:true|false|\d+|int|float|double)(?:\s*,\s*(?:true|false|\d+|int|float|double))*\s*>)"


def _functions(cursors: Iterable[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if kind_of(cursor) in FUNCTIONS:
            yield cursor
        elif kind_of(cursor) in CLASSES:
            yield from _functions(cursor.get_children())


def _is_checked(ast: Ast, function: Cursor) -> bool:
    path, start, end = ast.expanded_range(function)
    return bool(_CHECKED.search(ast.text_of(path).data, start, end) or children(function, Kind.ANNOTATE_ATTR))


def _is_template(function: Cursor) -> bool:
    return bool(kind_of(function) == Kind.FUNCTION_TEMPLATE.value)


def unneeded_bodies(ast: Ast, is_own: Callable[[str], bool], cause: Obstacle) -> list[Cut]:
    """Of the functions that checked ones do not reach by name, and that neither are kernels nor use a checked one."""
    defined = []
    for function in _functions(ast.declarations(is_own)):
        if (body := body_of(function)) is not None:
            where = ast.range(body)
            words = set(_WORD.findall(ast.text_of(where.path).data, where.start, where.end))
            defined.append((function, spelling(function).encode(), where, words))
    checked = {name for function, name, _, _ in defined if _is_checked(ast, function)}
    needed = set(checked)
    while more := {word for _, name, _, words in defined if name in needed for word in words} - needed:
        needed |= more
    cuts = []
    for function, name, where, words in defined:
        data = ast.text_of(where.path).data
        is_plain = data[where.start : where.start + 1] == b"{" and data[where.end - 1 : where.end] == b"}"
        is_kept = name in needed or words & checked or children(function, Kind.CUDAGLOBAL_ATTR, Kind.CUDADEVICE_ATTR)
        if is_plain and not is_kept and not _NEEDS_ITS_BODY.search(data, ast.range(function).start, where.start):
            cuts.append(Cut(where, Extent.BODY, cause))
    return cuts


def lost_instances(ast: Ast, is_own: Callable[[str], bool], cuts: Iterable[Cut]) -> bytes:
    """Text that asks again for the instances of checked templates, such as `blur<true>`, that the cuts asked for."""
    removed = b"\n".join(ast.text_of(path).data[start:end] for path, start, end in (cut.range for cut in cuts))
    uses: dict[bytes, None] = {}
    for function in ast.declarations(is_own) if b"<" in removed else ():
        if _is_template(function) and _is_checked(ast, function):
            found = re.findall(rb"\b" + re.escape(spelling(function).encode()) + _LITERAL_ARGUMENTS, removed)
            uses |= dict.fromkeys(qualified_name(function).encode() + arguments for arguments in found)
    return b"".join(b"\nauto *__klsp_instance_%d = &%b;" % (number, use) for number, use in enumerate(uses))
