"""Puts this area's facts together, from what the jit area found."""

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.gain.facts import Facts
from kernel_lsp.areas.gain.feeds import feeds
from kernel_lsp.areas.gain.table import Entry, GainTable
from kernel_lsp.areas.jit.analysis import analyze as analyze_annotations
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.settings import Settings

_ASKS_FOR_ADVICE = frozenset({"gain", "gain-nothing", "gain-hot-loop"})


def is_advice_wanted(settings: Settings) -> bool:
    return settings.preview_advice or not _ASKS_FOR_ADVICE.isdisjoint(settings.select or ())


def analyze(unit: Unit, *, with_advice: bool) -> Analysis[Facts] | None:
    found = analyze_annotations(unit)
    jit = found.facts if found else None
    targets = [target for target in jit.targets if target.is_compiled_at_run_time] if jit else []
    if jit is None or not targets or (unit.language.is_llvm and not jit.is_exact):
        return None
    host = jit.programs.get(Side.HOST)
    fed = list(feeds(jit, host, targets)) if host and jit.declarations_intact else []
    entries = tuple(_entry(target) for target in targets if target.declaration.span.path == unit.path)
    if not with_advice:
        return Analysis(Facts(unit.files.text, fed, []), GainTable(entries))
    from kernel_lsp.areas.gain.adviser import advise

    outcomes = [
        each
        for side, program in jit.programs.items()
        for each in advise(unit, program.module, [target for target in targets if target.side is side])
    ]
    advised = [each for each in outcomes if not isinstance(each, Cause)]
    skipped = tuple(each for each in outcomes if isinstance(each, Cause))
    table = GainTable(entries, tuple(advice for _, advice in advised), jit.is_exact)
    return Analysis(Facts(unit.files.text, fed, advised if jit.is_exact else []), table, skipped)


def _entry(target: Target) -> Entry:
    places = (target.declaration.span, *(parameter.span for parameter in target.layout.parameters))
    return Entry(target.symbol or "", target.declaration.span, places)
