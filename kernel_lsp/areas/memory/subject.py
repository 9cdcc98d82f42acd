"""One kernel, ready to run, and what its code tells of the launches that it is meant for."""

from functools import cached_property

from kernel_lsp.areas.memory import ids
from kernel_lsp.areas.memory.builtins import Builtins, name_of
from kernel_lsp.areas.workitem.body import Body
from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.graph import reached
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Value
from kernel_lsp.interpreter.events import Record
from kernel_lsp.interpreter.execution import Executable
from kernel_lsp.interpreter.scenario import Scenario
from kernel_lsp.interpreter.values import Region, Space

_USUAL_WARP = 32


class Subject:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.unit = body.program.unit
        self.builtins = Builtins(body)
        self.program = self.builtins.program
        self.warp = min(body.geometry.sub_group or _USUAL_WARP, 64)
        self._executable = Executable(self.program, self.builtins.decode)
        self._records: dict[str, Record] = {}

    def run(self, scenario: Scenario) -> Record:
        if (key := repr(scenario)) not in self._records:
            self.unit.stop_if_cancelled()
            self._records[key] = self._executable.run(scenario, self.unit.stop_if_cancelled)
        return self._records[key]

    @cached_property
    def shared(self) -> list[Region]:
        return [each for each in self.program.regions.values() if each.space is Space.SHARED]

    @cached_property
    def axes(self) -> set[int]:
        """The axes along which it tells its threads apart. A library's linear rank counts as x alone."""
        return self._axes_of(ids.ASKS_FOR_A_LANE)

    @cached_property
    def group_axes(self) -> set[int]:
        """A kernel that reads a local id takes the global ids of other axes for the group's place."""
        return self._axes_of(ids.ASKS_FOR_A_LANE - {Query.GLOBAL_ID}) or self.axes

    @cached_property
    def works_alone(self) -> bool:
        """As a kernel for CPUs: it divides the work by group, and uses local memory with no local id and no barrier."""
        asked = {query for query, _ in self.builtins.queries.values()}
        has_peers = self.program.barrier_blocks or asked & (ids.ASKS_FOR_A_LANE - {Query.GLOBAL_ID})
        return bool(self.shared) and Query.GROUP_ID in asked and not has_peers

    def _axes_of(self, queries: frozenset[Query]) -> set[int]:
        at_place: dict[object, set[int]] = {}
        for site, (query, symbol) in self.builtins.queries.items():
            if query in queries:
                is_direct = query in (Query.LOCAL_ID, Query.GLOBAL_ID) and not self.body.library_call(site)
                axis = self.builtins.axis_of(site, symbol) if is_direct else 0
                axes = at_place.setdefault(self.body.own_span(site), set())
                axes |= self._extracted_axes(site) if axis is None else {axis}
        # A rank that was inlined with no debug info reads all three at one place.
        places = ({0} if self.unit.language.is_gpu and len(each) == 3 else each for each in at_place.values())
        return {axis for each in places for axis in each if 0 <= axis < 3}

    def _extracted_axes(self, site: Instruction) -> set[int]:
        users = self.body.graph.function.users.get(site.result or "", ())
        return {each.operands[1].integer or 0 for each in users if each.opcode == "extractelement"} or {0}

    def _asked(self, value: Value) -> tuple[Query, int | None] | None:
        """The built-in query, with its axis, that the value is a plain copy of."""
        while (made := self.body.graph.function.definitions.get(value.text)) and made.opcode in CASTS:
            value = made.operands[0]
        found = self.builtins.queries.get(made) if made else None
        return (found[0], self.builtins.axis_of(made, found[1])) if made and found else None

    @cached_property
    def strides(self) -> list[int]:
        """The constant steps of the loops that start at the thread's x."""
        users, found = self.body.graph.function.users, []
        for phi in (each for each in self.body.graph.instructions if each.opcode == "phi"):
            if any(self._asked(each) == (Query.LOCAL_ID, 0) for each in phi.operands):
                incoming = {each.text for each in phi.operands}
                steps = (each for each in users.get(phi.result or "", ()) if each.result in incoming)
                found += [each.operands[1].integer or 0 for each in steps if each.opcode == "add"]
        return found

    @cached_property
    def tiles(self) -> dict[int | None, int]:
        """For each axis, the first constant that the group's place is multiplied by."""
        found: dict[int | None, int] = {}
        for product in (each for each in self.body.graph.instructions if each.opcode == "mul"):
            for place, factor in (product.operands, product.operands[::-1]):
                if (factor.integer or 0) > 1 and (asked := self._asked(place)) and asked[0] is Query.GROUP_ID:
                    found.setdefault(asked[1], factor.integer or 0)
        return found

    @cached_property
    def uses_warps(self) -> bool:
        kinds = (Query.LANE, Query.SUB_GROUP_ID, Query.SUB_GROUP_SIZE, Query.SUB_GROUP_VOTE, Query.SHUFFLE)
        return (
            any(query in kinds for query, _ in self.builtins.queries.values())
            or any(each.scope is Scope.SUB_GROUP for each in self.builtins.synchronizations.values())
            or any(
                word in name_of(name)
                for name in self.body.flat.functions
                for word in ("shfl", "sub_group", "wave.bar", "exchange")
            )
        )

    @cached_property
    def integers(self) -> list[str]:
        """The names of the integer parameters, less the flags."""
        return [each.text for each in self.body.graph.function.signature.parameters if bits_of(each.type) > 8]

    @property
    def has_flags(self) -> bool:
        return any(0 < bits_of(each.type) <= 8 for each in self.body.graph.function.signature.parameters)

    def _parameter(self, value: Value) -> str | None:
        while (made := self.body.graph.function.definitions.get(value.text)) and made.opcode in CASTS:
            value = made.operands[0]
        return value.text if value.text in self.integers else None

    @cached_property
    def _tests(self) -> list[tuple[str, int, Instruction]]:
        """Each test of a parameter for equality with a constant."""
        tests = (each for each in self.body.graph.instructions if each.opcode in ("icmp", "switch"))
        return [
            (name, each.operands[1].integer, each)
            for each in tests
            if len(each.operands) > 1 and each.operands[1].integer is not None and {*each.words} <= {"eq", "ne"}
            if (name := self._parameter(each.operands[0]))
        ]

    @cached_property
    def modes(self) -> dict[str, int]:
        """For each parameter that selects a path, a number that it is tested for."""
        return {name: number for name, number, _ in reversed(self._tests)}

    @cached_property
    def assumed(self) -> dict[str, int]:
        """What an assumption or an assertion says that a parameter is."""
        users, traps = self.body.graph.function.users, self.program.traps
        return {
            name: number
            for name, number, test in self._tests
            for user in users.get(test.result or "", ())
            if "eq" in test.words and (user.callee_name == "llvm.assume" or not traps.isdisjoint(user.labels[1:]))
        }

    @cached_property
    def totals(self) -> set[str]:
        """The parameters that are divided by other parameters, and so must be much larger than those."""
        definitions, found = self.body.graph.function.definitions, set()
        for each in self.body.graph.instructions:
            if each.opcode in ("sdiv", "udiv") and (name := self._parameter(each.operands[0])):
                sources = reached(
                    [each.operands[1].text],
                    lambda text: (
                        [operand.text for operand in definitions[text].operands] if text in definitions else []
                    ),
                )
                if sources.intersection(self.integers) - {name}:
                    found.add(name)
        return found
