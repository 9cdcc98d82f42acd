"""What a host's launch fixes for the kernel that it runs."""

from collections.abc import Mapping
from typing import NamedTuple

from kernel_lsp.model.span import Span


class Launch(NamedTuple):
    """A field that is not a constant is None, or is left out of its mapping."""

    kernel: str
    block: tuple[int, ...] | None
    grid: tuple[int, ...] | None
    """In blocks."""
    shared_bytes: int | None
    arguments: Mapping[str | int, int]
    """The constant integers, by the parameter's name or position."""
    span: Span
    local_bytes: Mapping[int, int] = {}
    """What OpenCL's `local` pointers get, by position."""


def whole(extents: tuple[int | None, ...] | None) -> tuple[int, ...] | None:
    """The extents padded to three axes, or None unless all are known and positive."""
    return (*filter(None, extents), 1, 1)[:3] if extents and all(each and each > 0 for each in extents) else None


def groups_of(total: tuple[int, ...] | None, block: tuple[int, ...] | None) -> tuple[int, ...] | None:
    """The number of groups along each axis of OpenCL's global size, if all groups are whole."""
    pairs = list(zip(total or (), block or (), strict=False))
    return tuple(a // b for a, b in pairs) if pairs and not any(a % b for a, b in pairs) else None
