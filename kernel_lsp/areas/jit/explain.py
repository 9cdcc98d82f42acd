"""Puts into words what the pass will do with a function, an index or a capture."""

import os
from collections.abc import Iterator

from kernel_lsp.areas.jit.constants import Constant, ConstantType, type_name
from kernel_lsp.areas.jit.layout import Layout, Role, Slot
from kernel_lsp.areas.jit.targets import Closure, Form, Request, Target
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.proteus_trace import Run
from kernel_lsp.model import markdown
from kernel_lsp.model.markdown import code


def constant_in_words(constant: Constant, layout: Layout) -> str:
    if constant.type is ConstantType.OBJECT:
        size = "unset size" if constant.size is None else f"{constant.size} bytes"
        return f"OBJECT of {size}, passed {'by value' if constant.pass_by_value else 'by pointer'}"
    if constant.type.is_scalar:
        return constant.type.name
    holder = None if constant.num_elts_pos is None else layout.slot(constant.num_elts_pos + 1)
    length = layout.label_of(holder) if holder else "?" if constant.num_elts is None else constant.num_elts
    return f"{constant.type.name} of {length} {type_name(constant.elt_type)}"


def where_it_runs(target: Target) -> str:
    kind = "kernel" if target.is_kernel else "lambda" if target.declaration.is_lambda else "function"
    return f"{target.side} {kind}"


def function_hover(target: Target, is_early: bool, run: Run | None) -> str:
    lines = [f"{code(_display_name(target))}: {_status(target, is_early)}", ""]
    constants = target.constants
    if constants:
        lines += [
            markdown.table(["Index", "Specializes", "As", "Asked for by"], [_row(target, c) for c in constants]),
            "",
        ]
    elif not target.requests:
        lines += ["No argument becomes a constant.", ""]
    if shifts := target.layout.shifts_before(len(target.layout.slots)):
        lines += [f"Indexes count IR arguments: {markdown.sentence('; '.join(shifts))}.", ""]
    if run:
        lines += [
            f"In the traced run: {run.counts}.",
            *(f"- {_seen(target, run, arg)}" for arg in sorted(run.values)),
            "",
        ]
    if target.symbol:
        stub = f", launched by the host through {code(target.stub)}" if target.stub else ""
        lines.append(f"Symbol {code(target.symbol)}{stub}.")
    return "\n".join(lines).strip()


def _seen(target: Target, run: Run, argument: int) -> str:
    slot = target.layout.slot(argument + 1)
    name = markdown.sentence(target.layout.describe(slot)) if slot else f"index {argument + 1}"
    return f"{name}: {markdown.plain(run.values_in_words(argument))}"


def _display_name(target: Target) -> str:
    is_telling = target.signature and target.signature != target.symbol and len(target.signature) <= 120
    return target.signature if is_telling and not target.declaration.is_lambda else target.declaration.name


def _status(target: Target, is_early: bool) -> str:
    if target.is_compiled_at_run_time:
        return f"Proteus compiles this **{where_it_runs(target)}** at run time."
    if target.symbol and not target.is_defined:
        return "annotated, but not defined in this file."
    if target.symbol:
        return "Proteus specializes only kernels and lambdas on the device."
    if is_early:
        return f"a **{where_it_runs(target)}** annotated for Proteus."
    return "no code is emitted for it in this file, so nothing is specialized yet."


def _row(target: Target, constant: Constant) -> list[str]:
    slot = target.layout.slot(constant.arg + 1)
    request = next(request for request in target.requests if constant in request.constants)
    form = code(request.call.kind) if request.call else "the list" if request.form is Form.SHORT else "a JSON entry"
    what = _slot_in_words(target.layout, slot) if slot else "nothing: there is no such argument"
    return [str(constant.arg + 1), what, markdown.plain(constant_in_words(constant, target.layout)), form]


def _slot_in_words(layout: Layout, slot: Slot) -> str:
    declared = "" if slot.parameter is None else f" ({code(layout.parameters[slot.parameter].type)})"
    return markdown.sentence(layout.describe(slot)) + declared


def slot_hover(target: Target, index: int, run: Run | None) -> str | None:
    """For the argument that an index selects, or that holds a parameter."""
    layout = target.layout
    slot = layout.slot(index)
    if slot is None:
        return None
    constants = [constant for constant in target.constants if constant.arg == index - 1]
    kinds = " and ".join(markdown.plain(constant_in_words(constant, layout)) for constant in constants)
    owner = code(target.symbol or target.declaration.name)
    passed = f", {code(slot.type)}" if slot.type else ""
    lines = [
        f"**Index {index}** is {_slot_in_words(layout, slot)}: "
        + (f"specialized as **{kinds}**." if constants else "not specialized."),
        f"IR argument {index - 1}{passed}, of the {where_it_runs(target)} {owner}.",
    ]
    if shifts := layout.shifts_before(index):
        lines.append(f"Indexes count IR arguments: {markdown.sentence('; '.join(shifts))}.")
    if slot.role is Role.PARAMETER and any(constant.type is ConstantType.PTR for constant in constants):
        lines.append("The address is the constant, not what it points to.")
    if run and index - 1 in run.values:
        lines.append(f"In the traced run, {_seen(target, run, index - 1)}.")
    return "\n\n".join(lines)


def request_indexes(request: Request) -> list[int]:
    return (
        [constant.arg + 1 for constant in request.constants]
        if request.written_index is None
        else [request.written_index]
    )


def closure_summary(closure: Closure) -> str:
    folded = (
        ", ".join(dict.fromkeys(call.name for call in closure.captures if call.type)) if closure.is_registered else ""
    )
    kernels = ", ".join(dict.fromkeys(kernel.name for kernel in closure.kernels if kernel.is_annotated))
    return f"{f'folds {folded}' if folded else 'compiled at run time'} in {kernels}"


def closure_hover(closure: Closure, runners: list[tuple[Target, Run | None]]) -> str:
    rows = {call.name: type_name(call.type) if call.type else "no supported type" for call in closure.captures}
    lines = [f"**Lambda**, {'registered with' if closure.is_registered else 'not registered with'} Proteus.", ""]
    if rows:
        lines += [markdown.table(["Capture", "Folded as"], [[code(name), kind] for name, kind in rows.items()]), ""]
    lines += dict.fromkeys(_where_closure_runs(closure))
    for target, run in runners:
        slots = filter(None, (target.layout.slot(constant.arg + 1) for constant in target.constants))
        if names := ", ".join(dict.fromkeys(markdown.sentence(target.layout.describe(slot)) for slot in slots)):
            lines.append(f"{code(target.declaration.name)} also specializes its own {names}.\n")
        if run:
            lines.append(f"In the traced run: {run.counts}.\n")
    return "\n".join(lines).strip()


def _where_closure_runs(closure: Closure) -> Iterator[str]:
    for kernel in closure.kernels:
        verdict = "which Proteus compiles at run time" if kernel.is_annotated else "which is not annotated"
        place = code(f"{os.path.basename(kernel.span.path)}:{kernel.span.line}")
        yield f"Runs in the kernel {code(kernel.name)} ({place}), {verdict}.\n"
    if closure.region:
        yield f"Runs on the host, inside {markdown.sentence(closure.region.title)}: only that is specialized.\n"
    elif Side.HOST in closure.sides:
        yield "Runs on the host.\n"
