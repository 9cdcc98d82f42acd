"""The types of functions and of calls, in a form that can be compared across modules."""

import re
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Instruction, Signature

_TYPED_POINTER = re.compile(r".*?( addrspace\(\d+\))?\*")


class FunctionType(NamedTuple):
    """An empty type stands for one that is not known."""

    returns: str
    parameters: tuple[str, ...]
    is_variadic: bool = False

    def __str__(self) -> str:
        listed = [each or "_" for each in self.parameters] + ["..."] * self.is_variadic
        return f"{self.returns or '_'} ({', '.join(listed)})"

    def fits(self, call: "FunctionType") -> bool:
        given = call.parameters[: len(self.parameters)] if self.is_variadic else call.parameters
        pairs = zip((self.returns, *self.parameters), (call.returns, *given), strict=False)
        return len(given) == len(self.parameters) and all(_agree(*pair) for pair in pairs)


def _agree(one: str, other: str) -> bool:
    # Each module has its own names for structs.
    return one == other or any(not name or "%" in name for name in (one, other))


def _opaque(name: str) -> str:
    """LLVM reads the typed pointers of older releases as opaque ones."""
    typed = _TYPED_POINTER.fullmatch(name)
    return (f"ptr{typed[1] or ''}" if typed else name).removesuffix(" addrspace(0)")


def type_of_function(signature: Signature) -> FunctionType:
    parameters = tuple(_opaque(parameter.type) for parameter in signature.parameters)
    return FunctionType(_opaque(signature.returns), parameters, signature.is_variadic)


def type_of_call(call: Instruction) -> FunctionType:
    return FunctionType(_opaque(call.type), tuple(_opaque(operand.type) for operand in call.operands))
