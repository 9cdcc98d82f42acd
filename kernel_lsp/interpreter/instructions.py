"""Decodes each instruction into a closure over the machine, once for all runs."""

from collections.abc import Callable

import numpy as np

from kernel_lsp.flow import integers
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction
from kernel_lsp.interpreter import arithmetic, components, transfers
from kernel_lsp.interpreter.events import Action
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.values import (
    CHOSEN,
    OPAQUE,
    Operand,
    Space,
    Val,
    blended,
    derived,
    is_known_in,
    one_of,
    parts,
    salt_of,
    tainted,
    wrapped,
)

Run = Callable[[Machine], Operand]
_FLOAT_OPERATIONS = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
_FAST_MATH = frozenset({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "samesign"})
_RETRIED = frozenset({"min", "max", "umin", "umax", "fmin", "fmax", "xchg", "or"})
_ADD, _MULTIPLY = arithmetic.binary("add", 64), arithmetic.binary("mul", 64)


def decode(program: Program, site: Instruction) -> Run:
    """Any instruction but a call, a `phi` and a terminator."""
    opcode, keys = site.opcode, [program.key(each) for each in site.operands]
    element = program.layout.shape(site.type).element if site.type.startswith("<") else site.type
    if opcode in integers.OPERATIONS or opcode in _FLOAT_OPERATIONS:
        operate = arithmetic.binary(opcode, bits_of(element))
        if element == site.type:
            left, right = keys
            return lambda machine: operate(machine.registers[left], machine.registers[right])
        return elementwise(program, site.type, keys, lambda _, *pair: operate(*pair))
    if opcode in ("icmp", "fcmp"):
        predicate, is_float = next(each for each in site.words if each not in _FAST_MATH), opcode == "fcmp"
        return elementwise(
            program, site.type, keys, lambda machine, *pair: machine.group.compare(predicate, *pair, is_float=is_float)
        )
    if opcode in CASTS:
        return _cast(program, site, keys[0], element)
    if opcode == "getelementptr" and not any(each.type.startswith("<") for each in site.operands):
        return _address(program, site)
    if opcode == "select":
        return elementwise(program, site.operands[0].type, keys, _select)
    if opcode == "freeze":
        return lambda machine: machine.registers[keys[0]]
    if opcode == "alloca":
        is_single = not site.operands or site.operands[0].integer == 1
        region = program.region(site.result or "", Space.PRIVATE, site.type if is_single else "")
        return lambda _: Val(region.base, region=region)
    return _access(program, site, keys) or _regroup(program, site, keys) or pure(opcode, keys)


def pure(name: str, keys: list[str]) -> Run:
    salt = salt_of(name)
    return lambda machine: derived(salt, [machine.registers[key] for key in keys])


def elementwise(program: Program, type_name: str, keys: list[str], operate: Callable[..., Operand]) -> Run:
    """`operate` takes the machine and scalars."""
    if not type_name.startswith("<"):
        return lambda machine: operate(machine, *[machine.registers[key] for key in keys])
    count = len(program.scalars_of(type_name))
    return lambda machine: tuple(
        operate(machine, *row) for row in zip(*(parts(machine.registers[key], count) for key in keys), strict=True)
    )


def _select(machine: Machine, condition: Val, first: Operand, second: Operand) -> Operand:
    lose = machine.memory.lose
    if is_known_in(condition, machine.group.lanes.mask):
        if type(condition.bits) is int:
            return tainted(first if condition.bits else second, condition.taint)
        return tainted(blended(condition.bits != 0, first, second, lose), condition.taint)
    result = one_of(condition.bits, first, second, lose)
    if condition.unknown is not True:
        result = blended(condition.unknown, result, blended(condition.bits != 0, first, second, lose), lose)
    return tainted(result, condition.taint)


def _cast(program: Program, site: Instruction, key: str, target: str) -> Run:
    opcode, whole = site.opcode, site.operands[0].type
    source = program.layout.shape(whole).element if whole.startswith("<") else whole
    if opcode in ("trunc", "zext", "sext") and max(bits_of(source), bits_of(target)) <= 64:
        resize = arithmetic.resize(opcode, bits_of(source), bits_of(target))
        if source == whole:
            return lambda machine: resize(machine.registers[key])
        return elementwise(program, whole, [key], lambda _, value: resize(value))
    if opcode == "ptrtoint" and source == whole:

        def expose(machine: Machine) -> Operand:
            value = machine.registers[key]
            if value.region is None or value.region.space is Space.GLOBAL:
                return value
            machine.memory.lose(value.region)
            # Where a region lies is our invention, so nothing may follow from it.
            return Val(value.bits, True, value.taint | OPAQUE)

        return expose
    is_alike = len(program.scalars_of(whole)) == len(program.scalars_of(site.type)) and (
        program.is_compound(whole) == program.is_compound(site.type)
    )
    if opcode in ("bitcast", "addrspacecast", "inttoptr") and is_alike:
        return lambda machine: machine.registers[key]
    return pure(opcode, [key])


