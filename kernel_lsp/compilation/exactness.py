"""Whether missing headers can have changed what a manifest would record."""

from collections.abc import Collection, Iterable

from kernel_lsp.compilation.includes import Include
from kernel_lsp.compilation.kernels import declaration_index, header_indexes, uses_in
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.frontends.c.uses import Uses, closure

_OPERATORS_OF_CONDITIONS = frozenset({b"defined", b"and", b"or", b"not", b"true", b"false"})


def is_unchanged_by(
    unit: Unit,
    missing: Iterable[Include],
    annotated: set[Declaration],
    failed: Collection[Declaration],
    dropped: Iterable[Declaration],
) -> bool:
    """Whether the annotated functions compile as they would with the `missing` headers.

    A library's header is assumed only to define macros and pack structs. A project's header may do anything.
    """
    if any(each.lookup.is_quoted or "proteus" in each.lookup.name.lower() for each in missing):
        return False
    uses = uses_in(unit)
    reached = closure(annotated, uses.used_by)
    instantiating = closure(annotated, lambda each: uses.users_of(each) if uses.is_on_demand(each) else ())
    if any(each in reached or each in instantiating for each in failed):
        return False
    if any(each.is_class for each in reached):
        return False
    words = {word for each in reached for word in uses.words(each)}
    is_open = any(word in words or word not in uses.macros.names for word in _tested_macros(unit))
    return not is_open and not any(_may_hide_an_annotation(uses, each) for each in dropped)


def _tested_macros(unit: Unit) -> set[bytes]:
    """Names with a leading underscore are the compiler's."""
    indexes = (declaration_index(unit), *header_indexes(unit).values())
    directives = (found for index in indexes for each in index.declarations for found in each.directives)
    words = {word for each in directives if each[1].startswith((b"if", b"elif")) for word in WORD.findall(each[2])}
    return {word for word in words - _OPERATORS_OF_CONDITIONS if not word.startswith(b"_")}


def _may_hide_an_annotation(uses: Uses, declaration: Declaration) -> bool:
    """Whether an undeclared upper-case word, which may be a macro, precedes a function's name."""
    for part, head in zip(declaration.parts, declaration.heads, strict=True):
        words = WORD.findall(declaration.code, part.start, part.start + head.name.start) if head.name else []
        unknown = (word for word in words[:-1] if word.isupper() and len(word) > 2 and word not in uses.macros.names)
        if any(not any(uses.definers([word])) for word in unknown):
            return True
    return False
