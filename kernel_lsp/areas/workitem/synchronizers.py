"""The operations that a whole group must reach together, in OpenCL, SPIR-V's IR, CUDA and HIP.

They are known by what reaches the IR: a built-in, an intrinsic or inline assembly. In PTX a block has sixteen barriers,
told apart by an *id*. One with a *count* waits only for so many threads, in whole warps. An *aligned* one must be the
same instruction for all that meet at it, and `arrive` counts toward a barrier without waiting.
"""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.areas.builtin.mangling import base_name
from kernel_lsp.frontends.llvm_ir.lexer import string_bytes
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.model.text import decode


class Scope(StrEnum):
    """Who must reach it together."""

    SUB_GROUP = "sub-group"
    GROUP = "work-group"
    CLUSTER = "cluster"
    GRID = "grid"

    @property
    def in_cuda(self) -> str:
        return {Scope.SUB_GROUP: "warp", Scope.GROUP: "block"}.get(self, self)


class Synchronizer(NamedTuple):
    name: str
    """As the source spells it."""
    scope: Scope = Scope.GROUP
    ends_region: bool = True
    """PoCL cuts the kernel at it."""
    barrier_id: int | str | None = 0
    """Calls with equal ids can be partners. None for one that is computed."""
    is_aligned: bool = True
    waits: bool = True
    mask: Value | None = None
    """The lanes of the warp that take part, if not all do."""
    expected: Value | None = None
    """Its count of threads, if it has one."""
    is_predicated: bool = False


_COLLECTIVE = r"(barrier|all|any|broadcast|(reduce|scan_inclusive|scan_exclusive)_\w+)"
_GROUP_BARRIER = re.compile(rf"barrier|pocl\.barrier|work_group_({_COLLECTIVE}|(reserve|commit)_(read|write)_pipe)")
_GROUP_COPY = re.compile(r"async_work_group_(strided_)?copy(_[23]D[23]D)?|wait_group_events")
_SUB_GROUP = re.compile(rf"sub_group_({_COLLECTIVE}|(reserve|commit)_(read|write)_pipe)")
_SPIRV_BARRIER = "__spirv_ControlBarrier"
_SCOPE_OF_SPIRV: dict[int | None, Scope] = {2: Scope.GROUP, 3: Scope.SUB_GROUP}

_NVVM = re.compile(r"llvm\.nvvm\.(bar(?:rier0?)?)((?:\.\w+)*)")
_AMD_BARRIER = re.compile(r"llvm\.amdgcn\.s\.barrier(\.wait)?|__ockl_(barrier|wgred_\w+)")
_WARP_SYNC = Synchronizer("__syncwarp", Scope.SUB_GROUP, False, "warp", is_aligned=False)
_CLUSTER_SYNC = Synchronizer("barrier.cluster", Scope.CLUSTER, False, "cluster", is_aligned=False)
GRID_SYNC = Synchronizer("sync", Scope.GRID, False, "grid")
_BY_NAME = {
    "llvm.nvvm.bar.warp.sync": _WARP_SYNC,
    "llvm.nvvm.barrier.cluster.wait": _CLUSTER_SYNC,
    "llvm.nvvm.barrier.cluster.wait.aligned": _CLUSTER_SYNC,
    "__nv_cluster_barrier_wait_impl": _CLUSTER_SYNC,
    "__ockl_grid_sync": GRID_SYNC,
    "__klsp_grid_sync": GRID_SYNC,
}
ASSEMBLY = re.compile(r'\basm\b[a-z ]*("[^"]*")')
_STATEMENT = re.compile(
    r"(?:^|[;{}:\n])\s*(@!?[%$\w]+\s+)?(?:(bar|barrier)((?:\.\w+)+)|(s_barrier(?:_wait)?))\b([^;\n]*)"
)


@lru_cache(maxsize=4096)
def synchronizer_named(symbol: str, is_opencl: bool) -> Synchronizer | None:
    """What a call to a declared function may be; `at_call` has the last word."""
    if symbol in _BY_NAME:
        return _BY_NAME[symbol]
    name = base_name(symbol)
    if name == _SPIRV_BARRIER:
        return Synchronizer(name)
    if _AMD_BARRIER.fullmatch(name):
        return Synchronizer(_syncthreads(name))
    if found := _NVVM.fullmatch(symbol):
        return _intrinsic(found[1], found[2].split("."))
    # Elsewhere, `barrier` is a name like any other.
    if not is_opencl:
        return None
    # clang lowers the pipe functions to names with two underscores.
    name = name.removeprefix("__") if name.endswith("_pipe") else name
    if _GROUP_BARRIER.fullmatch(name):
        return Synchronizer(name)
    if _GROUP_COPY.fullmatch(name):
        return Synchronizer(name, ends_region=False)
    return Synchronizer(name, Scope.SUB_GROUP, ends_region=False) if _SUB_GROUP.fullmatch(name) else None


