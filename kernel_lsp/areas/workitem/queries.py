"""What the work-item functions and other built-ins return, as seen across one group."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from math import prod

from kernel_lsp.areas.builtin.mangling import base_name
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow import affine
from kernel_lsp.flow.affine import UNIFORM, Form
from kernel_lsp.flow.transfer import State
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Instruction

# A size that nothing fixes is played by a large prime, which divides nothing by chance: what is uniform for it, such
# as `global_id / local_size`, is so for every size. A CUDA block has at most 1024 threads.
_ANY_GROUP = (8191, 8179, 8171)
_ANY_BLOCK = (1021, 1019, 61)
# Likewise for sub-groups: the narrowest in use, so that `local_id / 16` and `local_id / 32` are both uniform.
_ANY_SUB_GROUP = 8


class Query(Enum):
    LOCAL_ID = auto()
    GLOBAL_ID = auto()
    LOCAL_SIZE = auto()
    GLOBAL_SIZE = auto()
    LINEAR_ID = auto()
    LANE = auto()
    SUB_GROUP_ID = auto()
    SUB_GROUP_SIZE = auto()
    LAUNCH = auto()
    """Uniform, and set by the launch."""
    GROUP_VOTE = auto()
    SUB_GROUP_VOTE = auto()
    UNEQUAL = auto()
    """Data that differs even for equal arguments."""


_REGISTER = r"llvm\.nvvm\.read\.ptx\.sreg\."
_VOTE = r"(all|any|broadcast|reduce_\w+)"
_NAMES = {
    Query.LOCAL_ID: rf"(get|__ockl_get)_local_id|{_REGISTER}tid\..|llvm\.amdgcn\.workitem\.id\..|LocalInvocationId",
    Query.GLOBAL_ID: r"(get|__ockl_get)_global_id|GlobalInvocationId",
    Query.LOCAL_SIZE: rf"(get|get_enqueued|__ockl_get)_local_size|{_REGISTER}ntid\..|(Enqueued)?WorkgroupSize",
    Query.GLOBAL_SIZE: r"(get|__ockl_get)_global_(size|offset)|Global(Size|Offset)",
    Query.LINEAR_ID: r"get_(local|global)_linear_id|LocalInvocationIndex|GlobalLinearId",
    Query.LANE: rf"get_sub_group_(local_id|.._mask)|{_REGISTER}lane\S+|llvm\.amdgcn\.mbcnt\S+|__lane_id|__ockl_lane_u32"
    r"|SubgroupLocalInvocationId|sub_group_elect",
    Query.SUB_GROUP_ID: rf"get_sub_group_id|{_REGISTER}warpid|SubgroupId",
    Query.SUB_GROUP_SIZE: r"get_(max_)?sub_group_size|Subgroup(Max)?Size",
    Query.LAUNCH: rf"(get|__ockl_get)_(work_dim|num_groups)|get_(enqueued_)?num_sub_groups|{_REGISTER}nctaid\..",
    Query.GROUP_VOTE: rf"work_group_{_VOTE}|llvm\.nvvm\.barrier(0|\.cta\.red)\.\S+|__ockl_wgred_\w+"
    r"|async_work_group_\w+|__spirv_Group(All|Any|Broadcast)",
    Query.SUB_GROUP_VOTE: rf"(intel_)?sub_group_(non_uniform_)?({_VOTE}|ballot|broadcast_first|all_equal)",
    Query.UNEQUAL: r"atom(ic)?_(?!init|store|work_item_fence|flag_clear)\w+|\w*_group_\w*scan_\w+|__spirv_Atomic\w+"
    r"|llvm\.(nvvm|amdgcn)\.atomic\S+|__[a-z]+Atomic\w+|intel_sub_group_block_read\w*|clock(64|_read_\w+)?"
    r"|__read_pipe_\d|__reserve_(read|write)_pipe|malloc|\w+_group::thread_rank",
}
_QUERIES = {query: re.compile(pattern) for query, pattern in _NAMES.items()}
_OF_A_THREAD = re.compile(r"%%?(tid\.|lane(id|mask)|warpid)")


@lru_cache(maxsize=4096)
def _query_named(symbol: str) -> Query | None:
    name = qualified_name(symbol).partition("::")[2] if symbol.startswith("_ZN") else base_name(symbol)
    name = name.removeprefix("__spirv_BuiltIn")
    return next((query for query, pattern in _QUERIES.items() if pattern.fullmatch(name)), None)


def symbol_of(instruction: Instruction) -> str:
    """What is called; or, for a load, the variable through which SPIR-V's IR gives an id."""
    if instruction.opcode != "load":
        return instruction.callee_name or ""
    name = instruction.operands[0].global_name or ""
    return name if name.startswith("__spirv_BuiltIn") else ""


