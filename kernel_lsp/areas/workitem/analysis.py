"""Puts the facts of one file together, from the result of each root."""

from collections.abc import Iterable

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.builtin.program import BODY_PREFIX, hollow_functions, is_opencl_kernel
from kernel_lsp.areas.workitem.facts import Divergence, Facts, Kernel
from kernel_lsp.areas.workitem.program import Program
from kernel_lsp.areas.workitem.root import RootResult, check_root
from kernel_lsp.areas.workitem.table import WorkitemTable
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span


def analyze(unit: Unit) -> Analysis[Facts] | None:
    module = unit.device_module()
    if module is None:
        return None
    program = Program(unit, module)
    results = {name: _checked(program, name) for name in program.roots}
    facts = Facts(divergences=_distinct(each for result in results.values() for each in result.divergences))
    if not program.is_opencl:
        return Analysis(facts)
    certainty = Certainty.EXACT if unit.language.is_llvm else unit.ir().certainty
    # What a kernel would do with the parts that do not compile cannot be told.
    unknown = set() if certainty is Certainty.EXACT else program.calls.reaching(hollow_functions(unit, module))
    others = []
    for name, function in module.functions.items():
        if not function.is_definition or name.startswith(BODY_PREFIX) or not program.is_subject(function):
            continue
        if not is_opencl_kernel(module, function):
            others += [] if unit.language.is_binary else [program.name_span(function)]
        elif name not in unknown and (kernel := (results.get(name) or _checked(program, name)).kernel):
            facts.kernels.append(_with_certainty(unit, kernel, certainty))
    others = [span for span in others if span != unit.start]
    return Analysis(facts, WorkitemTable(tuple(facts.kernels), tuple(others), certainty))


def _checked(program: Program, name: str) -> RootResult:
    program.unit.stop_if_cancelled()
    result = check_root(program, name)
    program.unit.unchecked.skipped += result.skipped
    return result


def _distinct(divergences: Iterable[Divergence]) -> list[Divergence]:
    """Kernels that share a callee, and instances of a template, repeat each other."""
    found: dict[tuple[Span, Span, str], Divergence] = {}
    for divergence in divergences:
        key = divergence.span, divergence.condition, "" if divergence.span.line else divergence.subject
        if key not in found or divergence.is_certain > found[key].is_certain:
            found[key] = divergence
    return list(found.values())


def _with_certainty(unit: Unit, kernel: Kernel, certainty: Certainty) -> Kernel:
    context = unit.context
    is_apart = context.doubted is not None and not any(each.touches(kernel.span) for each in context.doubted)
    if context.elsewhere and is_apart:
        certainty = unit.ir()._replace(of_context=context.elsewhere).certainty
    return kernel._replace(certainty=certainty)
