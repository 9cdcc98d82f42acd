"""What the built-ins return, as seen across one group: the oracle of the uniformity analysis.

A size that the kernel does not fix stays a symbol, so a verdict holds for every launch within the kernel's bounds.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from math import inf, prod
from typing import NamedTuple

from kernel_lsp.areas.workitem.queries import Query, query_in_assembly, query_named, source_name, symbol_of
from kernel_lsp.areas.workitem.synchronizers import Scope, assembly_of
from kernel_lsp.flow import affine
from kernel_lsp.flow.affine import NATURAL, UNIFORM, Affine
from kernel_lsp.flow.threads import Numbers, Row
from kernel_lsp.flow.transfer import State, varies
from kernel_lsp.frontends.llvm_ir.model import Instruction

# Where nothing gives their size, the narrowest in use: what whole sub-groups or clusters of any size do is uniform.
_NARROWEST_SUB_GROUP = 8
_NARROWEST_CLUSTER = 2
_AXES = "xyz"
_ALONG_AN_AXIS = (Query.LOCAL_ID, Query.GLOBAL_ID, Query.GROUP_ID, Query.LOCAL_SIZE, Query.GLOBAL_SIZE)


class Geometry(NamedTuple):
    """What a kernel says of its groups."""

    required: tuple[int, ...] | None = None
    most: tuple[float, ...] = (inf, inf, inf)
    """Along each axis."""
    sub_group: int | None = None


@dataclass
class Launch:
    text: str
    """Of the module, for its inline assembly."""
    definitions: Mapping[str, Instruction]
    scope: Scope
    geometry: Geometry
    opaque: Collection[str]
    """The functions whose results cannot be told, since their bodies are missing or were not inlined."""
    defined: Collection[str]
    shared_accesses: Collection[Instruction] = ()
    """Needed only for a scope wider than a block."""
    _asked: dict[Instruction, tuple[str, Query | None]] = field(default_factory=dict)

    def _ask(self, instruction: Instruction) -> tuple[str, Query | None]:
        if instruction not in self._asked:
            assembly = assembly_of(instruction, self.text)
            symbol = symbol_of(instruction, self.definitions, assembly)
            query = query_named(symbol) if symbol and symbol not in self.defined else None
            self._asked[instruction] = symbol, query or (query_in_assembly(assembly) if assembly else None)
        return self._asked[instruction]

    def query(self, instruction: Instruction) -> Query | None:
        return self._ask(instruction)[1]

    def name_of(self, source: Instruction) -> str:
        return source_name(source, *self._ask(source))

    def is_data(self, instruction: Instruction) -> bool:
        """Whether the result depends on the launch or on data, and not only on ids and operands."""
        query = self.query(instruction)
        if query is Query.LOCAL_SIZE:
            return self.geometry.required is None
        if query is Query.SUB_GROUP_SIZE:
            return self.geometry.sub_group is None
        if query is None:
            return instruction.callee is not None and any(
                "ptr" in each.type or "(" in each.type for each in instruction.operands
            )
        return query in (Query.GLOBAL_SIZE, Query.CLUSTER_SIZE, Query.LAUNCH, Query.UNEQUAL)

    def __call__(self, instruction: Instruction, arguments: list[State]) -> Affine | None:
        name = instruction.result or ""
        if instruction.callee_name in self.opaque:
            return affine.varying(name) if name else None
        symbol, query = self._ask(instruction)
        if query is None:
            return affine.varying(name) if name and instruction in self.shared_accesses else None
        if query in _ALONG_AN_AXIS:
            return self._along(query, _axis(symbol, instruction, arguments), name)
        match query:
            case Query.LINEAR_ID:
                return self._linear_id(is_global="lobal" in symbol)
            case Query.LANE:
                return self._lane()
            case Query.SUB_GROUP_ID:
                required, width = self.geometry.required, self.geometry.sub_group
                is_alone = required and width and prod(required) <= width
                return NATURAL if self.scope is Scope.SUB_GROUP or is_alone else affine.varying(name, 0)
            case Query.SUB_GROUP_SIZE:
                is_given = self.geometry.sub_group or self.scope is Scope.SUB_GROUP
                return affine.exactly(self._width) if is_given else NATURAL
            case Query.RANK_IN_CLUSTER if self._spans_groups:
                return affine.varying(name, 0)
            case Query.CLUSTER_ID if self.scope is Scope.GRID:
                return affine.varying(name, 0)
            case Query.CLUSTER_SIZE if self.scope is Scope.CLUSTER:
                return affine.exactly(_NARROWEST_CLUSTER)
            case Query.LAUNCH:
                return NATURAL
            case Query.GROUP_VOTE if not self._spans_groups:
                return UNIFORM
            case Query.SUB_GROUP_VOTE if self.scope is Scope.SUB_GROUP:
                return UNIFORM
            case Query.SHUFFLE if self.scope is Scope.SUB_GROUP and not any(map(varies, arguments[-2:])):
                return UNIFORM
            case Query.LANE_MASK | Query.UNEQUAL:
                return affine.varying(name)
        return None

    def numbers(self, instruction: Instruction) -> Numbers:
        """What a built-in returns to each thread of a CUDA or HIP block, for `flow.threads`."""
        symbol, query = self._ask(instruction)
        threads = range(self.thread_count)
        if query is Query.LOCAL_ID:
            axis = _axis(symbol, instruction, [affine.exactly(each.integer or 0) for each in instruction.operands])
            return list(threads) if axis == 0 else Row.ID
        if query is Query.LANE:
            return [each % self._width for each in threads]
        return [(1 << each % self._width) - 1 for each in threads] if symbol.endswith("lanemask.lt") else None

    @property
    def thread_count(self) -> int:
        """The most that a CUDA or HIP block has along x."""
        return int(min(self.geometry.most[0], *(self.geometry.required or (inf,))[:1]))

    @property
    def _spans_groups(self) -> bool:
        return self.scope in (Scope.CLUSTER, Scope.GRID)

    @property
    def _width(self) -> int:
        return self.geometry.sub_group or _NARROWEST_SUB_GROUP

    def _lane(self) -> Affine:
        return affine.varying("lane", 0, self._width - 1)

    def _in_sub_groups(self) -> Affine:
        return affine.add(affine.scale(NATURAL, self._width), self._lane())

    def _size(self, axis: int) -> Affine:
        if self.geometry.required:
            return affine.exactly(self.geometry.required[axis])
        # Sub-groups are filled along the first axis, which is taken to hold whole ones.
        if self.scope is Scope.SUB_GROUP and axis == 0:
            return Affine(0, self._width, sizes=frozenset(_AXES[axis]), least=self._width)
        return Affine(sizes=frozenset(_AXES[axis]), least=1, capacity=max(self.geometry.most))

    def _local_id(self, axis: int) -> Affine:
        required = self.geometry.required
        if self.scope is Scope.SUB_GROUP:
            if (prod(required[:axis]) >= self._width) if required else axis:
                return NATURAL
            if axis == 0 and (not required or required[0] > self._width):
                return self._in_sub_groups()
        most, sizes = (required or self.geometry.most)[axis], frozenset("" if required else _AXES[axis])
        return affine.varying(f"local id {axis}", 0, most - 1, sizes)

    def _group_id(self, axis: int) -> Affine:
        if self.scope is Scope.CLUSTER and axis == 0:
            return affine.add(
                affine.scale(NATURAL, _NARROWEST_CLUSTER), affine.varying("rank", 0, _NARROWEST_CLUSTER - 1)
            )
        return affine.varying(f"group id {axis}", 0) if self.scope is Scope.GRID else NATURAL

    def _along(self, query: Query, axis: int | None, name: str) -> Affine | None:
        if axis is None or not 0 <= axis < len(_AXES):
            is_id = query in (Query.LOCAL_ID, Query.GLOBAL_ID) or (query is Query.GROUP_ID and self.scope is Scope.GRID)
            return affine.varying(name) if is_id and axis is None else None
        if query is Query.GROUP_ID:
            return self._group_id(axis)
        if query is Query.LOCAL_ID:
            return self._local_id(axis)
        if query is Query.LOCAL_SIZE:
            return self._size(axis)
        whole_groups = affine.multiply(NATURAL, self._size(axis))
        return whole_groups and (
            whole_groups if query is Query.GLOBAL_SIZE else affine.add(whole_groups, self._local_id(axis))
        )

    def _linear_id(self, *, is_global: bool) -> Affine:
        if self.scope is Scope.SUB_GROUP:
            return self._in_sub_groups()
        if required := self.geometry.required:
            count, local = affine.scale(NATURAL, prod(required)), affine.varying("linear id", 0, prod(required) - 1)
        else:
            count, local = (
                NATURAL._replace(sizes=frozenset(_AXES)),
                affine.varying("linear id", 0, inf, frozenset(_AXES)),
            )
        return affine.add(count, local) if is_global else local


def _axis(symbol: str, instruction: Instruction, arguments: list[State]) -> int | None:
    if symbol[-2:] in (".x", ".y", ".z"):
        return _AXES.index(symbol[-1])
    return arguments[0].constant if instruction.callee and arguments and isinstance(arguments[0], Affine) else None
