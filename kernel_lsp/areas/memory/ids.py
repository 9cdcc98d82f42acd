"""The values of the built-ins that ask for ids and sizes, in one scenario."""

from math import prod

from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.interpreter.arithmetic import signed
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.values import ARGUMENT, GRID, Space, Val

_TRIAL_GROUPS = 4
ASKS_FOR_A_LANE = frozenset(
    {Query.LOCAL_ID, Query.GLOBAL_ID, Query.LINEAR_ID, Query.LANE, Query.LANE_MASK, Query.SUB_GROUP_ID}
)
AMD_RECORDS = ("llvm.amdgcn.implicitarg.ptr", "llvm.amdgcn.dispatch.ptr")


def answer(machine: Machine, query: Query, symbol: str, axis: int, *, is_warp_known: bool) -> Val:
    group, scenario = machine.group, machine.group.scenario
    numbers, size, warp = group.numbers, scenario.size[axis], scenario.warp
    count = scenario.groups[axis] if scenario.groups else _TRIAL_GROUPS if scenario.group else 1
    place = min(scenario.group, count - 1)
    # Every launch has a group 0.
    of_place, of_count = GRID | ARGUMENT * bool(place), GRID | ARGUMENT * (not scenario.groups)
    of_warp = ARGUMENT * (not is_warp_known)
    local = numbers // prod(scenario.size[:axis]) % size if size > 1 else 0
    match query:
        case Query.LOCAL_ID:
            return Val(local)
        case Query.GLOBAL_ID:
            return Val(local + place * size, False, of_place)
        case Query.GROUP_ID:
            return Val(place, False, of_place)
        case Query.LOCAL_SIZE:
            return Val(size)
        case Query.GLOBAL_SIZE:
            return Val(0) if "ffset" in symbol else Val(count * size, False, of_count)
        case Query.LINEAR_ID if "lobal" not in symbol:
            return Val(numbers)
        case Query.LINEAR_ID if scenario.threads == size:
            return Val(numbers + place * size, False, of_place)
        case Query.LANE:
            return Val(numbers % warp, False, of_warp)
        case Query.SUB_GROUP_ID:
            return Val(numbers // warp, False, of_warp)
        case Query.SUB_GROUP_SIZE:
            return Val(min(warp, scenario.threads), False, of_warp)
        case Query.LAUNCH if "sub_groups" in symbol:
            return Val(-(-scenario.threads // warp), False, of_warp)
        case Query.LAUNCH if "work_dim" not in symbol:
            return Val(count, False, of_count)
        case Query.LANE_MASK if symbol.endswith(("lanemask.lt", "lanemask.le")):
            return Val(signed((1 << numbers % warp + symbol.endswith("le")) - 1, 32))
    return group.fresh()


def amd_record(machine: Machine, symbol: str) -> Val:
    """AMD's kernels load their sizes from one of two records."""
    region = machine.program.region(symbol, Space.CONSTANT)
    sizes, totals = (12, 0) if "implicit" in symbol else (4, 12)
    total = Query.LAUNCH if "implicit" in symbol else Query.GLOBAL_SIZE
    fields = machine.memory.private[region].scalars
    for axis in () if fields else range(3):
        fields[sizes + 2 * axis] = 2, Val(machine.group.scenario.size[axis])
        fields[totals + 4 * axis] = 4, answer(machine, total, "", axis, is_warp_known=True)
    return Val(region.base, region=region)
