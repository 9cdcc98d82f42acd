"""A file's IR as an optimized build hands it to Proteus, and the errors that would stop that build."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

from kernel_lsp.areas.jit import AREA as JIT
from kernel_lsp.areas.jit.analysis import analyze
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.opening import open_unit
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.clang.driver import CompileError, compile_to_ir
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.loading import Loaded
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

# Unlike the IR that the checks read, this has aliasing and lifetime information, and its functions may be inlined.
_FOR_THE_OPTIMIZER = ("-Xclang", "-O3", "-Xclang", "-disable-llvm-passes", "-fomit-frame-pointer")


class Build:
    """One run of clang for each side. The source is parsed as well only for what the IR does not tell."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.unit = unit = Unit(snapshot, WorkerState(records_inputs=False))
        if not (unit.language.is_c_family or unit.language.is_llvm):
            raise UserError("Proteus specializes only C, C++, CUDA, HIP and LLVM IR, so this file has no preview")
        if unit.unreadable:
            raise UserError(unit.unreadable.message)
        self._build()
        # Finding a context takes a parse, which a file that builds as it stands can do without.
        if self.errors or not self.targets:
            found = open_unit(snapshot, unit.state)
            if found.context.steps or found.context.reduced:
                self.unit = found
                self._build()

    def _build(self) -> None:
        self.modules: dict[Side, Module] = {}
        self.errors = self._load() if self.unit.language.is_llvm else self._compile()
        self.targets: dict[tuple[Side, str | None], Target] = {}
        if not self.errors:
            self._read_annotations()

    def _load(self) -> list[Finding]:
        if module := self.unit.module:
            self.modules[Side.DEVICE if module.triple.startswith(("nvptx", "amdgcn")) else Side.HOST] = module
        error = self.unit.loaded.error
        return [Finding("syntax-error", Severity.ERROR, error.message, error.span)] if error else []

    def _compile(self) -> list[Finding]:
        unit = self.unit
        commands = {side: (*unit.invocation(side).driver, *_FOR_THE_OPTIMIZER) for side in unit.sides}
        with ThreadPoolExecutor(len(commands)) as threads:
            running = {
                side: threads.submit(compile_to_ir, unit.main, command, unit.texts, unit.state.cancelled)
                for side, command in commands.items()
            }
            native.binding()  # Loaded while clang runs.
        for side, future in running.items():
            outcome = future.result()
            if outcome.ir is None:
                return list(map(self._finding, outcome.errors))
            self.modules[side] = Module(SourceText(unit.path, outcome.ir))
        return []

    def _finding(self, error: CompileError) -> Finding:
        place = next((place for place in error.places if self.unit.is_own(place.path)), None)
        return Finding(
            "syntax-error", Severity.ERROR, error.message, self.unit.span_at(place) if place else self.unit.start
        )

    def _read_annotations(self) -> None:
        is_suspect = False
        for side, module in self.modules.items():
            facts = self._facts_of(module)
            self.targets.update({(side, target.symbol): target for target in (facts.targets if facts else ())})
            is_suspect = is_suspect or bool(_errors(facts))
        if is_suspect:
            self.errors = _errors(self.source_facts)

    def _facts_of(self, module: Module) -> Facts | None:
        if self.unit.language.is_llvm:
            return self.source_facts
        snapshot = replace(self.unit.snapshot, data=module.source.data, language=Language.LLVM_IR)
        as_ir = Unit(snapshot, self.unit.state)
        as_ir.loaded = Loaded(module, None)
        found = analyze(as_ir)
        return found.facts if found else None

    @cached_property
    def source_facts(self) -> Facts | None:
        """As `check` sees the file, at the price of compiling it again."""
        found = analyze(self.unit)
        return found.facts if found else None


def _errors(facts: Facts | None) -> list[Finding]:
    findings = (finding for rule in JIT.rules for finding in rule.findings(facts))
    return list(dict.fromkeys(finding for finding in findings if finding.severity is Severity.ERROR))
