"""Puts the facts of one file together: the IR decides, the source explains."""

from collections.abc import Iterator
from dataclasses import replace

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.jit.closures import closures, variable_calls
from kernel_lsp.areas.jit.facts import Annotated, Facts
from kernel_lsp.areas.jit.layout import layout_from_source
from kernel_lsp.areas.jit.matching import Matcher, target_from_source
from kernel_lsp.areas.jit.nesting import nested_calls
from kernel_lsp.areas.jit.program import Program, is_stub
from kernel_lsp.areas.jit.release import api_of
from kernel_lsp.areas.jit.run import runs_of, trace_of
from kernel_lsp.areas.jit.scan import Scan
from kernel_lsp.areas.jit.sites import Declaration, Stray
from kernel_lsp.areas.jit.stand_ins import resting_on_a_stand_in
from kernel_lsp.areas.jit.table import JitTable
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.instances import marked_used
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.reach import reaches, unread_headers
from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.clang.ast import Ast
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.frontends.proteus_trace import Run, Trace
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.flag_values import values
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.proteus import Plugin


def analyze_source(unit: Unit) -> Analysis[Facts] | None:
    scan = scan_of(unit) if unit.language.is_c_family and _is_worth_a_parse(unit) else None
    if scan is None or not scan.words.any:
        return None
    facts = _source_facts(unit, scan)
    if facts.plugin is Plugin.ANNOTATES_ALL:
        return None
    facts.targets = [target_from_source(declaration) for declaration in _in_force(unit, facts.declarations)]
    return Analysis(facts, JitTable(unit.path, tuple(facts.targets), is_early=True))


@stage
def analyze(unit: Unit) -> Analysis[Facts] | None:
    return _analyze_module(unit) if unit.language.is_llvm else _analyze_compiled(unit)


def _is_worth_a_parse(unit: Unit) -> bool:
    """Where a compile is sure to follow, it starts now."""
    if any(word in unit.snapshot.data for word in (b'"jit"', b"proteus::")):
        unit.begin_compiling(*unit.sides)
        return True
    is_forced = unit.snapshot.command.plugin is Plugin.ANNOTATES_ALL
    return is_forced or reaches(unit, tuple(ANNOTATION_WORDS))


@stage
def scan_of(unit: Unit) -> Scan | None:
    return _scan(unit, unit.ast) if unit.ast else None


def _scan(unit: Unit, ast: Ast) -> Scan:
    return Scan(ast, unit.is_own, unit.path, unit.snapshot.command.flags)


def _analyze_module(unit: Unit) -> Analysis[Facts] | None:
    if unit.module is None:
        return None
    program = Program(unit.module, lambda _location, start, end: unit.span_in_module(start, end))
    facts = _source_facts(unit, None)
    facts.is_exact = not unit.loaded.error
    matcher = Matcher(program, [], unit.start)
    _add_ir_facts(facts, [matcher], list(matcher.targets()), unit.start)
    if not (facts.targets or facts.annotated or facts.variable_calls):
        return None
    certainty = Certainty.EXACT if facts.is_exact else Certainty.RECOVERED
    facts.runs, facts.trace_problem = _traced(unit, facts.targets)
    return Analysis(
        facts, JitTable(unit.path, tuple(facts.targets), (), certainty, unit.module.triple, runs=facts.runs)
    )


def _traced(unit: Unit, targets: list[Target]) -> tuple[dict[str, Run], str | None]:
    trace, problem = trace_of(unit) if targets else (Trace(), None)
    return runs_of(trace, targets), problem


def _analyze_compiled(unit: Unit) -> Analysis[Facts] | None:
    if not _is_worth_a_parse(unit):
        return None
    scan = scan_of(unit)
    is_forced = unit.snapshot.command.plugin is Plugin.ANNOTATES_ALL
    if scan and not (scan.words.any or (is_forced and unit.language.is_gpu)):
        # Nothing to compile for, unless a header that was not found has an annotation.
        return Analysis(None, skipped=tuple(unread_headers(unit, scan.ast)))
    compiled = [unit.ir(side) for side in unit.sides]
    if compiled[0].is_restructured and (repaired := unit.parse(compiled[0].texts)):
        scan = _scan(unit, repaired)
    facts = _source_facts(unit, scan)
    facts.is_exact = all(side.is_whole for side in compiled)
    declarations = scan.declarations if scan else []
    matchers = [matcher_for(unit, side.module, declarations) for side in compiled if side.module]
    intact = all(side.types_intact for side in compiled)
    facts.declarations_intact = intact
    emitted = [target for matcher in matchers for target in matcher.targets(types_intact=intact)]
    if is_forced:
        facts.overridden = [each for each in emitted if not (scan and scan.is_proteus_own(each.declaration.span.path))]
        emitted = [target for matcher in matchers for target in matcher.bare_kernels(types_intact=intact)]
    _add_ir_facts(facts, matchers, emitted, unit.start)
    if is_forced:
        facts.declarations, facts.strays, facts.annotated = [], [], []
    facts.targets += _unemitted(unit, facts)
    facts.runs, facts.trace_problem = _traced(unit, facts.targets)
    everything = tuple(target for target in facts.targets if unit.is_subject(target.declaration.span.path))
    if scan:
        _drop_proteus_own(facts, scan)
    host = unit.invocation()
    certainty = next((side.certainty for side in compiled if side.errors), unit.context.certainty)
    skipped = [cause for side in compiled for cause in side.skipped]
    if unsure := resting_on_a_stand_in(unit, everything):
        certainty = Certainty.RECOVERED if certainty is Certainty.EXACT else certainty
        function, library = unsure
        message = f"its symbol or layout depends on {library}, whose headers were not found: install it, or its SDK"
        skipped.append(Cause(function.declaration.span, f"this function is in no manifest, since {message}"))
    table = JitTable(unit.path, everything, tuple(facts.closures), certainty, host.target, host.cxx_library)
    return Analysis(facts, replace(table, plugin=facts.plugin, runs=facts.runs), tuple(skipped))


