"""Chooses each value: from the command, else the settings, else a run's trace, else a constant at a call site."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.actions.preview import literals
from kernel_lsp.actions.preview.build import Build
from kernel_lsp.actions.preview.inputs import Input, inputs_of
from kernel_lsp.actions.preview.literals import Literal, Unfit
from kernel_lsp.actions.preview.result import BLOCK, GRID, Choice, Request, Source
from kernel_lsp.actions.preview.subject import Subject, listed
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.run import values_seen
from kernel_lsp.areas.launch.compiled_launches import kernel_key, launches_in_module
from kernel_lsp.flow.launches import Dimensions, stem
from kernel_lsp.flow.variables import Variables, bits_of, number_in
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.setting_kinds import suggestion

_UNSIGNED = re.compile(r"(const )?(unsigned\b.*|(std::)?(size_t|uint\w*_t))")
_SIGNED = re.compile(r"(const )?(signed char|short|int|long|long long|(std::)?(ptrdiff_t|ssize_t|int\w*_t))")


class Values(NamedTuple):
    choices: tuple[Choice, ...]
    missing: tuple[str, ...]
    """Proteus would specialize these too."""
    constants: tuple[tuple[Input, Literal], ...]
    dimensions: dict[str, Dimensions]


def choose(build: Build, subject: Subject, request: Request) -> Values:
    chooser = _Chooser(build, subject)
    given = chooser.read(request.values, Source.COMMAND)
    chosen = chooser.read(chooser.in_settings(), Source.SETTINGS)
    for search in (chooser.in_trace, chooser.at_call_sites, chooser.in_local_size):
        if request.edits_offer or not set(chooser.wanted) <= {*given, *chosen}:
            chosen = {each.name: each for each in search() if each.name in chooser.wanted} | chosen
    for name, choice in given.items():
        if not (request.edits_offer and name in chosen and chosen[name].value == choice.value):
            chosen[name] = choice
    return chooser.values([chosen[name] for name in chooser.names if name in chosen and chosen[name].value])


class _Chooser:
    def __init__(self, build: Build, subject: Subject) -> None:
        self.build = build
        self.subject = subject
        self.inputs = inputs_of(build, subject)
        launch = [GRID, BLOCK] if subject.is_kernel else []
        self.names = [*self.inputs, *launch]
        self.wanted = [*(name for name, each in self.inputs.items() if each.is_annotated), *launch]

    def read(self, pairs: Iterable[tuple[str, str]], source: Source) -> dict[str, Choice]:
        by_index = {str(each.position + 1): name for name, each in self.inputs.items() if each.position is not None}
        choices = {}
        for written, value in pairs:
            name = by_index.get(written, written)
            if name not in self.names:
                raise UserError(self._unknown(name, source))
            choices[name] = Choice(name, value, source, is_annotated=name in self.wanted)
        return choices

    def _unknown(self, name: str, source: Source) -> str:
        start = f"{_origin(source)}`{self.subject.names[3]}`"
        if name in (GRID, BLOCK):
            return f"{start} is no kernel, so it has no `{name}`"
        if pieces := [each for each in self.names if each.startswith(f"{name}.")]:
            return f"{start} takes `{name}` in several registers: set {listed(pieces)}"
        rest = suggestion(name, self.names) or (f"; it has {listed(self.names)}" if self.names else "")
        return f"{start} has no parameter `{name}`{rest}"

    def in_settings(self) -> Iterator[tuple[str, str]]:
        for assignment in self.build.unit.settings.preview_values:
            key, equals, value = assignment.partition("=")
            function, dot, parameter = key.strip().partition(".")
            if not (equals and dot):
                raise UserError(f"in `preview.values`: `{assignment}` is not FUNCTION.PARAM=VALUE")
            if function in self.subject.names:
                yield parameter, value.strip()

    def in_local_size(self) -> Iterator[Choice]:
        return _sizes({BLOCK: self.build.unit.settings.launch_local_size}, Source.SETTINGS)

    def in_trace(self) -> Iterator[Choice]:
        seen = values_seen(self.build.unit, self.subject.target) if self.subject.target else {}
        for name, each in self.inputs.items():
            ir_type, _, literal = seen.get(-1 if each.position is None else each.position, "").partition(" ")
            if ir_type == each.type and (number := number_in(ir_type, literal)) is not None:
                with contextlib.suppress(Unfit):
                    yield Choice(name, literals.spelled(ir_type, number), Source.TRACE)

    def at_call_sites(self) -> Iterator[Choice]:
        """All from one call, the first with the most constants, so that they belong together."""
        host = self.build.modules.get(Side.HOST)
        if host is None:
            return
        yield from max(self._calls(host), key=len, default=())
        for name, each in self.inputs.items():
            number = Variables(each.field.maker).constant(each.field.call.operands[0]) if each.field else None
            if each.field and number is not None:
                yield from _at(host, each.field.call, name, each.type, number)

    def _calls(self, host: Module) -> Iterator[list[Choice]]:
        symbol: str | None = self.subject.function.name
        if self.subject.side is Side.DEVICE:
            symbol = Program(host, lambda *_: None).stubs.get(self.subject.function.name)
        if symbol not in host.functions or symbol is None:
            return
        names = list(map(stem, host.functions[symbol].signature.parameters))
        in_file = launches_in_module(self.build.unit, host) if self.subject.is_kernel else []
        launches = [each for each in in_file if each.kernel == kernel_key(symbol)]
        for caller, call in host.calls_to([symbol]):
            variables, found = Variables(caller), []
            for name, operand in zip(names, call.operands, strict=False):
                if name in self.wanted and (number := variables.constant(operand)) is not None:
                    found += _at(host, call, name, operand.type, number)
            location, place = host.location(call.metadata), _place(host, call)
            span = self.build.unit.span_at(location) if location and launches else None
            for launch in [each for each in launches if each.span == span][:1]:
                found += _sizes({GRID: launch.grid, BLOCK: launch.block}, Source.CALL, place)
                known = {each.name for each in found}
                for name, operand in zip(names, call.operands, strict=False):
                    if name in self.wanted and name not in known and name in launch.arguments:
                        found += _at(host, call, name, operand.type, launch.arguments[name])
            yield found

    def values(self, choices: list[Choice]) -> Values:
        constants, dimensions = [], {}
        for name, value, source, *_ in choices:
            try:
                if name in self.inputs:
                    constants.append((self.inputs[name], literals.literal_for(self.inputs[name], value)))
                    if source in (Source.COMMAND, Source.SETTINGS):
                        self._check_sign(self.inputs[name], value)
                else:
                    dimensions[name] = literals.dimensions(value, of_block=name == BLOCK)
            except Unfit as unfit:
                raise UserError(f"{_origin(source)}`{value:.60}` does not fit `{name}`, which needs {unfit}") from None
        known = {choice.name for choice in choices}
        missing = tuple(name for name in self.wanted if name not in known)
        return Values(tuple(choices), missing, tuple(constants), dimensions)

    def _check_sign(self, given: Input, value: str) -> None:
        """IR has no signs, so a value that only one reading holds is checked against the source."""
        bits, number = bits_of(given.type), literals.integer(value)
        if bits < 2 or number is None or given.position is None or 0 <= number < 1 << (bits - 1):
            return
        facts = self.build.source_facts
        for target in facts.targets if facts else ():
            slot = target.layout.slot(given.position + 1) if target.symbol == self.subject.function.name else None
            declared = target.layout.parameters[slot.parameter].type if slot and slot.parameter is not None else ""
            if (_UNSIGNED if number < 0 else _SIGNED).fullmatch(declared):
                raise Unfit(f"a value of type `{declared}`")


def _sizes(sizes: dict[str, Dimensions | None], source: Source, place: str = "") -> Iterator[Choice]:
    for name, extents in sizes.items():
        text = ",".join(map(str, extents or ()))
        with contextlib.suppress(Unfit):
            literals.dimensions(text, of_block=name == BLOCK)
            yield Choice(name, text, source, place)


def _at(host: Module, call: Instruction, name: str, ir_type: str, number: int | float) -> list[Choice]:
    try:
        return [Choice(name, literals.spelled(ir_type, number), Source.CALL, _place(host, call))]
    except Unfit:
        return []


def _place(module: Module, call: Instruction) -> str:
    location = module.location(call.metadata)
    return f"{os.path.basename(location.path)}:{location.line}" if location else ""


def _origin(source: Source) -> str:
    return "in `preview.values`: " if source is Source.SETTINGS else ""
