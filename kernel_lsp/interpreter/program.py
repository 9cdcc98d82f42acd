"""What all runs of a function share: its regions, its constants, and facts about its control flow."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, Loop, reached
from kernel_lsp.flow.layout import Layout
from kernel_lsp.flow.shared_memory import is_shared_variable
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Value, is_pointer
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.interpreter.arithmetic import signed
from kernel_lsp.interpreter.values import OPAQUE, Operand, Region, Space, Val, salt_of, scalars, stirred

DYNAMIC = "@"
"""The name of the one region where all dynamic shared arrays start."""
_SHARED = "addrspace(3)"
_MOST_SCALARS = 1024
_DERIVES = frozenset({"getelementptr", "bitcast", "addrspacecast", "inttoptr", "ptrtoint", "freeze"})


class Scalar(NamedTuple):
    offset: int
    size: int
    type: str


class Program:
    """`is_barrier` tells the calls at which lanes wait for each other."""

    def __init__(self, module: Module, graph: Graph, is_barrier: Callable[[Instruction], bool]) -> None:
        self.module = module
        self.graph = graph
        self.layout = Layout(module)
        self.barrier_blocks = {each.block for each in graph.instructions if each.callee and is_barrier(each)}
        self.regions: dict[str, Region] = {}
        self.constants: dict[str, Operand] = {}
        self.scalars_of = cache(self._scalars_of)
        self.written_in = cache(self._written_in)
        self.between = cache(self._between)

    def region(self, name: str, space: Space, type_name: str = "") -> Region:
        if name not in self.regions:
            size = self.layout.shape(type_name).size if type_name else None
            self.regions[name] = Region(name, space, len(self.regions) + 1 << 40, size, type_name)
        return self.regions[name]

    def pointee(self, parameter: Value) -> Region:
        """What a kernel's parameter points to."""
        if not {"byval", "byref"}.isdisjoint(parameter.attributes):
            head = self.module.text[self.graph.function.start : parameter.start]
            passed = re.findall(r'\bby(?:val|ref)\((%"[^"]*"|[^()]*)\)', head)
            return self.region(parameter.text, Space.CONSTANT, passed[-1].replace('"', "") if passed else "")
        return self.region(parameter.text, Space.SHARED if _SHARED in parameter.type else Space.GLOBAL)

    def variable(self, name: str) -> Region:
        variable = self.module.variable(name[1:])
        if variable and is_shared_variable(self.module, variable):
            if variable.initializer is None or not self.layout.shape(variable.type).size:
                return self.region(DYNAMIC, Space.SHARED)
            return self.region(name, Space.SHARED, variable.type)
        is_table = variable and variable.is_constant and "externally_initialized" not in variable.words
        if variable and is_table and variable.initializer and self.scalars_of(variable.type):
            return self.region(name, Space.CONSTANT, variable.type)
        return self.region(name, Space.GLOBAL)

    def key(self, operand: Value) -> str:
        """The operand's key in a run's registers."""
        if operand.text.startswith("%"):
            return operand.text
        key = f"#{operand.start}" if operand.elements else f"{operand.type} {operand.text}"
        if key not in self.constants:
            self.constants[key] = self.constant(operand)
        return key

    def constant(self, value: Value) -> Operand:
        text, type_name = value.text, value.type
        if text.startswith("@"):
            region = self.variable(text)
            return Val(region.base, region=region)
        if text in CASTS and value.elements:
            return self.constant(value.elements[0])
        if text == "getelementptr" and value.elements and all(each.integer is not None for each in value.elements[1:]):
            start = self.constant(value.elements[0])
            indexed = re.search(r'\((%"[^"]*"|[^,]*),', self.module.text[value.start : value.end])
            if indexed and type(start) is Val:
                offset, _ = self.offsets(indexed[1].replace('"', ""), value.elements[1:])
                return Val(signed(start.bits + offset, 64), start.unknown, region=start.region)
        if self.is_compound(type_name):
            count = len(self.scalars_of(type_name))
            if text in ("zeroinitializer", "splat"):
                return (self.constant(value.elements[0]) if value.elements else Val(0),) * count
            if len(listed := scalars([self.constant(each) for each in value.elements])) == count:
                return tuple(listed)
        elif (number := value.integer) is not None and 0 < bits_of(type_name) <= 64:
            return Val(signed(number, bits_of(type_name)))
        elif text in ("null", "zeroinitializer", "0.000000e+00"):
            return Val(0)
        is_number = text[:1].isdigit() or text[:1] == "-"
        return Val(stirred(salt_of(text), value.start * (not is_number)), True, 0 if is_number else OPAQUE)

    def is_compound(self, type_name: str) -> bool:
        return type_name[:1] in ("<", "[", "{", "%") and not is_pointer(type_name)

    def _scalars_of(self, type_name: str) -> tuple[Scalar, ...]:
        """Empty for a type that has too many."""
        shape = self.layout.shape(type_name)
        if not self.is_compound(type_name):
            return (Scalar(0, shape.size, type_name),)
        members = shape.fields
        if shape.element:
            count, step = int(type_name[1:].partition(" ")[0]), self.layout.shape(shape.element).size
            members = tuple((index * step, shape.element) for index in range(min(count, _MOST_SCALARS + 1)))
        found: list[Scalar] = []
        for offset, member in members if shape.size <= 8 * _MOST_SCALARS else ():
            found += (each._replace(offset=offset + each.offset) for each in self.scalars_of(member))
        return tuple(found) if len(found) <= _MOST_SCALARS else ()

    def offsets(self, type_name: str, indices: tuple[Value, ...]) -> tuple[int, list[tuple[Value, int, int]]]:
        """Of a `getelementptr`: the constant part, and each other index with its stride and its array's length."""
        fixed, terms = 0, []
        for position, index in enumerate(indices):
            shape, length = self.layout.shape(type_name), 0
            if position and shape.fields:
                offset, type_name = shape.fields[min(max(index.integer or 0, 0), len(shape.fields) - 1)]
                fixed += offset
                continue
            if position:
                type_name = shape.element or "i8"
                length = shape.size // (self.layout.shape(type_name).size or 1)
            stride = self.layout.shape(type_name).size
            if index.integer is None:
                terms.append((index, stride, length))
            else:
                fixed += index.integer * stride
        return signed(fixed, 64), terms

    def roots(self, pointer: Value) -> set[str | None]:
        """The names of the regions that it may point into; None for any."""
        definitions = self.graph.function.definitions

        def sources(value: Value) -> tuple[Value, ...]:
            made = definitions.get(value.text)
            if made is None or made.opcode in _DERIVES:
                return made.operands[:1] if made else ()
            return made.operands if made.opcode == "phi" else made.operands[1:] if made.opcode == "select" else ()

        found: set[str | None] = set()
        for value in reached([pointer], sources):
            made = definitions.get(value.text)
            if value.global_name:
                found.add(self.variable(f"@{value.global_name}").name)
            elif not sources(value):
                found.add(value.text if made is None or made.opcode == "alloca" else None)
        return found

    def feeds(self, load: Instruction, store: Instruction) -> bool:
        """Whether the stored value is made of the loaded one, with no `phi` or other load between."""
        definitions = self.graph.function.definitions

        def sources(name: str) -> list[str]:
            made = definitions.get(name)
            return [each.text for each in made.operands] if made and made.opcode not in ("phi", "load") else []

        return store.opcode == "store" and load.result in reached([store.operands[0].text], sources)

    def only_guards(self, load: Instruction, store: Instruction) -> bool:
        """As in `if (count < 0) count = 0;`, which has the same result in any order of the threads."""
        graph, users = self.graph, self.graph.function.users
        if store.opcode != "store" or store.operands[0].integer is None or load.opcode != "load":
            return False
        uses = reached([load], lambda each: users.get(each.result or "", ())) - {load}
        effects = [each for each in graph.blocks[store.block].instructions if each.opcode in ("store", "call")]
        is_a_test = all(each.opcode in ("icmp", "br", *CASTS) and each.block == load.block for each in uses)
        is_an_arm = {store.block, *graph.successors[store.block]} == set(graph.successors[load.block])
        is_joined = all(
            each.opcode != "phi" for at in graph.successors[store.block] for each in graph.blocks[at].instructions
        )
        return is_a_test and is_an_arm and is_joined and effects == [store]

    def _written_in(self, labels: frozenset[str]) -> set[str | None]:
        return {root for label in labels for pointer in self._written_through(label) for root in self.roots(pointer)}

    def _written_through(self, label: str) -> Iterator[Value]:
        for each in self.graph.blocks[label].instructions:
            if each.opcode == "store":
                yield each.operands[1]
            elif each.opcode in ("call", "atomicrmw", "cmpxchg"):
                yield from (operand for operand in each.operands if is_pointer(operand.type))

    @cached_property
    def traps(self) -> set[str]:
        """The blocks from which the kernel cannot end well."""
        graph = self.graph
        ends = [label for label in graph.blocks if not graph.successors[label]]
        failing = graph.leading_to(label for label in ends if graph.terminator(label).opcode != "ret")
        return failing - graph.leading_to(label for label in ends if graph.terminator(label).opcode == "ret")

    @cached_property
    def joins(self) -> dict[str, str | None]:
        """Each block's immediate post-dominator. Paths that trap do not count."""
        graph, order = self.graph, list(self.graph.position)
        later = dict.fromkeys(order, -1)
        is_changed = True
        while is_changed:
            is_changed = False
            for label in reversed(order):
                following = [later[each] for each in graph.successors[label] if each not in self.traps]
                common = following[0] if following else 0
                for each in following:
                    common &= each
                common |= 1 << graph.position[label]
                is_changed |= common != later[label]
                later[label] = common
        with_set = {found: label for label, found in later.items() if found >= 0}
        return {label: with_set.get(found & ~(1 << graph.position[label])) for label, found in later.items()}

    def _between(self, branch: str, arm: str) -> frozenset[str]:
        """The blocks of one arm of a branch."""
        join, successors = self.joins[branch], self.graph.successors
        return frozenset(reached([arm], lambda label: () if label == join else successors[label]) - {join})

    @cached_property
    def headed(self) -> dict[str, Loop]:
        return {loop.header: loop for loop in self.graph.loops}

    def may_spin(self, loop: Loop) -> bool:
        """A loop that only waits has no barrier, and no loop in it."""
        return self.barrier_blocks.isdisjoint(loop.blocks) and all(each.parent is not loop for each in self.graph.loops)

    @cached_property
    def turn_ends(self) -> dict[str, float]:
        """For each loop's header, a position after all of the loop. Lanes wait there for the next turn."""
        position = self.graph.position
        return {
            header: max(map(position.__getitem__, loop.blocks)) + 1 / (2 + position[header])
            for header, loop in self.headed.items()
        }

    @cached_property
    def before_sharing(self) -> set[str]:
        """The blocks from which a lane can still reach a barrier, or write to shared memory."""
        shared = {None, *(name for name, region in self.regions.items() if region.space is Space.SHARED)}
        writing = (each for each in self.graph.blocks if not shared.isdisjoint(self.written_in(frozenset([each]))))
        return self.graph.leading_to([*self.barrier_blocks, *writing])

    @cached_property
    def idle_loops(self) -> set[str]:
        """The headers of those that touch no shared or private memory, and wait for nobody."""
        plain = {name for name, region in self.regions.items() if region.space is Space.GLOBAL} | {None}
        busy = set(self.barrier_blocks)
        for each in self.graph.instructions:
            pointer = each.operands[each.opcode == "store"] if each.opcode in ("load", "store") else None
            if pointer and each.block in self.graph.loop_of and each.block not in busy and self.roots(pointer) - plain:
                busy.add(each.block)
        return {header for header, loop in self.headed.items() if busy.isdisjoint(loop.blocks)}
