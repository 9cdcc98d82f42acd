"""What can be given a value: a function's arguments, and the `jit_variable` captures of the lambdas that it runs."""

from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.actions.preview.build import Build
from kernel_lsp.actions.preview.subject import Subject, is_lambda
from kernel_lsp.areas.jit.analysis import matcher_for
from kernel_lsp.areas.jit.constants import Constant, ConstantType
from kernel_lsp.flow.launches import stem
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.frontends.llvm_ir.slicing import reachable


class Field(NamedTuple):
    """Where a closure keeps a capture."""

    operator: str
    number: int
    maker: Function
    call: Instruction
    """Of `jit_variable`, in `maker`."""


class Input(NamedTuple):
    name: str
    type: str
    is_annotated: bool
    position: int | None = None
    """Among the IR arguments, from 0."""
    constant: Constant | None = None
    field: Field | None = None


def inputs_of(build: Build, subject: Subject) -> dict[str, Input]:
    # A pointer may be annotated twice, and its contents say more than its address.
    constants = {each.arg: each for each in subject.target.constants} if subject.target else {}
    inputs = {}
    for position, argument in enumerate(subject.function.signature.parameters):
        name = stem(argument)
        name = str(position + 1) if name.isdigit() or not name else name
        inputs[name] = Input(name, argument.type, position in constants, position, constants.get(position))
    for capture in _captures(build, subject):
        name, number = capture.name, 1
        while name in inputs:
            number += 1
            name = f"{capture.name}.{number}"
        inputs[name] = capture._replace(name=name)
    return inputs


def _captures(build: Build, subject: Subject) -> Iterator[Input]:
    host = build.modules.get(Side.HOST)
    markers = [name for name in host.functions if "12jit_variable" in name] if host else []
    # On the host, Proteus replaces only the captures of the function that it compiles.
    run = reachable(subject.module, [subject.function.name]) if subject.is_kernel else [subject.function.name]
    operators = [name for name in run if is_lambda(name) and name in subject.module.functions]
    if host is None or not (markers and operators) or (facts := build.source_facts) is None:
        return
    matcher = matcher_for(build.unit, subject.module, facts.declarations)
    calls = {host.location(call.metadata): (maker, call) for maker, call in host.calls_to(markers)}
    for operator in operators:
        declaration = matcher.declaration_of(subject.module.functions[operator])
        for capture in declaration.captures if declaration else ():
            if (site := calls.get(capture.call)) and (number := _field_number(*site)) is not None:
                yield Input(capture.name, site[1].type, True, field=Field(operator, number, *site))


def _field_number(maker: Function, call: Instruction) -> int | None:
    user = call
    while user.opcode != "store":
        users = maker.users.get(user.result or "", [])
        if len(users) != 1 or users[0].opcode not in ("store", "zext"):
            return None
        user = users[0]
    address = maker.definitions.get(user.operands[1].text)
    return address.operands[-1].integer if address and address.opcode == "getelementptr" else None


def holds(given: Input, kind: ConstantType) -> bool:
    return given.constant is not None and given.constant.type is kind
