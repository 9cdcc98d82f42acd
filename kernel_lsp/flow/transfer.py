"""What one instruction makes of its operands' forms. Vectors and structs keep a form for each lane or field."""

import re
from collections.abc import Sequence

from kernel_lsp.flow import affine
from kernel_lsp.flow.affine import UNIFORM, Atom, Form
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction

State = Form | dict[int, Form]
"""The lanes that a mapping leaves out are uniform."""

_ARITHMETIC = frozenset({"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and"})
_BY_LANE = _ARITHMETIC | {"or", "xor", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "icmp", "fcmp"}
_BY_LANE |= (CASTS - {"bitcast"}) | {"phi", "select", "freeze"}
_PREDICATE = re.compile(r"eq|ne|[us][lg][te]")
_JUST_VARIES = affine.varying("")


def varies(state: State | None) -> bool:
    if isinstance(state, dict):
        return any(form.terms for form in state.values())
    return state is None or bool(state.terms)


def settled(state: State | None, name: str) -> State:
    """What varies in no known way gets an atom of its own, so that it still cancels against itself."""
    if isinstance(state, dict):
        return {
            lane: affine.varying(f"{name} {lane}") if form is _JUST_VARIES else form for lane, form in state.items()
        }
    return affine.varying(name) if state is None else state


def evaluate(instruction: Instruction, states: Sequence[State]) -> State | None:
    """None for a result that varies in no known way."""
    opcode = instruction.opcode
    if opcode in ("insertelement", "insertvalue", "extractelement", "extractvalue", "shufflevector"):
        return _move_lanes(instruction, states)
    whole = [state for state in states if isinstance(state, Form)]
    if len(whole) == len(states):
        is_vector = instruction.type.startswith("<")
        return _scalar(instruction, whole) if not is_vector else _mixed(states)
    if opcode not in _BY_LANE or any(form.terms for form in whole):
        return _mixed(states)
    used = {lane for state in states if isinstance(state, dict) for lane in state}
    return {lane: _scalar(instruction, [_lane(state, lane) for state in states]) or _JUST_VARIES for lane in used}


def _mixed(states: Sequence[State]) -> Form | None:
    return None if any(map(varies, states)) else UNIFORM


def _lane(state: State, lane: int) -> Form:
    if isinstance(state, dict):
        return state.get(lane, UNIFORM)
    return _JUST_VARIES if state.terms else UNIFORM


def _scalar(instruction: Instruction, operands: Sequence[Form]) -> Form | None:
    opcode = "add" if instruction.opcode == "or" and "disjoint" in instruction.words else instruction.opcode
    if opcode in _ARITHMETIC:
        return affine.calculate(opcode, *operands)
    if opcode == "icmp":
        predicate = next(filter(_PREDICATE.fullmatch, instruction.words), "eq")
        return UNIFORM if affine.agree(predicate, *operands) else None
    if opcode in ("zext", "sext", "freeze") or (opcode == "trunc" and instruction.type in ("i32", "i64")):
        return operands[0]
    if opcode == "getelementptr":
        return _address(instruction, operands)
    if opcode == "select" and (not operands[0].terms or _has_equal_arms(instruction)):
        return affine.join(operands[1], operands[2])
    if opcode == "phi" and operands:
        joined: Form | None = operands[0]
        for form in operands[1:]:
            joined = joined and affine.join(joined, form)
        return joined
    return _mixed(operands)


def _address(instruction: Instruction, operands: Sequence[Form]) -> Form | None:
    """Two pointers that differ between threads in the same way are equally far apart in all of them."""
    base, *indices = operands
    if any(index.terms for index in indices[1:]):
        return None
    # The size of an element is not needed: its type stands for it.
    steps = indices[0].terms if indices else ()
    terms = frozenset((Atom(f"{atom.name} of {instruction.type}"), factor) for atom, factor in steps)
    return affine.calculate("add", base, Form(terms=terms))


def _has_equal_arms(select: Instruction) -> bool:
    _, one, other = select.operands
    return one.text == other.text and not one.elements


def _move_lanes(instruction: Instruction, states: Sequence[State]) -> State | None:
    opcode, whole = instruction.opcode, states[0]
    if opcode == "shufflevector":
        return _shuffled(instruction, states)
    if opcode.endswith("element"):
        lane = instruction.operands[-1].integer
    else:
        indices = [int(word) for word in instruction.words if word.isdecimal()]
        lane = indices[0] if len(indices) == 1 else None
    if lane is None or (isinstance(whole, Form) and whole.terms):
        return _mixed(states)
    if opcode.startswith("extract"):
        return _lane(whole, lane)
    part = states[1] if isinstance(states[1], Form) else _mixed(states[1:2]) or _JUST_VARIES
    return {**(whole if isinstance(whole, dict) else {}), lane: part}


def _shuffled(instruction: Instruction, states: Sequence[State]) -> State | None:
    first, _, mask = instruction.operands
    widths = [re.match(r"<(\d{1,3}) x", each.type) for each in (first, mask)]
    if not (widths[0] and widths[1]) or mask.text not in ("<", "zeroinitializer"):
        return _mixed(states)
    width = int(widths[0][1])
    picks = [element.integer for element in mask.elements] or [0] * int(widths[1][1])
    return {lane: _lane(states[pick // width], pick % width) for lane, pick in enumerate(picks) if pick is not None}