def _syncthreads(symbol: str) -> str:
    vote = re.search(r"[._](and|or|popc|add)(\b|_)", symbol)
    return f"__syncthreads_{re.sub('popc|add', 'count', vote[1])}" if vote else "__syncthreads"


def _intrinsic(stem: str, words: list[str]) -> Synchronizer | None:
    """LLVM renames the intrinsics of its earlier releases as it reads them, so only today's need their details."""
    if "cluster" in words:
        return None
    is_aligned = "aligned" in words or stem != "barrier"
    name = _syncthreads(".".join(words)) if is_aligned else "__barrier_sync"
    found = Synchronizer(name, is_aligned=is_aligned, waits="arrive" not in words)
    return _counted(found._replace(name="bar.sync" if is_aligned else f"{name}_count")) if "count" in words else found


def _counted(barrier: Synchronizer) -> Synchronizer:
    """Any warps may make up the count, but each as a whole."""
    return barrier._replace(scope=Scope.SUB_GROUP, ends_region=False)


def at_call(synchronizer: Synchronizer, call: Instruction) -> Synchronizer | None:
    """With what the first argument says: SPIR-V's scope, a warp's mask or the barrier's id."""
    first = call.operands[0] if call.operands else None
    if synchronizer.name == _SPIRV_BARRIER:
        scope = _SCOPE_OF_SPIRV.get(first.integer if first else None)
        return Synchronizer(synchronizer.name, scope, scope is Scope.GROUP) if scope else None
    if synchronizer is _WARP_SYNC:
        return synchronizer._replace(mask=first)
    if first and (call.callee_name or "").startswith("llvm.nvvm.barrier.cta."):
        is_named = first.integer != 0 and synchronizer.name == "__syncthreads"
        expected = call.operands[1] if synchronizer.scope is Scope.SUB_GROUP else None
        name = "bar.sync" if is_named else synchronizer.name
        return synchronizer._replace(name=name, barrier_id=first.integer, expected=expected)
    return synchronizer


def in_assembly(quoted: str, call: Instruction | None = None) -> Synchronizer | None:
    """The first barrier in inline PTX or AMD assembly, as the IR quotes it; one that waits, if there is any."""
    if "bar" not in quoted:
        return None
    text = re.sub(r"//.*|/\*.*?\*/", "", decode(string_bytes(quoted)))
    found = (_statement(each, call) for each in _STATEMENT.finditer(text))
    return min(filter(None, found), key=lambda each: not each.waits, default=None)


def _statement(statement: re.Match[str], call: Instruction | None) -> Synchronizer | None:
    guard, stem, suffix, of_amd, rest = statement.groups()
    if of_amd:
        return Synchronizer(of_amd)
    words, operands = suffix.split("."), [each.strip() for each in rest.split(",")]
    if "cluster" in words:
        return _CLUSTER_SYNC._replace(is_predicated=bool(guard)) if "wait" in words else None
    # A reduction has its result before the id and the count, and its predicate after them.
    first, *count = (operands[1:-1] if "red" in words else operands) or [""]
    value = _operand(first, call)
    if "warp" in words:
        return _WARP_SYNC._replace(name="bar.warp.sync", mask=value, is_predicated=bool(guard))
    kind = next((word for word in words if word in ("sync", "arrive", "red")), None)
    found = Synchronizer(
        f"{stem}.{kind}",
        barrier_id=value.integer,
        is_aligned=stem == "bar" or "aligned" in words,
        waits=kind != "arrive",
        expected=_operand(count[0], call) if count else None,
        is_predicated=bool(guard),
    )
    return None if kind is None else _counted(found) if count else found


def _operand(text: str, call: Instruction | None) -> Value:
    """`$0` and up are the statement's outputs, and then the call's arguments."""
    if literal := re.fullmatch(r"(-?(?:0[xX][0-9a-fA-F]{1,16}|0|[1-9]\d{0,18}))U?", text):
        return Value("i32", str(int(literal[1], 0)), 0, 0)
    if call and (register := re.fullmatch(r"\$\{?(\d{1,4})(:\w+)?\}?", text)):
        position = int(register[1]) - (0 if call.type == "void" else call.type.count(",") + 1)
        if 0 <= position < len(call.operands):
            return call.operands[position]
    return Value("i32", "", 0, 0)


def assembly_of(call: Instruction, module_text: str) -> str:
    """As the IR quotes it; empty for any other instruction."""
    found = ASSEMBLY.search(module_text, call.start, call.end) if call.callee and call.callee.text == "asm" else None
    return found[1] if found else ""
