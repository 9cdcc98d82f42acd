"""What an area offers to the engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple

from kernel_lsp.areas.rule import Facts, Rule, rule_modules
from kernel_lsp.model.coverage import Coverage
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class FunctionFacts(NamedTuple, Generic[Facts]):
    """What the check of one function found, wherever that stands."""

    owner: Span
    facts: Facts
    trial: str = ""
    """The template arguments that we chose for it."""


class Analysis(NamedTuple, Generic[Facts]):
    facts: Facts | None
    """What the rules read; None if they have nothing to check. It stays in the worker."""
    table: Table | None = None
    skipped: tuple[Cause, ...] = ()
    syntax_errors: tuple[Cause, ...] = ()
    kernels: tuple[Coverage, ...] = ()
    """The kernels that it looked at."""
    functions: tuple[FunctionFacts[Facts], ...] = ()


class Area(ABC, Generic[Facts]):
    """A package with an `AREA` of this class, and a module under `rules/` for each rule.

    The front doors import the rules for their pages, so native code is imported inside the methods below.
    """

    name: str
    languages: frozenset[Language]

    @cached_property
    def rules(self) -> tuple[Rule[Facts], ...]:
        return tuple(module.check for module in rule_modules(self.name))

    def analyze_source(self, unit: "Unit") -> Analysis[Facts] | None:
        """What can be told at once, without generating IR. It must not contradict `analyze`."""
        return None

    @abstractmethod
    def analyze(self, unit: "Unit") -> Analysis[Facts] | None:
        """All that can be told; None if the file holds nothing for this area."""

    def findings(self, analysis: Analysis[Facts]) -> Iterator[Finding]:
        if analysis.facts is not None:
            yield from (
                self.placed(found, analysis.facts) for rule in self.rules for found in rule.findings(analysis.facts)
            )
        for function in analysis.functions:
            yield from (self._owned(found, function) for rule in self.rules for found in rule.findings(function.facts))

    def _owned(self, finding: Finding, function: FunctionFacts[Facts]) -> Finding:
        """Functions that share a callee, and instances of a template, show the same fault."""
        fault = self.name, finding.span, None if finding.span.line else finding.message
        finding = finding._replace(owner=function.owner, fault=finding.fault or fault)
        if not function.trial:
            return finding
        severity = Severity.WARNING if finding.severity is Severity.ERROR else finding.severity
        return finding._replace(
            severity=severity, message=f"with the trial arguments {function.trial}, {finding.message}"
        )

    def placed(self, finding: Finding, facts: Facts) -> Finding:
        """Lets an area show a finding somewhere else than its rule put it."""
        return finding

    def answer(self, unit: "Unit", query: Query) -> Answer:
        return Answer()
