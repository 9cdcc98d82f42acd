"""Says which symbols and arguments of a manifest no longer fit a file."""

from collections.abc import Iterator
from typing import Any

from kernel_lsp.areas.jit.analysis import analyze, matcher_for
from kernel_lsp.areas.jit.constants import ConstantType, type_name, type_numbered, type_of
from kernel_lsp.areas.jit.layout import Layout, layout_from_ir
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import demangle, qualified_name
from kernel_lsp.model.errors import UserError

Entry = dict[str, Any]


def misfits_of(unit: Unit, kernels: list[Entry], host: list[Entry]) -> Iterator[str]:
    programs = {}
    for side in unit.sides:
        compiled = unit.ir(side)
        if compiled.errors or compiled.module is None:
            raise UserError(f"{unit.path} does not compile, so nothing can be matched: {compiled.errors[0].message}")
        programs[side] = matcher_for(unit, compiled.module, []).program
    found = analyze(unit)
    targets = {(each.side, each.symbol): each for each in found.facts.targets} if found and found.facts else {}
    stubs = list(programs[Side.HOST].stubs)
    defined = [name for name, function in programs[Side.HOST].module.functions.items() if function.is_definition]
    for side, entries, known, what in (
        (Side.DEVICE, kernels, stubs, "host stub"),
        (Side.HOST, host, defined, "function"),
    ):
        for entry in entries:
            symbol = entry["symbol"]
            if symbol in known and side in programs and symbol in programs[side].module.functions:
                reasons = _arguments(entry, programs[side], targets.get((side, symbol)))
            else:
                namesakes = [f"`{demangle(each)}`" for each in known if qualified_name(each) == qualified_name(symbol)]
                reasons = iter(
                    [f"the file has no such {what}" + (f"; it has {', '.join(namesakes[:3])}" if namesakes else "")]
                )
            yield from (f"{symbol} ({demangle(symbol)}): {reason}" for reason in reasons)


def _arguments(entry: Entry, program: Program, target: Target | None) -> Iterator[str]:
    parameters = program.module.functions[entry["symbol"]].signature.parameters
    layout = target.layout if target else layout_from_ir(parameters, None)
    if target is None:
        yield "it is no longer annotated"
    now = [constant.as_json() for constant in target.constants] if target else None
    for recorded in entry["rc"]:
        if reason := _misfit(recorded, layout, now):
            yield f"argument {recorded['arg']} {reason}"
    for argument in sorted({each["arg"] for each in now or ()} - {each["arg"] for each in entry["rc"]}):
        yield f"argument {argument} is specialized now, and the manifest lacks it"


def _misfit(recorded: Entry, layout: Layout, now: list[Entry] | None) -> str | None:
    slot, stated = layout.slot(recorded["arg"] + 1), type_numbered(recorded["type"])
    if slot is None:
        return f"does not exist: there are {len(layout.slots)}, counted from 0"
    # Proteus leaves some keys of an entry unset, or writes more of them.
    alike = [each for each in now or () if all(recorded.get(key, value) == value for key, value in each.items())]
    if alike:
        return None
    actual = type_of(slot.type)
    if stated is not actual and not (actual is ConstantType.PTR and stated and not stated.is_scalar):
        return f"is {layout.describe(slot)}, which is {type_name(actual)} and not {type_name(recorded['type'])}"
    if now is None:
        return None
    is_still = any(each["arg"] == recorded["arg"] for each in now)
    return (
        f"is {layout.describe(slot)}, which is {'specialized in another way' if is_still else 'no longer specialized'}"
    )
