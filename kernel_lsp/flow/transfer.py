"""Transfer functions: the affine expression of an instruction's result, from those of its operands.

A vector or a struct has one for each element, so that a uniform element stays uniform beside a varying one.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from kernel_lsp.flow import affine, arithmetic
from kernel_lsp.flow.affine import UNIFORM, Affine, Atom
from kernel_lsp.flow.integers import OPERATIONS, PREDICATES
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction

State = Affine | dict[int, Affine]
"""The elements that a mapping leaves out are uniform."""

_ELEMENTWISE = frozenset(OPERATIONS) | {"fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "icmp", "fcmp"}
_ELEMENTWISE |= (CASTS - {"bitcast"}) | {"phi", "select", "freeze"}
_JUST_VARIES = affine.varying("")
_POINTER_BITS = 64


def varies(state: State | None) -> bool:
    if isinstance(state, dict):
        return any(element.terms for element in state.values())
    return state is None or bool(state.terms)


def settled(state: State | None, name: str) -> State:
    """Gives a value that varies in no known way an atom of its own, so that it still cancels against itself."""
    if isinstance(state, dict):
        return {at: affine.varying(f"{name} {at}") if each is _JUST_VARIES else each for at, each in state.items()}
    return affine.varying(name) if state is None else state


@lru_cache(maxsize=256)
def width_of(ir_type: str) -> int:
    """In bits, of an integer, a pointer, or the elements of a vector of them."""
    found = re.search(r"\bi(\d{1,3})>?$", ir_type)
    return int(found[1]) if found else _POINTER_BITS


def predicate_of(comparison: Instruction) -> str:
    return next((word for word in comparison.words if word in PREDICATES), "eq")


def evaluate(instruction: Instruction, states: Sequence[State]) -> State | None:
    """None for a result that varies in no known way."""
    opcode, name = instruction.opcode, instruction.result or ""
    if opcode in ("insertelement", "insertvalue", "extractelement", "extractvalue", "shufflevector"):
        return _move_elements(instruction, states)
    whole = [state for state in states if isinstance(state, Affine)]
    if len(whole) == len(states):
        is_vector = instruction.type.startswith("<")
        return _scalar(instruction, whole, name) if not is_vector else _mixed(states)
    if opcode not in _ELEMENTWISE or any(state.terms for state in whole):
        return _mixed(states)
    used = {at for state in states if isinstance(state, dict) for at in state}
    results = {}
    for at in used:
        operands = [_element(state, at) for state in states]
        results[at] = _scalar(instruction, operands, f"{name} {at}") or _JUST_VARIES
    return results


def _mixed(states: Sequence[State]) -> Affine | None:
    return None if any(map(varies, states)) else UNIFORM


def _element(state: State, at: int) -> Affine:
    if isinstance(state, dict):
        return state.get(at, UNIFORM)
    return _JUST_VARIES if state.terms else UNIFORM


def _scalar(instruction: Instruction, operands: Sequence[Affine], name: str) -> Affine | None:
    opcode = "add" if instruction.opcode == "or" and "disjoint" in instruction.words else instruction.opcode
    if opcode in OPERATIONS:
        return arithmetic.calculate(opcode, operands[0], operands[1], width_of(instruction.type), name)
    if opcode == "icmp":
        bits = width_of(instruction.type)
        return UNIFORM if arithmetic.agree(predicate_of(instruction), operands[0], operands[1], bits) else None
    if opcode in ("zext", "sext"):
        return arithmetic.read_as(operands[0], width_of(instruction.operands[0].type), opcode == "sext", name)
    if opcode == "trunc" and instruction.type == "i1":
        return affine.remainder(operands[0], 2, name)
    if opcode in ("trunc", "freeze"):
        return operands[0]
    if opcode == "getelementptr":
        return _address(instruction, operands)
    if opcode == "select" and (not operands[0].terms or _has_equal_arms(instruction)):
        return affine.join(operands[1], operands[2])
    if opcode == "phi" and operands:
        joined: Affine | None = operands[0]
        for operand in operands[1:]:
            joined = joined and affine.join(joined, operand)
        return joined
    return _mixed(operands)


def _address(instruction: Instruction, operands: Sequence[Affine]) -> Affine | None:
    """Two pointers that differ between threads in the same way are equally far apart in all of them."""
    base, *indices = operands
    if any(index.terms for index in indices[1:]):
        return None
    # The size of an element is not needed: its type stands for it.
    steps = indices[0].terms if indices else ()
    terms = frozenset((Atom(f"{atom.name} of {instruction.type}"), factor) for atom, factor in steps)
    address = affine.add(base, Affine(terms=terms))
    return None if affine.is_unwieldy(address) else address


def _has_equal_arms(select: Instruction) -> bool:
    _, one, other = select.operands
    return one.text == other.text and not one.elements


def _move_elements(instruction: Instruction, states: Sequence[State]) -> State | None:
    opcode, whole = instruction.opcode, states[0]
    if opcode == "shufflevector":
        return _shuffled(instruction, states)
    if opcode.endswith("element"):
        at = instruction.operands[-1].integer
    else:
        indices = [int(word) for word in instruction.words if word.isdecimal()]
        at = indices[0] if len(indices) == 1 else None
    if at is None or (isinstance(whole, Affine) and whole.terms):
        return _mixed(states)
    if opcode.startswith("extract"):
        return _element(whole, at)
    part = states[1] if isinstance(states[1], Affine) else _mixed(states[1:2]) or _JUST_VARIES
    return {**(whole if isinstance(whole, dict) else {}), at: part}


def _shuffled(instruction: Instruction, states: Sequence[State]) -> State | None:
    first, _, mask = instruction.operands
    widths = [re.match(r"<(\d{1,3}) x", each.type) for each in (first, mask)]
    if not (widths[0] and widths[1]) or mask.text not in ("<", "zeroinitializer"):
        return _mixed(states)
    width = int(widths[0][1])
    picks = [element.integer for element in mask.elements] or [0] * int(widths[1][1])
    return {at: _element(states[pick // width], pick % width) for at, pick in enumerate(picks) if pick is not None}
