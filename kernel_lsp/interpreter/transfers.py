"""Moves whole values and blocks of bytes, one scalar at a time."""

import numpy as np

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter import arithmetic
from kernel_lsp.interpreter.events import Action, Unseen
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.values import OPAQUE, POLLED, Operand, Space, Val, parts, tainted, wrapped

_MOST_PIECES = 32
_ADD = arithmetic.binary("add", 64)


def moved(pointer: Val, offset: int) -> Val:
    if not offset:
        return pointer
    if pointer.unknown is False:
        return Val(wrapped(pointer.bits + offset), False, pointer.taint, pointer.region)
    return _ADD(pointer, Val(offset))


def load(
    machine: Machine,
    site: Instruction,
    pointer: Val,
    type_name: str,
    only: set[int] | None = None,
    *,
    is_atomic: bool = False,
) -> Operand:
    """With `only`, the other components take part in no race."""
    program, action = machine.program, None if is_atomic else Action.READ
    value: Operand
    if program.is_compound(type_name):
        members = program.scalars_of(type_name)
        if not 0 < len(members) <= _MOST_PIECES:
            return machine.group.fresh()
        value = tuple(
            machine.memory.load(
                site, moved(pointer, at), min(size, 8), action if only is None or index in only else None
            )
            for index, (at, size, _) in enumerate(members)
        )
    else:
        value = machine.memory.load(site, pointer, min(program.layout.shape(type_name).size, 8), action)
    return tainted(value, POLLED) if is_atomic or "volatile" in site.words else value


def store(
    machine: Machine,
    site: Instruction,
    pointer: Val,
    type_name: str,
    value: Operand,
    action: Action = Action.WRITE,
    only: set[int] | None = None,
) -> None:
    program = machine.program
    if not program.is_compound(type_name):
        machine.memory.store(site, pointer, min(program.layout.shape(type_name).size, 8), value, action)
    elif 0 < len(members := program.scalars_of(type_name)) <= _MOST_PIECES:
        for index, ((at, size, _), each) in enumerate(zip(members, parts(value, len(members)), strict=True)):
            if only is None or index in only:
                machine.memory.store(site, moved(pointer, at), min(size, 8), each, action)
    elif pointer.region:
        machine.memory.forget(pointer.region)


def copy(machine: Machine, site: Instruction, target: Val, source: Val, length: Val) -> None:
    memory, size = machine.memory, _length(machine, length)
    start = source.bits - source.region.base if source.region and source.unknown is False else -1
    is_listed = source.region and source.region.space in (Space.PRIVATE, Space.CONSTANT) and type(start) is int
    is_listed = is_listed and start >= 0
    if size and is_listed and target.region and target.region.space is Space.PRIVATE and source.region:
        # Scalars keep their sizes, so pointers survive.
        cells = memory.private[source.region]
        listed = [(at - start, *each) for at, each in cells.scalars.items() if 0 <= at - start <= size - each[0]]
        _erase(machine, site, target, size)
        for at, width, value in listed:
            memory.store(site, moved(target, at), width, machine.group.fresh() if cells.is_lost else value)
    elif size and (piece := _piece(size, target, source)) * _MOST_PIECES >= size:
        values = [memory.load(site, moved(source, at), piece) for at in range(0, size, piece)]
        for index, value in enumerate(values):
            # A struct's padding is garbage that nobody uses.
            kept = Val(value.bits, value.unknown, value.taint, value.region, value.spread)
            memory.store(site, moved(target, index * piece), piece, kept)
    else:
        _erase(machine, site, target, size)


def fill(machine: Machine, site: Instruction, target: Val, byte: Val, length: Val) -> None:
    size = _length(machine, length)
    is_zero = byte.unknown is False and type(byte.bits) is int and not byte.bits
    if size and (piece := _piece(size, target)) * _MOST_PIECES >= size:
        for at in range(0, size, piece):
            machine.memory.store(site, moved(target, at), piece, byte if is_zero else Val(byte.bits, True, OPAQUE))
    else:
        _erase(machine, site, target, size)


def _length(machine: Machine, length: Val) -> int:
    """0 if it is not plain."""
    return max(machine.group.lanes.common(length.bits) or 0, 0) if length.unknown is False and not length.taint else 0


def _piece(size: int, *pointers: Val) -> int:
    together = size | 4
    for each in pointers:
        together |= int(np.bitwise_or.reduce(each.bits, axis=None)) if each.unknown is False else 0
    return together & -together


def _erase(machine: Machine, site: Instruction, target: Val, size: int) -> None:
    region, memory = target.region, machine.memory
    if region is None:
        return
    if region.space is Space.PRIVATE and size and target.unknown is False and type(target.bits) is int:
        memory.load(site, moved(target, size - 1), 1)  # For its bounds.
        memory.private[region].erase(target.bits - region.base, size)
        memory.private[region].is_whole &= machine.group.lanes.is_full and machine.group.lanes.is_sure
    else:
        memory.forget(region)
        if region.space is Space.SHARED:
            machine.group.record.unseen.add(Unseen.CALL)
