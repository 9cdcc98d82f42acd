"""Accesses whose cache option needs no decoration: calls of IGC's own intrinsics, and `!nontemporal`."""

import re
from typing import NamedTuple

from kernel_lsp.areas.decoration.options import Direction, Option, all_options
from kernel_lsp.areas.decoration.program import Site
from kernel_lsp.project.intel import IntelPlatform

_LOAD, _STORE = Direction.LOAD, Direction.STORE
# Which argument is the option. Atomics count as stores.
_INTRINSICS = {
    **dict.fromkeys(("Load", "LoadWithSideEffects", "LoadCmask", "LoadBlock", "LoadStatus", "Prefetch"), (4, _LOAD)),
    **dict.fromkeys(("Store", "StoreCmask", "StoreBlock"), (5, _STORE)),
    **dict.fromkeys(("AtomicInts", "AtomicFP32", "AtomicFP64", "AtomicBF16"), (5, _STORE)),
    **dict.fromkeys(("2DBlockRead", "2DBlockPrefetch"), (12, _LOAD)),
    **dict.fromkeys(("2DBlockReadAddrPayload", "2DBlockPrefetchAddrPayload"), (9, _LOAD)),
    "2DBlockWrite": (12, _STORE),
    "2DBlockWriteAddrPayload": (9, _STORE),
    "SimdBlockPrefetch": (3, _LOAD),
}
_DEFAULTS = {0: "LSC_L1DEF_L3DEF", 16: "LSC_{}CC_L1_L2_L3_DEF"}
_INVALIDATE_L1, _CACHE_BOTH = 7, 4


class Direct(NamedTuple):
    site: Site
    kind: str
    """The intrinsic, like `LSC2DBlockRead`."""
    direction: Direction
    written: int
    option: Option | None
    """What the hardware gets; None where IGC aborts."""
    is_dropped: bool = False


def direct_call(site: Site, platform: IntelPlatform) -> Direct | None:
    named = re.match(r"llvm\.genx\.GenISA\.LSC(\w+)", site.instruction.callee_name or "")
    if named is None or named[1] not in _INTRINSICS:
        return None
    index, direction = _INTRINSICS[named[1]]
    written = site.instruction.operands[index].integer if index < len(site.instruction.operands) else None
    if written is None:
        return None
    is_prefetch = named[1] in ("Prefetch", "LoadStatus")
    value = _CACHE_BOTH if is_prefetch and written == _INVALIDATE_L1 else written
    is_dropped = direction is _LOAD and 8 <= value <= 10 and not platform.is_xe2_or_later
    option = all_options(direction).get(value)
    if is_dropped or value in _DEFAULTS:
        value *= not is_dropped
        option = Option(value, _DEFAULTS[value].format("LD" if direction is _LOAD else "ST"), ())
    exists = value <= 10 or platform.has_three_levels
    return Direct(site, f"LSC{named[1]}", direction, written, option if exists else None, is_dropped)
