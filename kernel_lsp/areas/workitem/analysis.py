"""Checks each root of a file's device code, and says of each kernel whether that could be done."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from kernel_lsp.areas.area import Analysis, FunctionFacts
from kernel_lsp.areas.builtin.program import BODY_PREFIX, is_opencl_kernel
from kernel_lsp.areas.workitem.facts import Facts, Kernel
from kernel_lsp.areas.workitem.program import Program, program_of, reaching_cut_bodies
from kernel_lsp.areas.workitem.root import check_root
from kernel_lsp.areas.workitem.table import WorkitemTable
from kernel_lsp.compilation.instances import device_code, spread
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

_MOST_INSTANCES = 24

# Cache controls, and built-ins that only IGC has.
_OF_INTELS_GPUS = ("!{i32 6442, ", "!{i32 6443, ", "@llvm.genx.", "2DBlock", "_2d_block_")


def analyze(unit: Unit) -> Analysis[Facts]:
    module, skipped, trials = device_code(unit)
    if module is None:
        return Analysis(None, skipped=skipped, kernels=_kernels_of_invalid_ir(unit))
    program = program_of(unit)
    assert program
    own = [
        each
        for each in module.functions.values()
        if each.is_definition and not each.name.startswith(BODY_PREFIX) and program.is_own(each)
    ]
    kernels = {each.name for each in own if program.is_kernel(each) and program.is_subject(each)}
    broken = reaching_cut_bodies(program)
    functions, coverage, handled, causes = [], [], [], list(skipped)
    for span, name, is_sample in _to_check(program, kernels):
        unit.stop_if_cancelled()
        function, result = module.functions[name], check_root(program, name)
        trial = trials.get(span.line, "") if span.path == unit.path else ""
        if result.divergences:
            functions.append(FunctionFacts(span, Facts(divergences=list(result.divergences)), trial))
        causes += (cause._replace(owner=span) for cause in result.skipped)
        if name in kernels:
            cause = broken.get(name) or next(iter(result.skipped), None)
            is_sample = is_sample or (span.path == unit.path and span.line in trials)
            kernel = Coverage(program.title(function), span, reason="some of its instances were checked" * is_sample)
            coverage.append(_coverage(unit, kernel, cause, trial))
        # What a kernel would do with the parts that do not compile cannot be told.
        if result.kernel and name in kernels and name not in broken:
            handled.append(_with_certainty(unit, result.kernel))
    table = None
    if program.is_opencl:
        others = (each for each in own if program.is_subject(each) and not is_opencl_kernel(module, each))
        spans = map(program.name_span, others)
        is_for_a_gpu = unit.language.is_llvm and (
            module.triple.startswith(("nvptx", "amdgcn")) or any(each in module.text for each in _OF_INTELS_GPUS)
        )
        places = tuple(span for span in spans if span != unit.start)
        table = WorkitemTable(tuple(handled), places, _certainty(unit), is_for_a_gpu)
    return Analysis(Facts(kernels=handled), table, tuple(causes), kernels=tuple(coverage), functions=tuple(functions))


def _to_check(program: Program, kernels: set[str]) -> Iterator[tuple[Span, str, bool]]:
    """Each root with the place of its name, and whether it is one of a sample of a template's many instances."""
    instances: dict[tuple[Span, str], list[str]] = defaultdict(list)
    for function in sorted(
        map(program.module.functions.__getitem__, kernels.union(program.roots)), key=attrgetter("start")
    ):
        instances[program.name_span(function), program.title(function)].append(function.name)
    for (span, _), names in instances.items():
        if program.unit.context.is_in_focus(span):
            yield from ((span, name, len(names) > _MOST_INSTANCES) for name in spread(names, _MOST_INSTANCES))


def _kernels_of_invalid_ir(unit: Unit) -> tuple[Coverage, ...]:
    if not (unit.language.is_llvm and unit.module and unit.loaded.error):
        return ()
    program, reason = Program(unit, unit.module), f"LLVM rejects the file: {unit.loaded.error.message}"
    kernels = (each for each in unit.module.functions.values() if each.is_definition and program.is_kernel(each))
    return tuple(Coverage(program.title(each), program.name_span(each), State.NOT_CHECKED, reason) for each in kernels)


def _coverage(unit: Unit, kernel: Coverage, cause: Cause | None, trial: str) -> Coverage:
    if cause:
        return kernel._replace(state=State.NOT_CHECKED, reason=cause.message)
    if unit.context.guess and _is_doubted(unit, kernel.span):
        return kernel._replace(state=State.GUESSED, reason=f"checked only on a guess, with {unit.context.guess}")
    return kernel._replace(reason=f"checked with the trial arguments {trial}") if trial else kernel


def _is_doubted(unit: Unit, span: Span) -> bool:
    return unit.context.guessed_code is None or any(each.touches(span) for each in unit.context.guessed_code)


def _certainty(unit: Unit) -> Certainty:
    return Certainty.EXACT if unit.language.is_llvm else unit.ir().certainty


def _with_certainty(unit: Unit, kernel: Kernel) -> Kernel:
    if unit.context.elsewhere and not _is_doubted(unit, kernel.span):
        return kernel._replace(certainty=unit.ir()._replace(of_context=unit.context.elsewhere).certainty)
    return kernel._replace(certainty=_certainty(unit))
