"""The calls of a host function that launch a kernel."""

from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function

CONFIGURE = frozenset({"__cudaPushCallConfiguration", "__hipPushCallConfiguration", "cudaConfigureCall"})

Dimensions = tuple[int, ...]


def stem(argument: Value) -> str:
    """The parameter's name. A kernel and its stub agree on it, though not on the argument's position."""
    return argument.text[1:].removesuffix(".coerce")


def configuration_of(function: Function, launch: Instruction) -> Instruction | None:
    """The call that `<<<…>>>` became: the launch stands behind a test of its result."""
    earlier = (each for each in reversed(function.instructions) if each.start < launch.start)
    return next((each for each in earlier if each.callee_name in CONFIGURE), None)