def matcher_for(unit: Unit, module: Module, declarations: list[Declaration]) -> Matcher:
    def place(location: Location | None, _start: int, _end: int) -> Span | None:
        if location is None or not location.line:
            return None
        span = unit.span_at(location._replace(path=normalized(location.path)))
        return span if span.start < span.end else None

    return Matcher(Program(module, place), declarations, unit.start)


def _source_facts(unit: Unit, scan: Scan | None) -> Facts:
    command = unit.snapshot.command
    facts = Facts(unit.path, unit.files.text, command.optimization, api=api_of(unit), plugin=command.plugin)
    libraries = values(command.flags, "-isystem")
    facts.is_library = lambda path: (
        not is_within(path, unit.snapshot.root) or any(is_within(path, each) for each in libraries)
    )
    if scan:
        facts.declarations = [each for each in scan.declarations if not scan.is_proteus_own(each.span.path)]
        facts.strays = [stray for stray in scan.strays if not scan.is_proteus_own(stray.attribute.span.path)]
    return facts


def _add_ir_facts(facts: Facts, matchers: list[Matcher], targets: list[Target], whole_file: Span) -> None:
    facts.programs = {matcher.program.side: matcher.program for matcher in matchers}
    host = facts.programs.get(Side.HOST)
    stubs = host.stubs if host else {}
    facts.targets = [target._replace(stub=stubs.get(target.symbol or "")) for target in targets]
    facts.annotated = [row for matcher in matchers for row in _annotated(matcher, facts.strays)]
    if host:
        facts.variable_calls = list(variable_calls(host, facts.declarations, facts.api, whole_file))
        facts.nested_calls = list(nested_calls(host, targets, facts.api))
    if any(declaration.is_lambda for declaration in facts.declarations):
        facts.closures = list(closures(matchers, facts.variable_calls, targets, facts.path))


def _annotated(matcher: Matcher, strays: list[Stray]) -> Iterator[Annotated]:
    program = matcher.program
    module = program.module
    for symbol, entries in program.entries.items():
        function, variable = module.functions.get(symbol), module.variable(symbol)
        is_variable = bool(variable and not variable.is_alias and program.behind_handle(symbol) == symbol)
        declaration = matcher.declaration_of(function) if function else None
        is_kernel = is_stub(symbol) or bool(function and module.is_kernel(function))
        name = declaration.name if declaration else qualified_name(symbol)
        for entry, attribute in zip(entries, matcher.attributes_of(symbol, declaration), strict=True):
            place = (normalized(entry.location.path), entry.location.line, entry.name)
            spans = (stray.attribute.span for stray in strays if (*stray.location[:2], stray.attribute.name) == place)
            span = next(spans, attribute.span) if is_variable else attribute.span
            yield Annotated(program.side, symbol, name, entry.name, span, is_variable, is_kernel)


def _in_force(unit: Unit, declarations: list[Declaration]) -> list[Declaration]:
    """One for each annotated function of this file: its definition, or else its last declaration."""
    chosen: dict[object, Declaration] = {}
    for declaration in declarations:
        key = declaration.identity or declaration.location
        if key not in chosen or chosen[key].body is None:
            chosen[key] = declaration
    return [each for each in chosen.values() if each.is_annotated and each.span.path == unit.path]


def _unemitted(unit: Unit, facts: Facts) -> list[Target]:
    """Code that nothing uses is checked too: from IR where clang can be made to emit it, else from the source."""
    emitted = {target.declaration.identity or target.declaration.location for target in facts.targets}
    left = [each for each in _in_force(unit, facts.declarations) if (each.identity or each.location) not in emitted]
    forced = _force(unit, [each for each in left if _needs_code(each)]) if facts.is_exact else []
    done = {target.declaration.location for target in forced}
    return [*forced, *(target_from_source(each) for each in left if each.location not in done)]


def _needs_code(declaration: Declaration) -> bool:
    can_be_emitted = declaration.body is not None and not (declaration.is_template or declaration.is_lambda)
    return can_be_emitted and bool(declaration.calls or not layout_from_source(declaration).is_complete)


def _force(unit: Unit, declarations: list[Declaration]) -> list[Target]:
    if not declarations:
        return []
    data = SourceText(unit.path, unit.written[unit.path]).edited(
        marked_used(unit.source, each.extent.start, each.location.line - each.span.line) for each in declarations
    )
    wanted = {declaration.location for declaration in declarations}
    targets = []
    for side in unit.sides:
        if (ir := unit.compile({**unit.texts, unit.path: data}, side).ir) is not None:
            matcher = matcher_for(unit, Module(SourceText(unit.path, ir)), declarations)
            found = [target for target in matcher.targets() if target.declaration.location in wanted]
            targets += [target._replace(symbol=None) for target in found]
            wanted -= {target.declaration.location for target in found}
    return targets


def _drop_proteus_own(facts: Facts, scan: Scan) -> None:
    def is_users(span: Span) -> bool:
        return span.path == facts.path or not scan.is_proteus_own(span.path)

    facts.targets = [target for target in facts.targets if is_users(target.declaration.span)]
    facts.annotated = [row for row in facts.annotated if is_users(row.span)]
    facts.variable_calls = [call for call in facts.variable_calls if is_users(call.span)]
