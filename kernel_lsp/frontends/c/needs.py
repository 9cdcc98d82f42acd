"""The declarations that some others need in order to compile, and how much of each: signature, body or callees."""

from collections.abc import Callable, Iterable
from enum import IntEnum

from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.uses import Uses


class Depth(IntEnum):
    SIGNATURE = 1
    BODY = 2
    CALLEES = 3
    """Also the bodies of all that it reaches."""


def is_hollow(uses: Uses, declaration: Declaration, depth: Depth) -> bool:
    return depth is Depth.SIGNATURE and declaration.can_be_hollow and not uses.shows_its_body(declaration)


def with_needs(
    uses: Uses,
    wanted: Iterable[tuple[Declaration, Depth]],
    is_read_by_callers: Callable[[Declaration], bool],
    may_need: Callable[[Declaration, Declaration], bool] = lambda _user, _used: True,
) -> dict[Declaration, Depth]:
    """`is_read_by_callers` selects the functions whose bodies affect the results of a direct caller."""
    waiting = list(wanted)
    depths: dict[Declaration, Depth] = {}
    while waiting:
        declaration, depth = waiting.pop()
        if depths.get(declaration, 0) >= depth:
            continue
        depths[declaration] = depth
        words = uses.signature_words(declaration) if is_hollow(uses, declaration, depth) else uses.words(declaration)
        for each in (each for each in uses.definers(words) if may_need(declaration, each)):
            is_whole = depth is Depth.CALLEES or (depth is Depth.BODY and is_read_by_callers(each))
            waiting.append((each, depth if is_whole else Depth.SIGNATURE))
    return depths
