"""Calls to LLVM's own intrinsics, and to functions of which nothing is known."""

import numpy as np

from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter import arithmetic, transfers
from kernel_lsp.interpreter.events import Unseen
from kernel_lsp.interpreter.instructions import Run, elementwise
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.values import Bits, Operand, Space, Val, scalars, tainted

_WITHOUT_EFFECT = ("lifetime", "dbg", "assume", "experimental", "invariant", "var", "prefetch", "donothing")
_FLOAT_EXTREMES = ("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum")


def intrinsic(program: Program, site: Instruction) -> Run | None:
    prefix, name, *_ = [*(site.callee_name or "").split("."), ""]
    if prefix != "llvm":
        return None
    keys, width = [program.key(each) for each in site.operands], bits_of(site.type)
    if name in _WITHOUT_EFFECT:
        return lambda machine: None if site.type == "void" else machine.group.fresh()
    if name in ("expect", "ptr", "annotation", "launder"):
        return lambda machine: machine.registers[keys[0]]
    if name in ("memcpy", "memmove", "memset"):
        move = transfers.fill if name == "memset" else transfers.copy
        return lambda machine: move(machine, site, *(machine.registers[key] for key in keys[:3]))
    if name in ("trap", "ubsantrap"):
        return Machine.trap
    if name in ("fmuladd", "fma"):
        return multiply_add(program, site)
    if name in _FLOAT_EXTREMES:
        return extreme(program, site, name[:3], None)
    if name in ("smin", "smax", "umin", "umax"):
        return extreme(program, site, name[1:], name[0] == "s")
    if name in ("abs", "ctpop", "cttz", "ctlz") and 0 < width <= 64:
        return of_bits(program, site, name)
    return None


def extreme(program: Program, site: Instruction, name: str, is_signed: bool | None) -> Run:
    """`is_signed` is None for floating-point numbers."""
    compute = arithmetic.uncomputed(name) if is_signed is None else arithmetic.extreme(name, is_signed)
    predicate = ("s" if is_signed else "u") + ("lt" if name == "min" else "gt")

    def operate(machine: Machine, first: Val, second: Val) -> Operand:
        """Unknown data that is clamped to a fixed bound gets a number, as it would in an explicit comparison."""
        is_bounded = is_signed is not None and (first.unknown is False) != (second.unknown is False)
        if is_bounded and type(first.bits) is type(second.bits) is int:
            test = machine.group.compare(predicate, first, second)
            if test.unknown is False:
                return tainted(first if test.bits else second, test.taint)
        return compute(first, second)

    return elementwise(program, site.type, [program.key(each) for each in site.operands], operate)


def multiply_add(program: Program, site: Instruction) -> Run:
    add, multiply = arithmetic.uncomputed("fadd"), arithmetic.uncomputed("fmul")
    keys = [program.key(each) for each in site.operands]
    return elementwise(program, site.type, keys, lambda _, first, second, third: add(multiply(first, second), third))


def of_bits(program: Program, site: Instruction, name: str) -> Run:
    """`abs`, `ctpop`, `cttz` or `ctlz` of a scalar."""
    key, width = program.key(site.operands[0]), bits_of(site.type)

    def compute(bits: Bits) -> Bits:
        numbers = np.atleast_1d(bits)
        if name == "cttz":
            numbers = (numbers & -numbers) - 1
        for shift in (1, 2, 4, 8, 16, 32) if name == "ctlz" else ():
            numbers = numbers | numbers >> shift
        if name == "abs":
            result = np.abs(numbers)
        else:
            result = np.bitwise_count(arithmetic.unsigned(numbers, width).view(np.uint64)).astype(np.int64)
        result = width - result if name == "ctlz" else result
        return int(result[0]) if type(bits) is int else result

    operate = arithmetic.unary(name, compute)
    return lambda machine: operate(machine.registers[key])


def unknown_call(program: Program, site: Instruction, *, keeps_pointers: bool = True) -> Run:
    """It may return anything, and write wherever its arguments point."""
    keys = [program.key(each) for each in site.operands]

    def call(machine: Machine) -> Operand:
        for region in (each.region for each in scalars([machine.registers[key] for key in keys]) if each.region):
            machine.memory.forget(region)
            if region.space is Space.SHARED:
                machine.group.record.unseen.add(Unseen.CALL)
                if keeps_pointers:
                    machine.memory.lose(region)
        return machine.group.fresh()

    return call
