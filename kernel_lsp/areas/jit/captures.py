"""Follows the result of `jit_variable` to the closure that keeps it, as Proteus's pass does."""

import re
from enum import Enum, auto

from kernel_lsp.areas.jit.constants import ConstantType, type_of
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.project.proteus import LambdaApi

# Proteus tells the type in C++, where a `short` and an enumeration match no case.
_SUPPORTED_TYPE = re.compile(r"12jit_variableI(?:P|(?:[bcahijlmxyfdew]|D[iu])E)")


class Fate(Enum):
    REGISTERED = auto()
    """Captured by a lambda that is registered, or that the pass cannot follow."""
    UNREGISTERED = auto()
    UNREGISTERED_UNSEEN = auto()
    """The value is converted on its way into the closure, which hides the closure from the pass."""
    NOT_STORED = auto()
    IN_OTHER_AGGREGATE = auto()
    IN_VARIABLE = auto()

    def aborts(self, api: LambdaApi) -> bool:
        if api is LambdaApi.PENDING:
            return self is Fate.NOT_STORED
        if api is LambdaApi.WRAPPED:
            return self not in (Fate.REGISTERED, Fate.NOT_STORED)
        return self in (Fate.UNREGISTERED, Fate.NOT_STORED, Fate.IN_OTHER_AGGREGATE)


def captured_type(call: Instruction, api: LambdaApi) -> ConstantType | None:
    """The newest pass goes by the type in the IR."""
    return type_of(call.type) if api is LambdaApi.WRAPPED or _SUPPORTED_TYPE.search(call.callee_name or "") else None


def registered_names(module: Module) -> list[str]:
    """The closures' types, as they stand in demangled symbols."""
    names = []
    for readable in map(demangle, filter(_is_registrar, module.functions)):
        arguments, depth = readable.partition("::register_lambda<")[2], 0
        for end, sign in enumerate(arguments):
            depth += (sign == "<") - (sign == ">")
            if depth < 0:
                names.append(arguments[:end].rstrip(" &").removesuffix(" const"))
                break
    return names


def registered_closures(module: Module) -> frozenset[str]:
    """Each instantiation of `register_lambda` has a local of the closure's type."""
    registrars = (function for name, function in module.functions.items() if _is_registrar(name))
    return frozenset(
        instruction.type
        for function in registrars
        for instruction in function.instructions
        if instruction.opcode == "alloca"
    )


def _is_registrar(symbol: str) -> bool:
    return symbol.startswith("_ZN7proteus") and "register_lambda" in symbol


def fate_of(function: Function, call: Instruction, registered: frozenset[str]) -> Fate:
    store = call
    steps = 0
    while store.opcode != "store":
        users = function.users.get(store.result or "", [])
        steps += 1
        if len(users) != 1 or steps > len(function.instructions):
            return Fate.NOT_STORED
        store = users[0]
    address = function.definitions.get(store.operands[-1].text)
    field_of = address.type if address and address.opcode == "getelementptr" else None
    if field_of is not None and field_of[:1] not in ("%", "{"):
        return Fate.IN_OTHER_AGGREGATE
    for _ in function.instructions:
        if address is None or address.opcode != "getelementptr" or not address.operands:
            break
        address = function.definitions.get(address.operands[0].text)
    holder = address.type if address and address.opcode == "alloca" and address.type[:1] in ("%", "{") else None
    is_seen = holder is not None and steps == 1
    kept_in = holder or field_of or ""
    if not kept_in.startswith("%class.anon"):
        return Fate.IN_OTHER_AGGREGATE if is_seen and holder not in registered else Fate.IN_VARIABLE
    if kept_in in registered:
        return Fate.REGISTERED
    return Fate.UNREGISTERED if is_seen else Fate.UNREGISTERED_UNSEEN
