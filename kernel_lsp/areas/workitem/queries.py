"""The built-ins that ask about the launch or about other threads, by their names in each language's IR."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache

from kernel_lsp.areas.builtin.mangling import base_name
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Instruction


class Query(Enum):
    LOCAL_ID = auto()
    GLOBAL_ID = auto()
    GROUP_ID = auto()
    LOCAL_SIZE = auto()
    GLOBAL_SIZE = auto()
    LINEAR_ID = auto()
    LANE = auto()
    LANE_MASK = auto()
    """Follows from the lane."""
    SUB_GROUP_ID = auto()
    SUB_GROUP_SIZE = auto()
    RANK_IN_CLUSTER = auto()
    CLUSTER_ID = auto()
    CLUSTER_SIZE = auto()
    LAUNCH = auto()
    """Uniform, and set by the launch."""
    GROUP_VOTE = auto()
    SUB_GROUP_VOTE = auto()
    SHUFFLE = auto()
    UNEQUAL = auto()
    """Data that differs even for equal arguments."""


_REGISTER = r"llvm\.nvvm\.read\.ptx\.sreg\."
_VOTE = r"(all|any|broadcast|reduce_\w+)"
_NAMES = {
    Query.LOCAL_ID: rf"(get|__ockl_get)_local_id|{_REGISTER}tid\..|llvm\.amdgcn\.workitem\.id\..|LocalInvocationId",
    Query.GLOBAL_ID: r"(get|__ockl_get)_global_id|GlobalInvocationId",
    Query.GROUP_ID: rf"(get|__ockl_get)_group_id|{_REGISTER}ctaid\..|llvm\.amdgcn\.workgroup\.id\..|WorkgroupId",
    Query.LOCAL_SIZE: rf"(get|get_enqueued|__ockl_get)_local_size|{_REGISTER}ntid\..|(Enqueued)?WorkgroupSize",
    Query.GLOBAL_SIZE: r"(get|__ockl_get)_global_(size|offset)|Global(Size|Offset)",
    Query.LINEAR_ID: r"get_(local|global)_linear_id|LocalInvocationIndex|GlobalLinearId",
    Query.LANE: rf"get_sub_group_local_id|{_REGISTER}laneid|__lane_id|__ockl_lane_u32|SubgroupLocalInvocationId",
    Query.LANE_MASK: rf"get_sub_group_.._mask|{_REGISTER}lanemask\S+|llvm\.amdgcn\.mbcnt\S+|sub_group_elect"
    r"|llvm\.nvvm\.elect\.sync",
    Query.SUB_GROUP_ID: rf"get_sub_group_id|{_REGISTER}warpid|SubgroupId",
    Query.SUB_GROUP_SIZE: r"get_(max_)?sub_group_size|Subgroup(Max)?Size",
    Query.RANK_IN_CLUSTER: rf"{_REGISTER}cluster.cta(rank|id\..)|__nv_clusterRelativeBlock(Rank|Idx)_impl",
    Query.CLUSTER_ID: rf"{_REGISTER}clusterid\..|__nv_clusterIdx_impl",
    Query.CLUSTER_SIZE: rf"{_REGISTER}cluster.ncta(rank|id\.x)|__nv_clusterSizeInBlocks_impl",
    Query.LAUNCH: rf"(get|__ockl_get)_(work_dim|num_groups)|get_(enqueued_)?num_sub_groups|{_REGISTER}nctaid\..",
    Query.GROUP_VOTE: rf"work_group_{_VOTE}|llvm\.nvvm\.barrier(0|\.cta\.red)\.\S+|__ockl_wgred_\w+"
    r"|async_work_group_\w+|__spirv_Group(All|Any|Broadcast)",
    Query.SUB_GROUP_VOTE: rf"(intel_)?sub_group_(non_uniform_)?({_VOTE}|ballot|broadcast_first|all_equal)"
    r"|__(all|any|uni|ballot|reduce_\w+)(_sync)?|llvm\.nvvm\.(vote|redux)\S+|llvm\.amdgcn\.(ballot|read\w*lane)\S*",
    Query.SHUFFLE: r"__shfl(_sync)?|llvm\.nvvm\.shfl\.(sync\.)?idx\S+",
    Query.UNEQUAL: r"atom(ic)?_(?!init|store|work_item_fence|flag_clear)\w+|\w*_group_\w*scan_\w+|__spirv_Atomic\w+"
    r"|llvm\.(nvvm|amdgcn)\.atomic\S+|__[a-z]+Atomic\w+|atomic(Inc|Dec)\w*|intel_sub_group_block_read\w*"
    r"|clock(64|_read_\w+)?|__read_pipe_\d|__reserve_(read|write)_pipe|malloc",
}
_IN_ASSEMBLY = {
    Query.LOCAL_ID: r"%tid\.",
    Query.LANE: r"%laneid",
    Query.LANE_MASK: r"%lanemask|elect\.sync",
    Query.SUB_GROUP_ID: r"%warpid",
    Query.GROUP_ID: r"%ctaid\.",
    Query.RANK_IN_CLUSTER: r"%cluster_cta(rank|id)",
    Query.CLUSTER_ID: r"%clusterid",
    Query.GROUP_VOTE: r"bar(rier)?(\.cta)?\.red",
    Query.UNEQUAL: r"(?<![a-z_.])atom\.",
}
_MOVE = re.compile(r'"\s*mov\.[usb]32\s+\$0\s*,\s*%(\w+(?:\.[xyz])?)\s*;?\s*(?:\\0[9A])*"')
# AMD's kernels load the size of their block from one of these, at offsets for x, y and z.
_SIZE_FIELDS = {"llvm.amdgcn.implicitarg.ptr": (12, 14, 16), "llvm.amdgcn.dispatch.ptr": (4, 6, 8)}
_CUDA_VARIABLES = {Query.LOCAL_ID: "threadIdx", Query.GROUP_ID: "blockIdx"}


@lru_cache(maxsize=4096)
def query_named(symbol: str) -> Query | None:
    name = qualified_name(symbol).partition("::")[2] if symbol.startswith("_ZN") else base_name(symbol)
    name = name.removeprefix("__spirv_BuiltIn")
    return next((query for query, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def query_in_assembly(quoted: str) -> Query | None:
    """An id that is only part of a longer computation has no known axis or bounds."""
    query = next((query for query, pattern in _IN_ASSEMBLY.items() if re.search(pattern, quoted)), None)
    return Query.LANE_MASK if query in (Query.LOCAL_ID, Query.LANE) else query


def symbol_of(instruction: Instruction, definitions: Mapping[str, Instruction], assembly: str = "") -> str:
    """The callee's name. Inline assembly and AMD's size loads give the name of the equivalent NVVM intrinsic."""
    if assembly:
        moved = _MOVE.fullmatch(assembly)
        return f"llvm.nvvm.read.ptx.sreg.{moved[1].replace('_', '.')}" if moved else ""
    if instruction.opcode == "zext":
        return _size_field(instruction, definitions)
    if instruction.opcode != "load":
        return instruction.callee_name or ""
    name = instruction.operands[0].global_name or ""
    return name if name.startswith("__spirv_BuiltIn") else ""


def _size_field(extension: Instruction, definitions: Mapping[str, Instruction]) -> str:
    load = definitions.get(extension.operands[0].text)
    field = definitions.get(load.operands[0].text) if load and load.opcode == "load" and load.type == "i16" else None
    if field is None or field.opcode != "getelementptr" or field.type != "i8":
        return ""
    record, offset = definitions.get(field.operands[0].text), field.operands[-1].integer or 0
    offsets = _SIZE_FIELDS.get((record and record.callee_name) or "", ())
    return f"llvm.nvvm.read.ptx.sreg.ntid.{'xyz'[offsets.index(offset)]}" if offset in offsets else ""


def source_name(instruction: Instruction, symbol: str, query: Query | None) -> str:
    """How a message names the place where a difference between work-items arises."""
    if not symbol:
        is_shared = instruction.opcode == "load" and "atomic" not in instruction.words
        otherwise = "shared memory" if is_shared else "the result of an atomic operation"
        return "inline assembly" if instruction.callee else otherwise
    if query in _CUDA_VARIABLES and symbol.startswith("llvm."):
        return f"`{_CUDA_VARIABLES[query]}{symbol[-2:]}`"
    if query is Query.RANK_IN_CLUSTER:
        return "the block's rank in its cluster"
    if symbol.startswith("llvm.nvvm.read.ptx.sreg.lane"):
        return "the thread's lane"
    has_axis = query in (Query.LOCAL_ID, Query.GLOBAL_ID) and instruction.operands
    axis = instruction.operands[0].integer if has_axis else None
    name = qualified_name(symbol) if symbol.startswith("_ZN") else base_name(symbol)
    return f"`{name}`" if axis is None else f"`{name}({axis})`"
