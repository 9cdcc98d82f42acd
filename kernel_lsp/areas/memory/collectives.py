"""The built-ins in which threads work together: barriers, votes, shuffles and a group's copies."""

import re

import numpy as np

from kernel_lsp.areas.workitem.synchronizers import Scope, Synchronizer
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import Instruction, is_pointer
from kernel_lsp.interpreter import warps
from kernel_lsp.interpreter.events import Fault, Kind, Unseen
from kernel_lsp.interpreter.instructions import Run
from kernel_lsp.interpreter.intrinsics import unknown_call
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.values import TIED, Operand, Val, is_known_in
from kernel_lsp.interpreter.warps import Shuffle

_LOCAL_FENCE = 1
_SPIRV_LOCAL_FENCE = 0x100
_SHUFFLE = re.compile(r"__shfl(?:_(up|down|xor))?(_sync)?|llvm\.nvvm\.shfl(\.sync)?\.(up|down|bfly|idx)\.[if]32")
_KINDS = {"up": Shuffle.UP, "down": Shuffle.DOWN, "xor": Shuffle.BUTTERFLY, "bfly": Shuffle.BUTTERFLY}
BALLOT = re.compile(
    r"__(ballot(_sync)?|activemask)|llvm\.(nvvm\.(vote\.ballot(\.sync)?|activemask)|amdgcn\.ballot\.i\d+)"
)
_VOTE = re.compile(r"__(all|any|uni|reduce_\w+)(_sync)?|llvm\.nvvm\.(vote|redux)\S+|llvm\.amdgcn\.read\w*lane\S*")
_EXCHANGE = re.compile(
    r"__(shfl|match)\w+|__shfl|.*::__exchange|llvm\.nvvm\.(shfl|match|mma|wmma\.\S*mma)\S*"
    r"|llvm\.amdgcn\.(ds\.(b?permute|swizzle)|\w+\.dpp|permlane|mfma|wmma)\S*"
)
_OF_A_SUB_GROUP = re.compile(r"(intel_)?sub_group_\w+|__spirv_(Sub)?[gG]roup\w+")


def synchronization(program: Program, site: Instruction, found: Synchronizer) -> Run:
    keys = [program.key(each) for each in site.operands]
    if found.name.startswith("async_work_group"):
        return _copy(program, site, keys)
    if found.expected or found.is_predicated or not found.waits:
        return wait_unseen
    if found.scope is Scope.SUB_GROUP:
        mask = program.key(found.mask) if found.mask and found.mask.text else None
        return lambda machine: sync_warp(machine, site, machine.registers[mask] if mask else None)
    flags, local = None, _LOCAL_FENCE
    if found.name in ("barrier", "work_group_barrier") and keys:
        flags = keys[0]
    elif found.name == "__spirv_ControlBarrier" and len(keys) == 3:
        flags, local = keys[2], _SPIRV_LOCAL_FENCE

    def wait(machine: Machine) -> Operand:
        fence = machine.registers[flags] if flags else Val(local)
        is_plain = fence.unknown is False and type(fence.bits) is int and not fence.taint
        machine.barrier(site, fences_shared=not is_plain or bool(fence.bits & local))
        if site.type == "void":
            return None
        return machine.group.fresh() if "scan" in found.name else Val(machine.group.new_salt(), True)

    return wait


def wait_unseen(machine: Machine) -> Operand:
    """For synchronization that the interpreter does not model. No race is reported across it."""
    machine.ordering.stop_run(Unseen.HANDMADE)
    return machine.group.fresh()


def sync_warp(machine: Machine, site: Instruction, mask: Val | None) -> Operand:
    warps.meet(machine, site, mask, orders_writes=True)
    return None if site.type == "void" else machine.group.fresh()


def is_wave_barrier(program: Program, site: Instruction) -> bool:
    """AMD's wavefronts run in lockstep, so whatever holds back the compiler is a barrier for one."""
    if site.opcode != "fence":
        return site.callee_name == "llvm.amdgcn.wave.barrier"
    return program.module.triple.startswith("amdgcn") and not {"acq_rel", "seq_cst"}.isdisjoint(site.words)


def _copy(program: Program, site: Instruction, keys: list[str]) -> Run:
    target = keys[0]

    def copy(machine: Machine) -> Operand:
        group, lanes = machine.group, machine.group.lanes
        # The last argument is an event.
        for position, value in enumerate(machine.registers[key] for key in keys[:-1]):
            if lanes.is_sure and is_known_in(value, lanes.mask) and lanes.common(value.bits) is None:
                other = int(np.argmax((value.bits != value.bits[lanes.first]) & lanes.mask))
                touches = group.touch(site, other), group.touch(site, lanes.first)
                group.record.add(Fault(Kind.UNEQUAL, *touches, None, position, value.taint, group.control))
        if region := machine.registers[target].region:
            machine.memory.forget(region)
        return Val(group.new_salt(), True, TIED)

    return copy


def warp_operation(program: Program, site: Instruction, name: str) -> Run | None:
    if _OF_A_SUB_GROUP.fullmatch(name):
        call = unknown_call(program, site, keeps_pointers=False)
        return lambda machine: (sync_warp(machine, site, None), call(machine))[1]
    shuffle, is_ballot, is_vote = _SHUFFLE.fullmatch(name), BALLOT.fullmatch(name), _VOTE.fullmatch(name)
    if not (is_ballot or is_vote or _EXCHANGE.fullmatch(name)):
        return None
    keys = [program.key(each) for each in site.operands]
    is_plain = not any(is_pointer(each.type) or program.is_compound(each.type) for each in site.operands)
    has_mask = bool(re.search(r"[._]sync\b", name) and "mma" not in name and keys and bits_of(site.operands[0].type))
    mask = keys.pop(0) if has_mask else None
    other = unknown_call(program, site, keeps_pointers=False)

    def operate(machine: Machine) -> Operand:
        named, values = machine.registers[mask] if mask else None, [machine.registers[key] for key in keys]
        if is_ballot and bits_of(site.type):
            return warps.ballot(machine, site, named, values[0] if values else Val(1), bits_of(site.type))
        if shuffle and is_plain and len(values) == 3:
            value, by, last = values
            segment = machine.group.lanes.common(last.bits) if last.unknown is False else None
            if segment is not None and shuffle[4]:
                segment = 32 - (segment >> 8)  # PTX packs it with a bound.
            kind = _KINDS.get(shuffle[1] or shuffle[4], Shuffle.INDEX)
            return warps.shuffle(machine, site, kind, named, value, by, segment)
        warps.meet(machine, site, named, orders_writes=False)
        return warps.same_in_a_warp(machine.group) if is_vote else other(machine)

    return operate
