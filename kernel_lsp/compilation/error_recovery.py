"""Gets IR for as much of a file as compiles."""

from kernel_lsp.compilation.translation import Translation
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.clang.compiled import Compiled
from kernel_lsp.frontends.clang.driver import Outcome
from kernel_lsp.frontends.clang.lost_instances import lost_instances
from kernel_lsp.frontends.clang.recovery import Cut, cuts_for
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause

_ROUNDS = 5


def recover(unit: Translation, side: Side) -> Compiled:
    compiled = _recovered(unit, side)
    return compiled._replace(skipped=_skipped(unit, compiled))


def _skipped(unit: Translation, compiled: Compiled) -> tuple[Cause, ...]:
    if unit.reports_compile_errors:
        return ()  # The errors are reported instead of a note.
    if compiled.module:
        # The includer's errors are reported on the includer, unless they may have changed this file's types.
        return tuple(cut.cause for cut in compiled.cuts if unit.is_subject(cut.range.path) or not cut.extent.is_body)
    error = compiled.errors[0]
    place = next((place for place in error.places if unit.is_own(place.path)), None)
    message = f"the file does not compile, so only what its source shows was checked: {error.message}"
    return (Cause(unit.span_at(place) if place else unit.start, message),)


def _recovered(unit: Translation, side: Side) -> Compiled:
    outcome = first = unit.as_written(side)
    texts = dict(unit.texts)
    cuts: list[Cut] = []
    if first.ir is None:
        outcome = _cut_down(unit, side, first, texts, cuts)
    context = unit.context
    if (cuts or context.may_have_other_types) and outcome.ir is not None and unit.language.is_c_family and unit.ast:
        removed = [unit.files.text(path).data[start:end] for path, start, end in (cut.range for cut in cuts)]
        removed += (unit.files.text(path).data for path in context.reduced)
        uses = lost_instances(unit.ast, unit.is_own, b"\n".join(removed))
        whole = texts.get(unit.main) or unit.files.text(unit.main).data
        if uses and (fuller := unit.compile({**texts, unit.main: whole + uses}, side)).ir is not None:
            outcome, texts[unit.main] = fuller, whole + uses
    lacks_types = context.may_have_other_types or bool(context.absent and cuts)
    return Compiled(_module(unit, outcome.ir), texts, tuple(cuts), first.errors, context.certainty, lacks_types)


def _module(unit: Translation, ir: bytes | None) -> Module | None:
    return None if ir is None else Module(SourceText(unit.path, ir))


def _cut_down(unit: Translation, side: Side, outcome: Outcome, texts: dict[str, bytes], cuts: list[Cut]) -> Outcome:
    """Removes the code with errors until the rest compiles. Changes `texts`, and adds to `cuts`."""

    def without(more: list[Cut]) -> Outcome:
        for cut in more:
            path = cut.range.path
            texts[path] = cut.applied(texts.get(path) or unit.files.text(path).data)
        cuts.extend(more)
        return unit.compile(texts, side)

    for _ in range(_ROUNDS):
        if outcome.ir is not None:
            break
        ast = unit.parse(texts, side) if cuts else unit.ast
        more = cuts_for(outcome.errors, ast, unit.is_own, cuts) if ast else []
        if not more:
            break
        # Bodies first: a declaration that goes takes the braces of its bodies with it.
        outcome = without(sorted(more, key=lambda cut: not cut.extent.is_body))
    return outcome
