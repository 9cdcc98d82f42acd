"""The entry point: a function that is decoded once, and run in any number of scenarios."""

from collections.abc import Callable
from functools import cache

import numpy as np

from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.model import Instruction, is_pointer
from kernel_lsp.interpreter.arithmetic import signed
from kernel_lsp.interpreter.events import Record
from kernel_lsp.interpreter.instructions import Run, decode
from kernel_lsp.interpreter.machine import Block, Machine, Step
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.scenario import Scenario
from kernel_lsp.interpreter.values import ARGUMENT, INPUT, Operand, Space, Val, salt_of, scalars, stirred

MOST_THREADS = 4096


class Executable:
    """The control flow must be reducible. `special` decodes each call, and whatever else has a meaning of its own."""

    def __init__(self, program: Program, special: Callable[[Instruction], Run | None]) -> None:
        self.program = program
        self._special = special
        self._block = cache(self._decoded)
        # A run invalidates regions by name, so all must exist before it first reaches them.
        for name in program.module.variable_names:
            program.variable(f"@{name}")
        for parameter in program.graph.function.signature.parameters:
            if is_pointer(parameter.type):
                program.pointee(parameter)

    def run(self, scenario: Scenario, poll: Callable[[], None]) -> Record:
        """`poll` is called now and then, and may raise."""
        program = self.program
        machine = Machine(program, scenario, self._block)
        for parameter in program.graph.function.signature.parameters:
            name = parameter.text
            if is_pointer(parameter.type):
                region = program.pointee(parameter)
                machine.registers[name] = Val(region.base, region=region)
            else:
                machine.registers[name] = self._argument(scenario, name, parameter.type)
        for region in [each for each in program.regions.values() if each.space is Space.CONSTANT and each.type]:
            variable = program.module.variable(region.name[1:]) if region.name[0] == "@" else None
            if variable and variable.initializer:
                contents = program.constant(variable.initializer)
            else:
                contents = self._argument(scenario, region.name, region.type)
            members, values = program.scalars_of(region.type), scalars([contents])
            if len(members) == len(values):
                pairs = zip(members, values, strict=True)
                machine.memory.private[region].scalars = {each.offset: (each.size, value) for each, value in pairs}
        with np.errstate(all="ignore"):
            return machine.run(poll)

    def _argument(self, scenario: Scenario, name: str, type_name: str) -> Operand:
        program, width = self.program, bits_of(type_name)
        if program.is_compound(type_name) and (members := program.scalars_of(type_name)):
            return tuple(self._argument(scenario, f"{name} {each.offset}", each.type) for each in members)
        if is_pointer(type_name):
            region = program.region(name + "*", Space.GLOBAL)
            return Val(region.base, region=region)
        if not 0 < width <= 64:
            return Val(stirred(salt_of(name), 0), True)
        if name in scenario.given:
            return Val(signed(scenario.given[name], width))
        number = int(not scenario.is_contrary) if width <= 8 else min(scenario.number, 1 << width - 2)
        return Val(signed(scenario.picked.get(name, number), width), False, ARGUMENT, spread=INPUT)

    def _decoded(self, label: str) -> Block:
        program = self.program
        *body, terminator = instructions = program.graph.blocks[label].instructions
        phis = [each for each in body if each.opcode == "phi"]
        incoming: dict[str, list[str]] = {source: [] for source in program.graph.predecessors[label]}
        for phi in phis:
            values = dict(zip(phi.labels, phi.operands, strict=True))
            for source, keys in incoming.items():
                keys.append(program.key(values[source]))
        others = [*body[len(phis) :], *([terminator] if terminator.callee else [])]
        steps = [Step(each.result or "", self._step(each)) for each in others]
        operands = [program.key(each) for each in terminator.operands]
        start = program.graph.index[instructions[0]]
        return Block([each.result or "" for each in phis], incoming, steps, start, terminator, operands)

    def _step(self, site: Instruction) -> Run:
        return self._special(site) or decode(self.program, site)
