"""The centre: a snapshot in, reports out. This runs native code, so it belongs in a worker."""

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine import merging
from kernel_lsp.engine.assembly import report_of, tables_of
from kernel_lsp.engine.results import Results, all_results, areas_for, results_of
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.report import Report
from kernel_lsp.model.text import encode
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

if TYPE_CHECKING:
    from kernel_lsp.engine.history import Checkpoint, History, Plan

_QUOTED = re.compile(r"'[^']*'")


def analyze(snapshot: Snapshot, state: WorkerState) -> Iterator[Report]:
    """Yields the final report. In an editor, a source-only report comes first, unless it is empty."""
    opened, history = Unit(snapshot, state), None
    state.last_unit = None
    if snapshot.language is Language.PYTHON:
        from kernel_lsp.engine.python_kernels import python_results

        yield report_of(opened, python_results(opened))
        return
    if report := _binary_report(opened):
        yield report
        return
    if state.interactive and snapshot.language.is_source:
        from kernel_lsp.engine.history import History

        history = state.document(snapshot.path).memory(History)
        if (yield from _from_checkpoints(opened, history)):
            return
    unit = _configured(opened)
    if state.interactive:
        early = report_of(unit, [results_of(unit, final=False)], final=False)
        if early.findings or early.tables:
            yield early
    results = tuple(map(merging.in_order, all_results(unit)))
    if snapshot.language.is_spirv and not unit.unreadable:
        from kernel_lsp.areas.decoration.analysis import spirv_of
        from kernel_lsp.engine.spirv_barriers import with_barriers

        results = (with_barriers(unit, spirv_of(unit), results[0]),)
    report = report_of(unit, results)
    if history:
        _remember(history, unit, results)
        unit.forget_trees()
        state.last_unit = unit
    if snapshot.language is Language.SPIRV and report.findings:
        from kernel_lsp.engine.binary_places import on_spirv

        report = on_spirv(report, unit)
    yield report


def _binary_report(opened: Unit) -> Report | None:
    """The report on bitcode, or on the text form of a binary. None if the file takes the usual path."""
    if opened.snapshot.text_form_of:
        from kernel_lsp.engine.text_forms import OpenTextForm

        shown = OpenTextForm(opened, *opened.snapshot.text_form_of)
        if (outdated := shown.outdated()) or shown.is_checkable:
            return outdated
        *_, report = analyze(shown.binary, replace(opened.state, interactive=False))
        return shown.placed(report)
    if opened.language is Language.BITCODE and opened.module:
        from kernel_lsp.engine.binary_places import as_text, on_bitcode

        text = as_text(opened, opened.module)
        return on_bitcode(report_of(text, tuple(map(merging.in_order, all_results(text)))), opened.module)
    return None


def query(snapshot: Snapshot, question: Query, state: WorkerState) -> Answer:
    opened, last = Unit(snapshot, state), state.last_unit
    state.last_unit = None
    unit = last if isinstance(last, Unit) and _can_reuse(last, opened) else _configured(opened)
    state.last_unit = unit if snapshot.language.is_source else None
    answers = [area.answer(unit, question) for area in areas_for(unit)]
    if snapshot.language is Language.PYTHON:
        from kernel_lsp.engine.python_kernels import python_answers

        answers += python_answers(unit, question)
    return Answer._make(sum(parts, ()) for parts in zip(Answer(), *answers, strict=True))


def _can_reuse(unit: Unit, opened: Unit) -> bool:
    """Whether the kept unit is still current. The settings that only the idle check uses do not matter."""
    then, now = (unit.origin or unit).snapshot, opened.snapshot
    settings = replace(then.settings, preview_advice=now.settings.preview_advice)
    is_same = replace(then, settings=settings, postpones_runs=now.postpones_runs) == now
    return is_same and all(opened.files.state(path) == known for path, known in unit.files.inputs.items())


