"""Works out the advice, from the data flow of the annotated functions with their callees inlined."""

from collections import defaultdict
from collections.abc import Iterator

from kernel_lsp.areas.gain.advice import Advice, Control, FunctionAdvice, Verdict
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.flatten import TooLarge, flatten
from kernel_lsp.flow.influence import Influence, Role, Use, is_number
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.frontends.llvm_ir.slicing import sliced
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.model.unchecked import Cause

_MINOR = frozenset({Role.BOUND, Role.OFFSET, Role.ARITHMETIC})


def advise(unit: Unit, module: Module, targets: list[Target]) -> Iterator[tuple[Target, FunctionAdvice] | Cause]:
    """`targets` are functions of `module`."""
    targets = [target for target in targets if target.symbol in module.functions]
    targets = [target for target in targets if any(is_number(slot.type) for slot in target.layout.slots)]
    if not targets:
        return
    roots = {target.symbol or "" for target in targets}
    try:
        flat = flatten(CallGraph(Module(SourceText(unit.path, encode(sliced(module, roots))))), roots, ())
    except (TooLarge, native.InvalidModule) as error:
        reason = "it is too large with its callees" if isinstance(error, TooLarge) else f"LLVM rejects it: {error}"
        yield Cause(targets[0].declaration.span, f"what the parameters control was not worked out: {reason}")
        return
    for target in targets:
        adviser = _Adviser(unit, flat, target)
        declaration = target.declaration
        yield target, FunctionAdvice(declaration.name, target.symbol or "", declaration.span, tuple(adviser.advice()))


class _Adviser:
    def __init__(self, unit: Unit, flat: Module, target: Target) -> None:
        self._unit = unit
        self._flat = flat
        self._target = target
        function = flat.functions[target.symbol or ""]
        self._influence = Influence(function)
        self._slots = dict(
            zip((each.text for each in function.signature.parameters), target.layout.slots, strict=False)
        )
        positions = {constant.arg for constant in target.constants}
        self._specialized = {name for position, name in enumerate(self._slots) if position in positions}

    def advice(self) -> Iterator[Advice]:
        layout = self._target.layout
        outer_loops = {loop.parent for loop in self._influence.graph.loops}
        for index, (argument, slot) in enumerate(self._slots.items(), 1):
            self._unit.stop_if_cancelled()
            parameter = None if slot.parameter is None else layout.parameters[slot.parameter]
            # A struct in registers is no scalar parameter, unless it is specialized as one.
            is_struct = slot.pieces > 1 or ".coerce" in slot.ir_name
            if not is_number(slot.type) or (is_struct and argument not in self._specialized):
                continue
            uses = self._influence.uses(argument)
            hot = [use for use in uses if use.loop not in outer_loops and use.loop and argument in (use.needs or ())]
            hottest = min(hot, key=lambda use: len(self._lacking(use)), default=None)
            others = self._lacking(hottest) - {argument}
            yield Advice(
                layout.label_of(slot),
                parameter.span if parameter else self._target.declaration.span,
                index,
                argument in self._specialized,
                self._influence.is_read(argument),
                self._controls(uses),
                _verdict({use.role for use in uses}),
                self._span_of(hottest.instruction) if hottest else None,
                tuple(layout.label_of(each) for name, each in self._slots.items() if name in others),
            )

    def _lacking(self, use: Use | None) -> frozenset[str]:
        return use.needs - self._specialized if use and use.needs else frozenset()

    def _place_of(self, instruction: Instruction) -> Location | None:
        """In the file of the function, so that a line number needs no name beside it."""
        path = self._target.declaration.span.path
        places = self._flat.locations(instruction.metadata)
        return next((place for place in places if place.path == path and place.line), None)

    def _span_of(self, instruction: Instruction) -> Span:
        place = self._place_of(instruction)
        return self._unit.span_at(place) if place else self._target.declaration.span

    def _controls(self, uses: list[Use]) -> tuple[Control, ...]:
        lines: dict[Role, set[Location]] = defaultdict(set)
        for use in uses:
            place = self._place_of(use.instruction)
            lines[use.role].update([Location(place.path, place.line)] if place else [])
        return tuple(Control(role.name.lower().replace("_", "-"), tuple(sorted(at))) for role, at in lines.items())


def _verdict(roles: set[Role]) -> Verdict:
    if roles - _MINOR - {Role.ESCAPE}:
        return Verdict.GAINS
    if Role.ESCAPE in roles:
        return Verdict.UNKNOWN
    return Verdict.LITTLE if roles else Verdict.NOTHING
