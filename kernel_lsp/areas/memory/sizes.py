"""The sizes to run a kernel's group with: from its attributes, its launches, the settings, or by trial."""

import re
from collections.abc import Iterator, Mapping
from math import prod
from typing import NamedTuple

from kernel_lsp.areas.launch.known_sizes import constants_of, launches_of
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.interpreter.execution import MOST_THREADS
from kernel_lsp.interpreter.program import DYNAMIC
from kernel_lsp.model.coverage import GroupSize, Origin
from kernel_lsp.model.launch import Launch

Extents = tuple[int, ...]
_MOST_LAUNCHES = 3
_MOST_FROM_ARRAYS = 4
_LARGEST_TRIAL = 1024
_LINES = (256, 128, 64, 512, 1024, 32, 16, 8)
_PLANES = ((16, 16), (32, 8), (8, 8), (32, 4), (32, 32), (16, 8), (16, 4), (64, 4), (4, 4), (256, 1), (64, 1), (32, 1))
_BOXES = ((8, 8, 4), (4, 4, 4), (8, 8, 8), (8, 8, 2), (8, 4, 2))


class Shape(NamedTuple):
    """A size, and what else its launch fixes."""

    size: GroupSize
    groups: Extents | None = None
    lengths: Mapping[str, int] = {}
    arguments: Mapping[str, int] = {}

    @property
    def threads(self) -> int:
        return prod(self.size.extents)


def given_shapes(subject: Subject) -> list[Shape]:
    """Empty if nothing gives the size."""
    required, function = subject.body.geometry.required, subject.body.original
    known = launches_of(subject.unit, function.name, subject.body.program.name_span(function))
    launches = [each for each in known if each.block and all(each.block)]
    distinct = {repr(each._replace(span=None)): each for each in reversed(launches)}  # type: ignore[arg-type]
    shapes = [_shape_of(function, each) for each in reversed(distinct.values()) if required in (None, each.block)]
    if required:
        size = GroupSize(required, Origin.ATTRIBUTE)
        return [each._replace(size=size) for each in shapes[:_MOST_LAUNCHES]] or [Shape(size)]
    if shapes:
        by_size = {each.size.extents: each for each in reversed(shapes)}
        firsts = sorted(by_size.values(), key=lambda each: each.size.launch or ())
        return [*firsts, *(each for each in shapes if each not in firsts)][:_MOST_LAUNCHES]
    if (setting := subject.unit.settings.launch_local_size) is None:
        return []
    # One setting serves all kernels, and one that reads no y is not launched in two dimensions.
    last = max(subject.axes, default=0)
    extents = tuple(extent if axis <= last else 1 for axis, extent in enumerate(setting))
    is_allowed = prod(extents) <= (_bound(subject) or MOST_THREADS)
    return [Shape(GroupSize(extents, Origin.SETTING))] if is_allowed else []


def _shape_of(kernel: Function, launch: Launch) -> Shape:
    assert launch.block
    size, parameters = GroupSize(launch.block, Origin.LAUNCH, launch.span), kernel.signature.parameters
    lengths = {each.text: launch.local_bytes[at] for at, each in enumerate(parameters) if at in launch.local_bytes}
    lengths |= {} if launch.shared_bytes is None else {DYNAMIC: launch.shared_bytes}
    return Shape(size, launch.grid if launch.grid and all(launch.grid) else None, lengths, constants_of(kernel, launch))


def trial(extents: Extents) -> Shape:
    return Shape(GroupSize((*extents, 1, 1)[:3], Origin.TRIAL))


def trial_shapes(subject: Subject) -> list[Shape]:
    """The likeliest first."""
    if not subject.axes or subject.works_alone:
        return [trial((1,))]
    rank, bound = max(subject.group_axes) + 1, _bound(subject)
    from_arrays = list(dict.fromkeys(_from_arrays(subject, rank)))
    # A small array is more often one cell for each warp than for each thread.
    large = [each for each in from_arrays if prod(each) >= 64][:_MOST_FROM_ARRAYS]
    small = [each for each in from_arrays if prod(each) < 64][:_MOST_FROM_ARRAYS]
    usual: list[Extents] = [(each,) for each in _LINES]
    if rank > 1:
        planes = sorted(_PLANES, key=lambda each: subject.uses_warps and each[0] != 32)
        usual = [*(_BOXES if rank > 2 else ()), *planes]
    bounded = [] if not bound else [(bound,)] if rank == 1 else [each for each in usual if prod(each) == bound]
    strided = [(each,) for each in subject.strides[:2] if rank == 1 and each >= 8]
    tile = tuple(subject.tiles.get(axis, 0) for axis in range(rank))
    tiled = [tile] if 32 <= prod(tile) <= 512 else []
    # A template is often told its size.
    numbers = [int(each) for each in re.findall(r"[<,] ?(\d+)u?l*(?=[,>])", demangle(subject.body.original.name))]
    told = [
        each
        for each in zip(*(numbers[at:] for at in range(rank)), strict=False)
        if prod(each) >= 32 and not prod(each) % 32
    ]
    ordered = [
        *bounded,
        *strided,
        *large,
        *tiled,
        *told[:2],
        *(each for each in usual if prod(each) >= 64),
        *small,
        *usual,
    ]
    # Threads that differ only along an axis that the kernel does not read would do all things twice.
    ordered = [
        tuple(extent if axis in subject.group_axes else 1 for axis, extent in enumerate(each)) for each in ordered
    ]
    allowed = (each for each in ordered if prod(each) <= (bound or _LARGEST_TRIAL))
    return [trial(each) for each in dict.fromkeys((*each, 1, 1)[:3] for each in allowed)] or [trial((bound or 1,))]


def _bound(subject: Subject) -> int | None:
    """From the launch bounds."""
    most = subject.body.geometry.most
    return int(most[0]) if most[0] < _LARGEST_TRIAL else None


def _from_arrays(subject: Subject, rank: int) -> Iterator[Extents]:
    """Each array's extents, and then the same without a halo or padding."""
    for region in sorted(subject.shared, key=lambda each: -(each.size or 0)):
        lengths = [int(each) for each in re.findall(r"\[(\d+) x ", region.type)][::-1]
        if not lengths or not all(lengths):
            continue
        options: list[Extents]
        if rank == 1:
            options = [(prod(lengths),), (lengths[0],)]
        elif len(lengths) > 1:
            options = [tuple(lengths[:rank]), (lengths[1], lengths[1])]
        else:
            options = [(side, side) for side in [round(lengths[0] ** 0.5)] if side * side == lengths[0]]
        for extents in options:
            rounded = tuple(1 << each.bit_length() - 1 for each in extents)
            is_usual = prod(extents) % 32 == 0 and extents[0] % 2 == 0
            yield from (
                each for each in ([extents, rounded] if is_usual else [rounded, extents]) if 1 < prod(each) <= 1024
            )