def _configured(unit: Unit) -> Unit:
    """Only source files have a configuration to infer, and IR and MLIR are spared its imports."""
    if not unit.language.is_source:
        return unit
    from kernel_lsp.context.opening import configured

    return configured(unit)


def _remember(history: "History", unit: Unit, results: tuple[Results, ...]) -> None:
    from kernel_lsp.engine.history import Checkpoint, can_be_sliced

    # Most C and C++ has nothing to check, and is done sooner than its declarations are indexed.
    if unit.compiled and can_be_sliced(unit):
        history.add(Checkpoint(unit, results))


def _from_checkpoints(opened: Unit, history: "History") -> Generator[Report, None, bool]:
    """Checks only the slice that the edit can affect. Returns False if the whole file must be checked."""
    tried: dict[object, tuple[Unit, tuple[Results, ...]]] = {}
    for checkpoint in [each for each in history.checkpoints if each.holds_for(opened)]:
        if (plan := checkpoint.plan(opened.snapshot)) is None:
            return False
        with suppress(merging.Mismatch):
            kept = [merging.unaffected(each, plan.roles, opened.path) for each in checkpoint.results]
            if (key := (plan.slice.text, checkpoint.context.flags)) not in tried:
                unit = _sliced(opened, checkpoint, plan)
                if not tried and (early := _early_report(opened, unit, kept[0], plan)):
                    yield early
                tried[key] = unit, all_results(unit)
            unit, fresh = tried[key]
            if len(fresh) != len(kept) or not _is_representative(unit, plan):
                continue
            results = tuple(merging.merged(*pair, plan.roles) for pair in zip(kept, fresh, strict=True))
            opened.files.inputs |= checkpoint.inputs | unit.files.inputs
            report = report_of(opened, results)
            yield replace(report, tables=(), inputs={}, coverage=(), final=False, awaits_tables=True)
            results = tuple(
                each._replace(tables=merging.merged_tables(old, new, plan.roles, opened.path))
                for each, old, new in zip(results, checkpoint.results, fresh, strict=True)
            )
            checkpoint.advance(plan, results, dict(report.inputs))
            history.add(checkpoint)
            yield replace(report, tables=tables_of(results))
            return True
    return False


def _sliced(opened: Unit, checkpoint: "Checkpoint", plan: "Plan") -> Unit:
    """Inference starts from the kept configuration. If it adds anything, the results will not match."""
    snapshot = replace(checkpoint.configured, data=plan.slice.text, overlays=opened.snapshot.overlays)
    return _configured(Unit(snapshot, opened.state, checkpoint.context.unreduced()))


def _early_report(opened: Unit, unit: Unit, kept: Results, plan: "Plan") -> Report | None:
    """The source-only report on the slice, with the kept findings. None if it adds nothing or may be wrong."""
    early = merging.affected(results_of(unit, final=False), plan.roles)
    adds_something = early.findings or early.tables
    if not adds_something or (unit.language.is_opencl and _needs_dropped_declaration(unit, plan)):
        return None
    both = kept._replace(findings=kept.findings + early.findings, kernels=(), tables=early.tables)
    return report_of(opened, [both], final=False)


def _is_representative(unit: Unit, plan: "Plan") -> bool:
    """Whether the whole file would give the slice's results. With compile errors it may not."""
    sides = unit.compiled.values()
    if not any(each.errors for each in sides):
        return True
    is_recovered = all(each.module and each.types_intact and not each.is_restructured for each in sides)
    return is_recovered and not unit.context.follows_from_code and not _needs_dropped_declaration(unit, plan)


def _needs_dropped_declaration(unit: Unit, plan: "Plan") -> bool:
    """Whether an error names a declaration that slicing dropped.

    Slicing follows the names in the text, so it misses uses from a library or through token pasting.
    """
    errors = [error for side in unit.compiled or unit.sides for error in unit.as_written(side).errors]
    quoted = (word for error in errors for each in _QUOTED.findall(error.message) for word in re.findall(r"\w+", each))
    return bool(errors) and not plan.dropped_names().isdisjoint(map(encode, quoted))