@dataclass(frozen=True)
class Launch:
    """The oracle of the uniformity analysis, for one kernel and one scope."""

    text: str
    """Of the module, for its inline assembly."""
    scope: Scope
    is_opencl: bool
    required_size: tuple[int, ...] | None
    sub_group_size: int | None
    opaque: Collection[str]
    """The functions whose results cannot be told, since their bodies are missing or were not inlined."""
    defined: Collection[str]

    def query(self, instruction: Instruction) -> Query | None:
        if (callee := instruction.callee) and callee.text == "asm":
            return Query.LANE if _OF_A_THREAD.search(self.text, callee.start, callee.end) else None
        symbol = symbol_of(instruction)
        return None if not symbol or symbol in self.defined else _query_named(symbol)

    def is_data(self, instruction: Instruction) -> bool:
        """Whether its result is up to the launch or the data, and not only to ids and operands."""
        query = self.query(instruction)
        if query is Query.LOCAL_SIZE:
            return self.required_size is None
        if query is Query.SUB_GROUP_SIZE:
            return self.sub_group_size is None
        if query is None:
            return instruction.callee is not None and any(
                "ptr" in each.type or "(" in each.type for each in instruction.operands
            )
        return query in (Query.GLOBAL_SIZE, Query.LAUNCH, Query.UNEQUAL)

    def __call__(self, instruction: Instruction, arguments: list[State]) -> Form | None:
        name = instruction.result or ""
        if instruction.callee_name in self.opaque:
            return affine.varying(name) if name else None
        match query := self.query(instruction):
            case Query.LOCAL_ID | Query.GLOBAL_ID | Query.LOCAL_SIZE | Query.GLOBAL_SIZE:
                return self._along(query, _axis(instruction, arguments), name)
            case Query.LINEAR_ID:
                return self._linear_id(is_global="lobal" in symbol_of(instruction))
            case Query.LANE:
                return self._lane() if symbol_of(instruction).endswith(("_id", "_idv")) else affine.varying(name)
            case Query.SUB_GROUP_ID:
                is_alone = self.sub_group_size and prod(self._size) <= self.sub_group_size
                return UNIFORM if self.scope is Scope.SUB_GROUP or is_alone else affine.varying(name)
            case Query.SUB_GROUP_SIZE:
                return affine.exactly(self._width)
            case Query.GROUP_VOTE:
                return UNIFORM
            case Query.SUB_GROUP_VOTE if self.scope is Scope.SUB_GROUP:
                return UNIFORM
            case Query.UNEQUAL:
                return affine.varying(name)
        return None

    @property
    def _size(self) -> tuple[int, ...]:
        return self.required_size or (_ANY_GROUP if self.is_opencl else _ANY_BLOCK)

    @property
    def _width(self) -> int:
        return self.sub_group_size or _ANY_SUB_GROUP

    def _lane(self) -> Form:
        return affine.varying("lane", (0, self._width - 1))

    def _local_id(self, axis: int) -> Form:
        size = self._size[axis]
        if self.scope is Scope.SUB_GROUP:
            # Drivers fill sub-groups along the first axis. If that is too short, they span the next.
            if prod(self._size[:axis]) >= self._width:
                return UNIFORM
            if axis == 0 and size > self._width:
                return affine.add(Form(0, self._width), self._lane())
        return affine.varying(f"local id {axis}", (0, size - 1))

    def _along(self, query: Query, axis: int | None, name: str) -> Form | None:
        is_id = query in (Query.LOCAL_ID, Query.GLOBAL_ID)
        if axis is None or not 0 <= axis < 3:
            return affine.varying(name) if is_id and axis is None else None
        if query is Query.LOCAL_SIZE:
            return affine.exactly(self._size[axis])
        is_split = self.scope is Scope.SUB_GROUP and not self.required_size
        whole_groups = Form(0, self._width if is_split and axis == 0 else self._size[axis])
        if query is Query.GLOBAL_SIZE:
            return whole_groups
        return self._local_id(axis) if query is Query.LOCAL_ID else affine.add(whole_groups, self._local_id(axis))

    def _linear_id(self, *, is_global: bool) -> Form:
        if self.scope is Scope.SUB_GROUP:
            return affine.add(Form(0, self._width), self._lane())
        count = prod(self.required_size) if self.required_size else self._size[0]
        local = affine.varying("linear id", (0, count - 1))
        return affine.add(Form(0, count), local) if is_global else local


def _axis(instruction: Instruction, arguments: list[State]) -> int | None:
    symbol = symbol_of(instruction)
    if symbol[-2:] in (".x", ".y", ".z"):
        return "xyz".index(symbol[-1])
    return arguments[0].constant if instruction.callee and arguments and isinstance(arguments[0], Form) else None


def source_name(instruction: Instruction, query: Query | None) -> str:
    """How a message names the place where a difference between work-items arises."""
    symbol = symbol_of(instruction)
    if not symbol:
        return "inline assembly" if instruction.callee else "the result of an atomic operation"
    if query is Query.LOCAL_ID and symbol.startswith("llvm."):
        return f"`threadIdx{symbol[-2:]}`"
    axis = (
        instruction.operands[0].integer if query in (Query.LOCAL_ID, Query.GLOBAL_ID) and instruction.operands else None
    )
    name = qualified_name(symbol) if symbol.startswith("_ZN") else base_name(symbol)
    return f"`{name}`" if axis is None else f"`{name}({axis})`"