def _address(program: Program, site: Instruction) -> Run:
    base = program.key(site.operands[0])
    fixed, indices = program.offsets(site.type, site.operands[1:])
    terms = [(program.key(index), stride, length) for index, stride, length in indices]

    def address(machine: Machine) -> Val:
        registers = machine.registers
        pointer: Val = registers[base]
        for key, stride, length in terms:
            index = registers[key]
            if index.unknown is not False or pointer.unknown is not False:
                pointer = _ADD(pointer, _MULTIPLY(index, Val(stride)))
                continue
            start, bits = pointer, wrapped(pointer.bits + wrapped(index.bits * stride))
            pointer = Val(bits, False, pointer.taint | index.taint, pointer.region)
            if index.spread and index.spread.masking and not start.taint & CHOSEN:
                pointer.spread = index.spread._replace(base=start.bits, step=index.spread.step * stride)
            if length > 1 and type(index.bits) is not int and not index.taint & CHOSEN:
                group = machine.group
                group.record.strays |= bool(np.count_nonzero((index.bits >= length) & group.lanes.sure))
        return transfers.moved(pointer, fixed)

    return address


def _access(program: Program, site: Instruction, keys: list[str]) -> Run | None:
    is_atomic, function = "atomic" in site.words, program.graph.function
    if site.opcode == "load":
        only = components.read(site, function.definitions, function.users) if site.type.startswith("<") else None
        return lambda machine: transfers.load(
            machine, site, machine.registers[keys[0]], site.type, only, is_atomic=is_atomic
        )
    if site.opcode == "store":
        action, only = Action.ATOMIC if is_atomic else Action.WRITE, components.written(site, function.definitions)
        return lambda machine: transfers.store(
            machine, site, machine.registers[keys[1]], site.type, machine.registers[keys[0]], action, only
        )
    if site.opcode not in ("atomicrmw", "cmpxchg"):
        return None
    action = Action.RETRIED if site.opcode == "cmpxchg" or not _RETRIED.isdisjoint(site.words) else Action.ATOMIC
    size, replaces = min(program.layout.shape(site.operands[1].type).size, 8), "xchg" in site.words
    return lambda machine: machine.memory.update(site, machine.registers[keys[0]], size, action, replaces=replaces)


def _regroup(program: Program, site: Instruction, keys: list[str]) -> Run | None:
    """The instructions that take vectors and structs apart, and put them together."""
    opcode = site.opcode
    if not opcode.startswith(("extract", "insert", "shuffle")) or not (count := len(program.scalars_of(site.type))):
        return None
    if opcode == "shufflevector":
        mask = site.operands[2]
        picks = [each.integer for each in mask.elements]
        if mask.text != "<":
            picks = [picks[0] if picks else 0] * len(program.scalars_of(mask.type))

        def shuffle(machine: Machine) -> Operand:
            both = parts(machine.registers[keys[0]], count) + parts(machine.registers[keys[1]], count)
            return tuple(Val(0, True, OPAQUE) if pick is None else both[pick] for pick in picks)

        return shuffle
    start, member = 0, site.type
    for index in (
        [site.operands[-1].integer] if opcode.endswith("element") else map(int, filter(str.isdigit, site.words))
    ):
        shape = program.layout.shape(member)
        if index is None or not 0 <= index < (len(shape.fields) or count):
            return None
        if shape.fields:
            start += sum(len(program.scalars_of(each)) for _, each in shape.fields[:index])
        member = shape.fields[index][1] if shape.fields else shape.element
        start += 0 if shape.fields else index * len(program.scalars_of(member))
    length, is_compound = len(program.scalars_of(member)), program.is_compound(member)

    def extract(machine: Machine) -> Operand:
        found = parts(machine.registers[keys[0]], count)[start : start + length]
        return found if is_compound else found[0]

    def insert(machine: Machine) -> Operand:
        whole, new = parts(machine.registers[keys[0]], count), machine.registers[keys[1]]
        return whole[:start] + (parts(new, length) if is_compound else (new,)) + whole[start + length :]

    return extract if opcode.startswith("extract") else insert
