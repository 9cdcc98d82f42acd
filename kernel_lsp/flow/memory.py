"""The private memory that SROA had to leave: which write can feed which read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph
from kernel_lsp.flow.layout import Layout
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value

_PASS_ON = frozenset({"bitcast", "addrspacecast", "freeze"})
_NO_ACCESS = ("llvm.lifetime.", "llvm.dbg.", "llvm.invariant.", "llvm.var.annotation", "llvm.assume")


class Place(NamedTuple):
    """Bytes of an `alloca`."""

    root: Instruction
    low: int
    high: int
    """With `low`, the innermost array around the pointer, which arithmetic on it cannot leave."""
    offset: int | None = None


class Access(NamedTuple):
    instruction: Instruction
    root: Instruction
    start: int
    end: int


class Memory:
    """A pointer that was itself stored in memory is lost from sight: what goes through it is in neither list."""

    def __init__(self, graph: Graph, layout: Layout) -> None:
        self._graph = graph
        self._layout = layout
        self._places: dict[str, list[Place]] = {}
        self.reads: dict[Instruction, list[Access]] = defaultdict(list)
        self.writes: dict[Instruction, list[Access]] = defaultdict(list)
        """Both by `alloca`."""
        self._made: dict[Instruction, tuple[list[Access], list[Access]]] = {}
        for instruction in graph.instructions:
            if instruction.result and (places := self._points_to(instruction)):
                self._places[instruction.result] = places
            elif any(operand.text in self._places for operand in instruction.operands):
                self._note(instruction)

    def size_of(self, alloca: Instruction) -> int:
        count = alloca.operands[0].integer if alloca.operands else 1
        return self._layout.shape(alloca.type).size * (count or 1)

    def is_private(self, pointer: Value) -> bool:
        return pointer.text in self._places

    def writers_for(self, reader: Instruction) -> Iterator[Instruction]:
        for read in self._made.get(reader, ((), ()))[0]:
            for write in self.writes.get(read.root, ()):
                if _overlap(read, write) and self._graph.may_precede(write.instruction, reader):
                    yield write.instruction

    def readers_for(self, writer: Instruction) -> Iterator[Instruction]:
        for write in self._made.get(writer, ((), ()))[1]:
            for read in self.reads.get(write.root, ()):
                if _overlap(read, write) and self._graph.may_precede(writer, read.instruction):
                    yield read.instruction

    def _points_to(self, instruction: Instruction) -> list[Place]:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == "alloca":
            return [Place(instruction, 0, self.size_of(instruction), 0)]
        if opcode == "getelementptr":
            return [self._indexed(place, instruction) for place in self._places.get(operands[0].text, ())]
        if opcode in _PASS_ON:
            return self._places.get(operands[0].text, [])
        if opcode in ("phi", "select"):
            places = (place for operand in operands for place in self._places.get(operand.text, ()))
            return list(dict.fromkeys(place._replace(offset=None) for place in places))
        return []

    def _indexed(self, place: Place, indexing: Instruction) -> Place:
        root, low, high, offset = place
        element = indexing.type
        for depth, index in enumerate(indexing.operands[1:]):
            if offset is None:
                break
            shape, number = self._layout.shape(element), index.integer
            if depth and shape.fields and number is not None and 0 <= number < len(shape.fields):
                step, element = shape.fields[number]
                offset += step
                continue
            if depth:
                low, high, element = offset, offset + shape.size, shape.element
            offset = None if number is None else offset + number * self._layout.shape(element).size
        return Place(root, low, high, offset)

    def _note(self, instruction: Instruction) -> None:
        operands, callee = instruction.operands, instruction.callee_name or ""
        read: tuple[Value, ...] = ()
        written: tuple[Value, ...] = ()
        size = None
        if instruction.opcode == "load":
            read, size = operands[:1], self._layout.shape(instruction.type).size
        elif instruction.opcode == "store":
            written, size = operands[1:2], self._layout.shape(operands[0].type).size
        elif callee.startswith(("llvm.memcpy", "llvm.memmove", "llvm.memset")):
            read, written, size = operands[1:2], operands[:1], operands[2].integer
        elif instruction.callee and not callee.startswith(_NO_ACCESS):
            read, written = operands, tuple(each for each in operands if "byval" not in each.attributes)
        reads, writes = self._made[instruction] = (
            self._accesses(instruction, read, size),
            self._accesses(instruction, written, size),
        )
        for accesses, by_root in ((reads, self.reads), (writes, self.writes)):
            for access in accesses:
                by_root[access.root].append(access)

    def _accesses(self, instruction: Instruction, pointers: tuple[Value, ...], size: int | None) -> list[Access]:
        return [
            Access(instruction, root, *((low, high) if offset is None or size is None else (offset, offset + size)))
            for pointer in pointers
            for root, low, high, offset in self._places.get(pointer.text, ())
        ]


def _overlap(one: Access, other: Access) -> bool:
    return one.start < other.end and other.start < one.end
