"""Gets IR for as much of a file as compiles."""

from collections.abc import Callable

from kernel_lsp.compilation.translation import Translation
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.clang.compiled import Compiled
from kernel_lsp.frontends.clang.driver import Outcome
from kernel_lsp.frontends.clang.recovery import Cut, Extent, cuts_for, missing_headers
from kernel_lsp.frontends.clang.slicing import lost_instances, unneeded
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause

_ROUNDS = 4
_ROUNDS_WITHOUT_A_HEADER = 7


def recover(unit: Translation, side: Side, ir_of: Callable[[Side], Compiled]) -> Compiled:
    is_broken_device_side = side is Side.DEVICE and unit.as_written(side).errors
    compiled = (_as_on_the_host(unit, ir_of) if is_broken_device_side else None) or _recovered(unit, side)
    return compiled._replace(skipped=_skipped(unit, compiled))


def _skipped(unit: Translation, compiled: Compiled) -> tuple[Cause, ...]:
    if unit.reports_compile_errors:
        return ()  # The errors themselves stand where the note would.
    if compiled.module:
        # An includer's own faults are told when it is checked, unless they may have changed this file's types.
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
    if cuts and outcome.ir is not None and unit.language.is_c_family and unit.ast:
        uses = lost_instances(unit.ast, unit.is_own, cuts)
        whole = texts.get(unit.main) or unit.files.text(unit.main).data
        if uses and (fuller := unit.compile({**texts, unit.main: whole + uses}, side)).ir is not None:
            outcome, texts[unit.main] = fuller, whole + uses
    return Compiled(_module(unit, outcome.ir), texts, tuple(cuts), first.errors, unit.context.certainty)


def _as_on_the_host(unit: Translation, ir_of: Callable[[Side], Compiled]) -> Compiled | None:
    """A header that the host lacks, the device lacks too, and the same cuts usually do."""
    if not (unit.ast and missing_headers(unit.ast, unit.is_own)):
        return None
    host = ir_of(Side.HOST)
    if host.module is None:
        return host
    if not host.cuts:
        return None
    texts, cuts = dict(host.texts), list(host.cuts)
    ir = _cut_down(unit, Side.DEVICE, unit.compile(texts, Side.DEVICE), texts, cuts).ir
    return host._replace(module=_module(unit, ir), texts=texts, cuts=tuple(cuts))


def _module(unit: Translation, ir: bytes | None) -> Module | None:
    return None if ir is None else Module(SourceText(unit.path, ir))


def _cut_down(unit: Translation, side: Side, outcome: Outcome, texts: dict[str, bytes], cuts: list[Cut]) -> Outcome:
    """Changes `texts`, and adds to `cuts`."""

    def without(more: list[Cut]) -> Outcome:
        for cut in more:
            path = cut.range.path
            texts[path] = cut.applied(texts.get(path) or unit.files.text(path).data)
        cuts.extend(more)
        return unit.compile(texts, side)

    is_fresh = not cuts
    for done in range(_ROUNDS_WITHOUT_A_HEADER):
        header = next((cut for cut in cuts if cut.extent is Extent.DIRECTIVE), None)
        if outcome.ir is not None or (done >= _ROUNDS and header is None):
            break
        ast = unit.parse(texts, side) if cuts else unit.ast
        more = cuts_for(outcome.errors, ast, unit.is_own, cuts) if ast else []
        if ast and header and is_fresh and done == 1 and unit.language.is_c_family:
            taken = {cut.range for cut in more}
            more += [cut for cut in unneeded(ast, unit.is_own, header.cause) if cut.range not in taken]
        if not more:
            break
        # Bodies first: a declaration that goes takes the braces of its bodies with it.
        outcome = without(sorted(more, key=lambda cut: not cut.extent.is_body))
    return outcome
