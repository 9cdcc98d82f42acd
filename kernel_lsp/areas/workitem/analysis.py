"""Puts the facts of one file together."""

import re

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.builtin.program import BODY_PREFIX, hollow_functions, is_opencl_kernel
from kernel_lsp.areas.workitem.barriers import divergences
from kernel_lsp.areas.workitem.cleared import Cleared
from kernel_lsp.areas.workitem.facts import Divergence, Facts, Kernel, Region
from kernel_lsp.areas.workitem.handler import Traits, choose
from kernel_lsp.areas.workitem.loop_exits import LoopExits
from kernel_lsp.areas.workitem.program import Body, Program
from kernel_lsp.areas.workitem.regions import barriers_of, regions_of, saved_by
from kernel_lsp.areas.workitem.table import WorkitemTable
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.flatten import LARGEST_SIZE, TooLarge
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span

_BARRIER_OR_NOISE = re.compile(
    r'//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\r\n])*"|\b(__syncthreads|__builtin_amdgcn_s_barrier|this_thread_block)',
    re.DOTALL,
)


def analyze(unit: Unit) -> Analysis[Facts] | None:
    if unit.language.is_gpu and not _mentions_a_barrier(unit):
        return None
    module = unit.device_module()
    if module is None:
        return None
    program = Program(unit, module)
    cleared = Cleared(program)
    program.roots = cleared.others()
    bodies = _bodies(program)
    suspects = set(program.roots) - bodies.keys()
    facts = Facts(divergences=_divergences(program, bodies, suspects))
    cleared.keep_all_but(suspects)
    if not program.is_opencl:
        return Analysis(facts)
    certainty = Certainty.EXACT if unit.language.is_llvm else unit.ir().certainty
    # What a kernel would do with the parts that do not compile cannot be told.
    unknown = set() if certainty is Certainty.EXACT else program.calls.reaching(hollow_functions(unit, module))
    unknown |= program.synchronizing - bodies.keys()
    exits = LoopExits(program)
    others = []
    for name, function in module.functions.items():
        if not function.is_definition or name.startswith(BODY_PREFIX) or not program.is_subject(function):
            continue
        if not is_opencl_kernel(module, function):
            others += [] if unit.language.is_binary else [program.name_span(function)]
        elif name not in unknown:
            unit.stop_if_cancelled()
            facts.kernels.append(_kernel(program, function, bodies.get(name), exits, certainty))
    others = [span for span in others if span != unit.start]
    return Analysis(facts, WorkitemTable(tuple(facts.kernels), tuple(others), certainty))


def _mentions_a_barrier(unit: Unit) -> bool:
    """Spares other CUDA and HIP files a compile. Libraries' own barriers are taken to be used rightly."""
    if not unit.may_mention(b"sync", b"barrier", b"this_thread_block"):
        return False
    if any(_BARRIER_OR_NOISE.findall(unit.source.text)):
        return True
    headers = [path for path in unit.ast.includes if unit.is_own(path)] if unit.ast else []
    texts = (unit.files.text(path).text for path in headers)
    return any(any(_BARRIER_OR_NOISE.findall(text)) for text in texts if "sync" in text or "barrier" in text)


def _bodies(program: Program) -> dict[str, Body]:
    try:
        return {name: Body(program, name) for name in program.roots}
    except TooLarge:
        program.unit.skip(
            program.name_span(program.module.functions[program.roots[0]]),
            "barriers and work-item handlers were not checked: with their calls inlined, the kernels are larger than "
            f"the limit of {LARGEST_SIZE // 1_000_000} MB of IR",
        )
        return {}


def _divergences(program: Program, bodies: dict[str, Body], suspects: set[str]) -> list[Divergence]:
    """Adds those with a finding to `suspects`. Kernels that share a callee, and instances, repeat each other."""
    found: dict[tuple[Span, Span, str], Divergence] = {}
    for name, body in bodies.items():
        program.unit.stop_if_cancelled()
        if not body.graph.is_reducible:
            suspects.add(name)
            program.unit.skip(
                program.name_span(body.original),
                f"the barriers of `{program.title(body.original)}` were not checked: a `goto` there enters a loop",
            )
            continue
        for divergence in divergences(body):
            suspects.add(name)
            key = divergence.span, divergence.condition, "" if divergence.span.line else divergence.subject
            if key not in found or divergence.is_certain > found[key].is_certain:
                found[key] = divergence
    return list(found.values())


def _kernel(program: Program, function: Function, body: Body | None, exits: LoopExits, certainty: Certainty) -> Kernel:
    barriers = barriers_of(body) if body else {}
    required = program.sizes(function, "reqd_work_group_size")
    choice = choose(program.unit.settings, Traits(required, bool(barriers), lambda: exits.of(body) if body else ()))
    regions = regions_of(body, barriers) if body else (Region(None, (None,)),)
    saved = saved_by(body, barriers) if body and barriers else ()
    span, context = program.name_span(function), program.unit.context
    is_apart = context.doubted is not None and not any(each.touches(span) for each in context.doubted)
    if context.elsewhere and is_apart:
        certainty = program.unit.ir()._replace(of_context=context.elsewhere).certainty
    return Kernel(program.title(function), span, choice, regions, saved, certainty)
