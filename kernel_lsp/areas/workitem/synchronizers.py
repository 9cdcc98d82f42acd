"""The functions that a whole group must reach together, in OpenCL, SPIR-V's IR, CUDA and HIP."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.areas.builtin.mangling import base_name
from kernel_lsp.frontends.llvm_ir.model import Instruction


class Scope(StrEnum):
    GROUP = "work-group"
    SUB_GROUP = "sub-group"


class Synchronizer(NamedTuple):
    name: str
    """As the source spells it."""
    scope: Scope = Scope.GROUP
    is_barrier: bool = True
    """PoCL ends a region at it."""


_COLLECTIVE = r"(barrier|all|any|broadcast|(reduce|scan_inclusive|scan_exclusive)_\w+)"
_GROUP_BARRIER = re.compile(rf"barrier|pocl\.barrier|work_group_({_COLLECTIVE}|(reserve|commit)_(read|write)_pipe)")
_GROUP_COPY = re.compile(r"async_work_group_(strided_)?copy(_[23]D[23]D)?|wait_group_events")
_SUB_GROUP = re.compile(rf"sub_group_({_COLLECTIVE}|(reserve|commit)_(read|write)_pipe)")
# PTX's `barrier.sync` is not aligned: threads may meet at different calls of it.
_BLOCK_BARRIER = re.compile(
    r"llvm\.nvvm\.(barrier0(\.\w+)?|barrier\.cta\.(sync|red\.\w+)\.aligned\.all)"
    r"|llvm\.amdgcn\.s\.barrier|__ockl_wgred_\w+"
)
_SPIRV_BARRIER = "__spirv_ControlBarrier"
_SCOPE_OF_SPIRV: dict[int | None, Scope] = {2: Scope.GROUP, 3: Scope.SUB_GROUP}


@lru_cache(maxsize=4096)
def synchronizer_named(symbol: str) -> Synchronizer | None:
    name = base_name(symbol)
    # clang lowers the pipe functions to names with two underscores.
    name = name.removeprefix("__") if name.endswith("_pipe") else name
    if _GROUP_BARRIER.fullmatch(name) or name == _SPIRV_BARRIER:
        return Synchronizer(name)
    if _GROUP_COPY.fullmatch(name):
        return Synchronizer(name, is_barrier=False)
    if _SUB_GROUP.fullmatch(name):
        return Synchronizer(name, Scope.SUB_GROUP, is_barrier=False)
    if _BLOCK_BARRIER.fullmatch(name):
        vote = re.search(r"[._](and|or|popc|add)\b", name.replace("_i32", ""))
        return Synchronizer(f"__syncthreads_{re.sub('popc|add', 'count', vote[1])}" if vote else "__syncthreads")
    return None


def at_call(synchronizer: Synchronizer, call: Instruction) -> Synchronizer | None:
    """SPIR-V's barrier takes its scope as an argument."""
    if synchronizer.name != _SPIRV_BARRIER:
        return synchronizer
    scope = _SCOPE_OF_SPIRV.get(call.operands[0].integer if call.operands else None)
    return Synchronizer(synchronizer.name, scope, scope is Scope.GROUP) if scope else None
