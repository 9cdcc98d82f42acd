"""The calls of a host function, and the launches of a kernel with their dimensions."""

import re
from collections.abc import Iterator

from kernel_lsp.flow.variables import Variables, is_marker
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function

CONFIGURE = frozenset({"__cudaPushCallConfiguration", "__hipPushCallConfiguration", "cudaConfigureCall"})
_DIM3 = re.compile(r"_ZN4dim3C[12]Ejjj")
_MOST_COPIES = 8

Dimensions = tuple[int, ...]


def stem(argument: Value) -> str:
    """The parameter's name. A kernel and its stub agree on it, though not on the argument's position."""
    return argument.text[1:].removesuffix(".coerce")


def configuration_of(function: Function, launch: Instruction) -> Instruction | None:
    """The call that `<<<…>>>` became: the launch stands behind a test of its result."""
    earlier = (each for each in reversed(function.instructions) if each.start < launch.start)
    return next((each for each in earlier if each.callee_name in CONFIGURE), None)


def dimensions_of(variables: Variables, launch: Instruction) -> list[Dimensions | None]:
    """The grid's and the block's, each where all three are constants."""
    configuration = configuration_of(variables.function, launch)
    holders = dict.fromkeys(_holders(variables.function, configuration)) if configuration else {}
    return [*(_constructed(variables, holder) for holder in holders), None, None][:2]


def _holders(function: Function, configuration: Instruction) -> Iterator[str]:
    for operand in configuration.operands[:-2]:
        name = operand.text
        while (made := function.definitions.get(name)) and made.opcode in ("load", "getelementptr"):
            name = made.operands[0].text
        yield name


def _constructed(variables: Variables, holder: str) -> Dimensions | None:
    function = variables.function
    for _ in range(_MOST_COPIES):
        writers = [user for user in function.users.get(holder, ()) if not _only_reads(function, user, holder)]
        if len(writers) != 1 or holder not in function.definitions:
            return None
        callee, operands = writers[0].callee_name or "", writers[0].operands
        if _DIM3.fullmatch(callee):
            sizes = tuple(size for size in map(variables.constant, operands[1:]) if isinstance(size, int) and size > 0)
            return sizes if len(sizes) == 3 else None
        if not callee.startswith("llvm.memcpy"):
            return None
        holder = operands[1].text
    return None


def _only_reads(function: Function, user: Instruction, holder: str) -> bool:
    if user.opcode == "getelementptr":
        return all(each.opcode == "load" for each in function.users.get(user.result or "", ()))
    is_copied = (user.callee_name or "").startswith("llvm.memcpy") and user.operands[0].text != holder
    return user.opcode == "load" or is_copied or is_marker(user) or user.callee_name in CONFIGURE
