"""Follows the operands of `jit_arg`, `jit_array` and `jit_object` to arguments, as far as Proteus's pass does."""

from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from kernel_lsp.areas.jit.constants import Constant, ConstantType, elements_of, type_of
from kernel_lsp.areas.jit.sites import CallKind
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function


class Failure(Enum):
    """Why the pass aborts on a call."""

    NOT_AT_ENTRY = auto()
    NO_PARAMETER = auto()
    ASSIGNED = auto()
    SIZE_NO_PARAMETER = auto()
    SIZE_ASSIGNED = auto()
    SIZE_NO_CONSTANT = auto()
    TYPE = auto()


class Trace(NamedTuple):
    constants: tuple[Constant, ...] = ()
    failure: Failure | None = None
    bad_type: str = ""


class _Abort(Exception):
    def __init__(self, failure: Failure, bad_type: str = "") -> None:
        self.trace = Trace((), failure, bad_type)


def trace_call(function: Function, call: Instruction, kind: CallKind) -> Trace:
    if call.block != function.blocks[0].label:
        return Trace(failure=Failure.NOT_AT_ENTRY)
    tracer = _Tracer(function, call)
    read, arity = {
        CallKind.ARG: (tracer.scalar, 1),
        CallKind.ARRAY: (tracer.array, 3),
        CallKind.OBJECT: (tracer.object, 2),
    }[kind]
    if len(call.operands) != arity:
        # A struct was split over registers, or is empty.
        return Trace(failure=Failure.TYPE if kind is CallKind.ARRAY else Failure.NO_PARAMETER)
    try:
        return Trace(read(*call.operands))
    except _Abort as abort:
        return abort.trace


def _known_type(ir_type: str) -> ConstantType:
    known = type_of(ir_type)
    if known is None:
        raise _Abort(Failure.TYPE, ir_type)
    return known


class _Tracer:
    def __init__(self, function: Function, call: Instruction) -> None:
        self.function = function
        self.arguments = function.signature.parameters
        self.positions = {argument.text: position for position, argument in enumerate(self.arguments)}
        self.before = list(takewhile(lambda instruction: instruction is not call, function.blocks[0].instructions))

    def scalar(self, *operands: Value) -> tuple[Constant, ...]:
        position = self._required(operands[0], Failure.NO_PARAMETER, Failure.ASSIGNED)
        kind = _known_type(self.arguments[position].type)
        if not kind.is_scalar:
            raise _Abort(Failure.TYPE, self.arguments[position].type)
        return (Constant(position, kind),)

    def array(self, *operands: Value) -> tuple[Constant, ...]:
        pointer, length, element = operands
        position = self._required(pointer, Failure.NO_PARAMETER, Failure.ASSIGNED)
        constant = Constant(position, ConstantType.ARRAY, elt_type=_known_type(element.type))
        if length.integer is not None:
            return (constant._replace(num_elts=length.integer),)
        holder = self._required(length, Failure.SIZE_NO_PARAMETER, Failure.SIZE_ASSIGNED)
        return (constant._replace(num_elts_pos=holder, num_elts_type=_known_type(self.arguments[holder].type)),)

    def object(self, *operands: Value) -> tuple[Constant, ...]:
        pointer, size = operands
        position = self._origin(pointer, Failure.ASSIGNED)
        if position is None:
            return tuple(map(self._register, sorted(self._registers_of(pointer))))
        if size.integer is None:
            raise _Abort(Failure.SIZE_NO_CONSTANT)
        by_value = not {"byval", "byref"}.isdisjoint(self.arguments[position].attributes)
        return (Constant(position, ConstantType.OBJECT, size=size.integer, pass_by_value=by_value),)

    def _register(self, position: int) -> Constant:
        ir_type = self.arguments[position].type
        constant = Constant(position, _known_type(ir_type))
        if elements := elements_of(ir_type):
            return constant._replace(num_elts=elements[0], elt_type=_known_type(elements[1]))
        return constant

    def _required(self, value: Value, if_absent: Failure, if_assigned: Failure) -> int:
        position = self._origin(value, if_assigned)
        if position is None:
            raise _Abort(if_absent)
        return position

    def _origin(self, value: Value, if_assigned: Failure) -> int | None:
        """Through casts, and through stack slots that are stored to exactly once."""
        for copy in self._copies_into(value.text):
            if copy.operands[1].text in self.positions:
                return self.positions[copy.operands[1].text]
        seen = set()
        while (name := self._without_casts(value)) not in self.positions:
            load = self.function.definitions.get(name)
            if load is None or load.opcode != "load" or name in seen or not load.operands:
                return None
            seen.add(name)
            address = load.operands[0].text
            stores = [user for user in self.function.users.get(address, ()) if _stored_to(user) == address]
            if len(stores) > 1:
                raise _Abort(if_assigned)
            if not stores:
                return None
            value = stores[0].operands[0]
        return self.positions[name]

    def _without_casts(self, value: Value) -> str:
        name = value.text
        for _ in self.function.definitions:
            cast = self.function.definitions.get(name)
            if cast is None or cast.opcode not in CASTS:
                break
            name = cast.operands[0].text
        return name

    def _copies_into(self, address: str) -> list[Instruction]:
        copies = (call for call in self.before if (call.callee_name or "").startswith("llvm.memcpy."))
        return [copy for copy in copies if len(copy.operands) > 1 and copy.operands[0].text == address]

    def _registers_of(self, pointer: Value) -> set[int]:
        """The arguments that a struct was put together from, in its own slot or in one that is copied there."""
        slot = self.function.definitions.get(pointer.text)
        if slot is None or slot.opcode != "alloca":
            raise _Abort(Failure.NO_PARAMETER)
        copy = next(iter(self._copies_into(pointer.text)), None)
        until = self.before if copy is None else self.before[: self.before.index(copy)]
        positions = self._stored_arguments(pointer.text, until)
        if copy is not None:
            if positions:
                raise _Abort(Failure.NO_PARAMETER)
            positions = self._stored_arguments(copy.operands[1].text, until)
        if not positions:
            raise _Abort(Failure.NO_PARAMETER)
        return positions

    def _stored_arguments(self, address: str, instructions: list[Instruction]) -> set[int]:
        positions = set()
        for store in instructions:
            if not self._points_into(_stored_to(store), address):
                continue
            name = store.operands[0].text
            extracted = self.function.definitions.get(self._without_casts(store.operands[0]))
            if extracted and extracted.opcode == "extractvalue":
                name = extracted.operands[0].text
            if name not in self.positions:
                raise _Abort(Failure.NO_PARAMETER)
            positions.add(self.positions[name])
        return positions

    def _points_into(self, pointer: str | None, address: str) -> bool:
        offset = self.function.definitions.get(pointer or "")
        if offset is None or offset.opcode != "getelementptr" or not 2 <= len(offset.operands) <= 3:
            return pointer == address
        base, *indexes = offset.operands
        return base.text == address and all(index.integer is not None for index in indexes)


def _stored_to(instruction: Instruction) -> str | None:
    return instruction.operands[1].text if instruction.opcode == "store" and len(instruction.operands) > 1 else None
