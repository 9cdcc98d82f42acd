"""Votes, shuffles and barriers within a warp.

Each lane that a mask names must come to the operation, unless it exits. One that goes on to the group's barrier never
does. A shuffle from a lane that takes no part gives garbage, which is a fault once it is used.
"""

from enum import Enum, auto

import numpy as np

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.arithmetic import signed, unsigned
from kernel_lsp.interpreter.events import Fault, Kind
from kernel_lsp.interpreter.group import Group
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.ordering import Awaited
from kernel_lsp.interpreter.values import (
    ARGUMENT,
    CHOSEN,
    DIVERGED,
    OPAQUE,
    TIED,
    Bits,
    Mask,
    Val,
    either,
    in_lane,
    is_known_in,
    simplified,
    stirred,
)


class Shuffle(Enum):
    INDEX = auto()
    UP = auto()
    DOWN = auto()
    BUTTERFLY = auto()


def lane_bits(group: Group, mask: Mask) -> Bits:
    """For each lane, the bits of those in its warp that are in the mask."""
    width = group.scenario.warp
    bits = mask.astype(np.int64) << group.numbers % width
    return np.bitwise_or.reduceat(bits, group.numbers[::width])[group.numbers // width]


def meet(machine: Machine, site: Instruction, mask: Val | None, *, orders_writes: bool) -> Bits | None:
    """The lanes that each lane names; None if that is not known. With no mask, those that are here take part."""
    group, ordering, lanes = machine.group, machine.ordering, machine.group.lanes
    if mask is None or not is_known_in(mask, lanes.mask):
        ordering.sync_warps(site, lanes.mask * -1, orders_writes=orders_writes)
        ordering.awaited = []
        return None
    width = group.scenario.warp
    named = unsigned(mask.bits, width) * lanes.mask
    ordering.sync_warps(site, named, orders_writes=orders_writes)
    if lanes.is_full and lanes.is_sure and type(mask.bits) is int and signed(mask.bits, width) == -1:
        ordering.awaited = []
        return named
    own = 1 << group.numbers % width
    is_plain = not (mask.taint & CHOSEN or group.control & DIVERGED)
    if is_plain and np.count_nonzero(unnamed := (named & own == 0) & lanes.sure):
        lane = int(unnamed.argmax())
        number = in_lane(named, lane)
        group.record.add(Fault(Kind.NOT_IN_MASK, group.touch(site, lane), number=number, control=group.control))
    callers, missing = lanes.sure, ~lanes.mask
    if lanes.weights is not None and not np.count_nonzero(callers) and type(mask.bits) is int:
        # Each lane came by its own data, so some input lets a warp's first lane come and not the others.
        callers = lanes.likely & (own == 1)
        missing = lanes.likely & (lanes.weights != lanes.weights[group.numbers & -width])
    wanted = np.bitwise_or.reduceat(named * callers, group.numbers[::width])[group.numbers // width]
    absent = (wanted & own != 0) & missing
    partners = [each for each in ordering.awaited if np.count_nonzero(each.absent & lanes.mask)]
    ordering.awaited = [each for each in ordering.awaited if all(each is not partner for partner in partners)]
    if partners:
        ordering.are_warps_apart = True
    elif is_plain and np.count_nonzero(absent):
        start = int(absent.argmax()) // width * width
        lane = start + int(callers[start:].argmax())
        control = group.control | ARGUMENT * (callers is not lanes.sure)
        fault = Fault(Kind.ABSENT, group.touch(site, lane), number=in_lane(named, lane), control=control)
        if all(each.fault.at.site is not site for each in ordering.awaited):
            ordering.awaited.append(Awaited(fault, absent & (group.numbers // width == lane // width)))
    return named


def ballot(machine: Machine, site: Instruction, mask: Val | None, vote: Val, width: int) -> Val:
    group, lanes = machine.group, machine.group.lanes
    named = meet(machine, site, mask, orders_writes=False)
    if not (lanes.is_sure and is_known_in(vote, lanes.mask)) or (mask is not None and named is None):
        return same_in_a_warp(group)
    bits = lane_bits(group, lanes.mask & (vote.bits != 0))
    taint = vote.taint | (mask.taint if mask else 0) | group.control & CHOSEN
    return Val(signed(bits if named is None else bits & named, width), False, taint)


def same_in_a_warp(group: Group) -> Val:
    return Val(stirred(group.numbers // group.scenario.warp, group.new_salt()), True, OPAQUE | TIED)


def shuffle(
    machine: Machine, site: Instruction, kind: Shuffle, mask: Val | None, value: Val, by: Val, segment: int | None
) -> Val:
    group, lanes = machine.group, machine.group.lanes
    named, width = meet(machine, site, mask, orders_writes=False), group.scenario.warp
    if not segment or segment & segment - 1 or not 0 < segment <= width or not is_known_in(by, lanes.mask):
        return group.fresh()
    own = group.numbers
    start = own & -segment
    if kind is Shuffle.INDEX:
        sources = start + (by.bits & segment - 1)
    else:
        step = by.bits & width - 1
        sources = own ^ step if kind is Shuffle.BUTTERFLY else own - step if kind is Shuffle.UP else own + step
        is_inside = (sources < start + segment) & ((sources >= start) | (kind is Shuffle.BUTTERFLY))
        sources = np.where(is_inside, sources, own)
    clamped = np.minimum(sources, len(own) - 1)
    absent = (sources != clamped) | ~lanes.mask[clamped]
    if named is not None:
        absent |= named >> sources % width & 1 == 0
    absent &= lanes.mask
    # After a reduction all lanes agree, by laws that the hashes do not show.
    taint = value.taint | by.taint | OPAQUE * (value.unknown is not False)
    bits = value.bits if type(value.bits) is int else value.bits[clamped]
    unknown = value.unknown if type(value.unknown) is bool else value.unknown[clamped]
    undefined = None if value.undefined is None else value.undefined[clamped] * ~absent
    if np.count_nonzero(absent):
        bits, unknown, taint = np.where(absent, group.fresh().bits, bits), either(unknown, absent), taint | OPAQUE
        is_plain = not (by.taint & CHOSEN or group.control & DIVERGED or machine.ordering.are_warps_apart)
        if is_plain and lanes.is_sure and not machine.may_meet_elsewhere(site):
            numbers = group.garbage(Fault(Kind.ABSENT_SOURCE, group.touch(site, 0)), sources)
            undefined = np.where(absent, numbers, 0 if undefined is None else undefined)
    return Val(bits, unknown if type(unknown) is bool else simplified(unknown), taint, undefined=undefined)
