"""Runs the areas on one configuration of a file, and keeps what they return as plain data."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from kernel_lsp.areas import general
from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.registry import analyzing_areas
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.engine.selection import in_context
from kernel_lsp.model.coverage import Coverage
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause, Unchecked
from kernel_lsp.project.context import Surroundings

_NOT_ABOUT_KERNELS = ("jit", "gain", "decoration", "debuginfo")


class Configuration(NamedTuple):
    """What the results of all functions have in common. Two that differ here cannot be mixed."""

    language: str
    flags: tuple[str, ...]
    steps: tuple[str, ...]
    guess: str
    is_switched_off: bool
    """No known build compiles it."""
    has_errors: bool
    surroundings: Surroundings


class Results(NamedTuple):
    configuration: Configuration
    findings: tuple[Finding, ...]
    skipped: tuple[Cause, ...]
    kernels: tuple[Coverage, ...]
    tables: tuple[Table, ...]
    pins: tuple[Span, ...]
    """Code that every slice must keep, since the configuration depends on it: errors, and inferred macros' uses."""


def areas_for(unit: Unit) -> list[Area[Any]]:
    if unit.unreadable:
        return [general.AREA]
    left_out = _NOT_ABOUT_KERNELS if unit.context.is_for_kernels else ()
    return [area for area in analyzing_areas() if unit.language in area.languages and area.name not in left_out]


def results_of(unit: Unit, *, final: bool = True) -> Results:
    """Unless `final`, only what the source shows at once."""
    analyses = list(_analyses(unit, final=final))
    findings = [finding for area, analysis in analyses for finding in area.findings(analysis)]
    errors = tuple(cause for _, analysis in analyses for cause in analysis.syntax_errors)
    findings += general.AREA.findings(Analysis(Unchecked(syntax_errors=errors)))
    skipped = tuple(dict.fromkeys(cause for _, analysis in analyses for cause in analysis.skipped))
    kernels = [kernel for _, analysis in analyses for kernel in analysis.kernels if kernel.span.path == unit.path]
    runs = {kernel[:2]: kernel.memory for kernel in kernels if kernel.memory}
    kernels = [kernel._replace(memory=runs.get(kernel[:2])) for kernel in kernels if not kernel.memory]
    if final and unit.language.is_source:
        from kernel_lsp.areas.general.coverage import unseen_kernels

        kernels += list(unseen_kernels(unit, kernels, skipped))
    context, compile_errors = unit.context, [error for side in unit.compiled.values() for error in side.errors]
    places = (place for error in compile_errors for place in error.places if place.path == unit.path)
    return Results(
        Configuration(
            unit.language,
            context.flags,
            (
                *context.steps,
                *(f"`{name}` was not found, so only what the checks need is compiled" for name, _ in context.absent),
            ),
            context.guess,
            context.guessed_code is None,
            bool(compile_errors),
            context.surroundings,
        ),
        tuple(in_context(findings, unit, lambda each: final and _holds_with_other_values(unit, each, findings))),
        tuple(_anchored(cause, unit) for cause in skipped if final),
        tuple(kernels),
        tuple(analysis.table for _, analysis in analyses if analysis.table is not None),
        (*context.sites, *map(unit.span_at, places)),
    )


def _holds_with_other_values(unit: Unit, finding: Finding, findings: list[Finding]) -> bool:
    """Whether a finding is still reported when the guessed macros get other values."""
    area = next((each for each in areas_for(unit) if finding.code.startswith(f"{each.name}-")), None)
    owners = frozenset(each.owner for each in findings)
    return area is not None and all(
        other is not None and (finding.code, finding.span) in _places_found(other, area)
        for other in _variants(unit, owners)
    )


def _variants(unit: Unit, owners: frozenset[Span | None]) -> list[Unit | None]:
    from kernel_lsp.context.conclusion import with_other_values

    if owners not in unit.stages:
        unit.stages[owners] = list(with_other_values(unit, owners))
    return cast(list[Unit | None], unit.stages[owners])


def _places_found(unit: Unit, area: Area[Any]) -> set[tuple[str, Span]]:
    if area not in unit.stages:
        analysis = area.analyze(unit)
        unit.stages[area] = {(each.code, each.span) for each in (area.findings(analysis) if analysis else ())}
    return cast(set[tuple[str, Span]], unit.stages[area])


def _anchored(cause: Cause, unit: Unit) -> Cause:
    return cause if cause.span.path == unit.path else cause._replace(anchor=unit.place_that_includes(cause.span.path))


def _analyses(unit: Unit, *, final: bool) -> Iterator[tuple[Area[Any], Analysis[Any]]]:
    if final and unit.other_builds:
        from kernel_lsp.areas import jit
        from kernel_lsp.areas.jit.builds import analyze_builds

        yield from ((jit.AREA, analysis) for analysis in analyze_builds(unit))
    for area in areas_for(unit):
        unit.stop_if_cancelled()
        if analysis := area.analyze(unit) if final else area.analyze_source(unit):
            yield area, analysis


def all_results(unit: Unit) -> tuple[Results, ...]:
    """The results of `unit`, then of its disabled `#if` branches and of its kernels in strings."""
    own = results_of(unit)
    if unit.unreadable or not unit.language.is_source:
        return (own,)
    from kernel_lsp.context.opening import further_units

    causes, others = [], []
    for each in further_units(unit):
        if isinstance(each, Cause):
            causes.append(_anchored(each, unit))
        else:
            others.append(results_of(each))
    return own._replace(skipped=(*own.skipped, *causes)), *others
