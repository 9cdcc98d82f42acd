"""Runs each kernel of a file, and gathers its facts, its coverage and its row of the table."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from kernel_lsp.areas.area import Analysis, FunctionFacts
from kernel_lsp.areas.memory import casts, insights, naming, variables
from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.memory.search import RACES, Outcome, by_trial, with_shape
from kernel_lsp.areas.memory.sizes import given_shapes
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.areas.memory.table import BankUse, BarrierUse, KernelRuns, MemoryTable
from kernel_lsp.areas.memory.witnesses import Witnesses
from kernel_lsp.areas.opencl.warnings import compiler_warnings
from kernel_lsp.areas.workitem.body import body_of
from kernel_lsp.areas.workitem.program import Program, program_of
from kernel_lsp.compilation.instances import device_code, spread
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.flatten import TooLarge
from kernel_lsp.frontends.llvm_ir.native import InvalidModule
from kernel_lsp.interpreter.events import Action, Fault
from kernel_lsp.interpreter.execution import MOST_THREADS
from kernel_lsp.interpreter.values import Space
from kernel_lsp.model.coverage import Coverage, MemoryCoverage
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

logger = logging.getLogger(__name__)

_MOST_INSTANCES = 4
_OWN_FAULT = "kernel-lsp met a fault of its own"


class _Result(NamedTuple):
    coverage: MemoryCoverage
    facts: Facts | None = None
    banks: tuple[BankUse, ...] = ()
    barriers: tuple[BarrierUse, ...] = ()
    failure: str = ""


def analyze(unit: Unit, kernels: Mapping[Span, list[str]]) -> Analysis[Facts]:
    program, trials = program_of(unit), device_code(unit).trials
    assert program
    functions, coverage, rows, skipped = [], [], [], []
    for span, symbols in kernels.items():
        trial = trials.get(span.line, "") if span.path == unit.path else ""
        names = sorted(symbols)
        results = [_check(program, name, has_trial_arguments=bool(trial)) for name in spread(names, _MOST_INSTANCES)]
        functions += [FunctionFacts(span, each.facts, trial) for each in results if each.facts]
        skipped += [Cause(span, each.failure, owner=span) for each in results if each.failure]
        more = ("some instances of the template",) * (len(names) > len(results))
        whole = MemoryCoverage.joined([*(each.coverage for each in results), MemoryCoverage((), more)])
        coverage.append(Coverage(program.title(program.module.functions[names[0]]), span, memory=whole))
        banks = tuple(dict.fromkeys(row for each in results for row in each.banks))
        barriers = tuple(dict.fromkeys(row for each in results for row in each.barriers))
        rows.append(KernelRuns(span, program.member, whole, banks, barriers))
    return Analysis(None, MemoryTable(tuple(rows)), tuple(skipped), kernels=tuple(coverage), functions=tuple(functions))


def _subject(program: Program, name: str) -> Subject | str:
    """The kernel, ready to run, or the reason why it cannot be run."""
    try:
        body = body_of(program, name)
    except TooLarge:
        return "it is too large with its calls inlined"
    except InvalidModule:
        return "LLVM rejects it"
    return Subject(body) if body.graph.is_reducible else "a loop in it has two entries"


def _check(program: Program, name: str, *, has_trial_arguments: bool) -> _Result:
    """An exception in the interpreter costs only this kernel's check, and not the file's other findings."""
    try:
        return _run(program, name, has_trial_arguments=has_trial_arguments)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        logger.exception("the memory check failed on %s", name)
        cause = f"the memory of `{program.title(program.module.functions[name])}` was not checked: {_OWN_FAULT}"
        return _Result(MemoryCoverage((), (f"the whole kernel, since {_OWN_FAULT}",)), failure=cause)


def _run(program: Program, name: str, *, has_trial_arguments: bool) -> _Result:
    subject = _subject(program, name)
    if isinstance(subject, str):
        return _Result(MemoryCoverage((), (f"the whole kernel, since {subject}",)))
    shapes = given_shapes(subject)
    if shapes and not (shapes := [each for each in shapes if each.threads <= MOST_THREADS]):
        return _Result(MemoryCoverage((), (f"the whole kernel, since its group is larger than {MOST_THREADS}",)))
    outcomes = [with_shape(subject, each) for each in shapes] or [by_trial(subject)]
    facts = Facts(program.is_opencl, program.module.triple.startswith("amdgcn") and not program.is_opencl)
    for outcome in outcomes:
        # A template's parameters have preconditions too, and we know none of them.
        believed = [each for each in outcome.faults if not has_trial_arguments or _is_a_missing_barrier(each.fault)]
        believed = [each for each in believed if not _depends_on_an_inferred_type(subject, each.fault)]
        Witnesses(subject, outcome._replace(faults=believed)).add_to(facts)
    _add_type_faults(subject, outcomes, facts)
    records = [record for each in outcomes for record in each.records]
    unseen = sorted({str(each) for record in records for each in record.unseen})
    sizes = tuple(dict.fromkeys(each.shape.size for each in outcomes if each.shape))
    coverage = MemoryCoverage(
        sizes, tuple(unseen) if sizes else ("the kernel, or an instance of it, since no trial size fits",)
    )
    banks, barriers = insights.bank_uses(subject, records), insights.barrier_uses(subject, records)
    return _Result(coverage, facts, tuple(banks), tuple(barriers))


def _is_a_missing_barrier(fault: Fault) -> bool:
    has_read = fault.other is not None and Action.READ in (fault.at.action, fault.other.action)
    return fault.kind in RACES and has_read and not fault.is_update


def _depends_on_an_inferred_type(subject: Subject, fault: Fault) -> bool:
    """An in-place conversion races if the two types differ in size, and the host may choose equal ones."""
    context, layout = subject.unit.context, subject.program.layout
    is_inferred = context.generated or any(flag.startswith("-D") for flag in context.flags)
    if not (is_inferred and fault.other and fault.region and fault.region.space is Space.GLOBAL):
        return False
    return layout.shape(fault.at.site.type).size != layout.shape(fault.other.site.type).size


def _add_type_faults(subject: Subject, outcomes: list[Outcome], facts: Facts) -> None:
    ran = casts.blocks_run([record for each in outcomes for record in each.records])
    facts.wide_accesses += {each.array: each for each in reversed(list(casts.wide_accesses(subject, ran)))}.values()
    facts.narrow_ballots += casts.narrow_ballots(subject, ran, max(each.tried.threads for each in outcomes))
    overrun = {each.witness.span[:2] for each in facts.overruns}
    if subject.unit.reports_compile_errors:
        overrun = {
            *overrun,
            *(each.span[:2] for each in compiler_warnings(subject.unit) if "array-bounds" in each.message),
        }
    facts.fixed_overruns += (each for each in variables.fixed_overruns(subject) if each.span[:2] not in overrun)
    if widenings := [naming.places(subject, each)[0] for each in casts.late_widenings(subject)]:
        facts.late_widenings += sorted(variables.stored_widenings(subject).intersection(widenings))
