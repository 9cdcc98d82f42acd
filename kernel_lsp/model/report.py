"""The result of analysing one file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar

from kernel_lsp.model.coverage import Coverage
from kernel_lsp.model.features import Hover, InlayHint, Lens, Query, Symbol
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.span import Span

NOT_CHECKED = "not-checked"


class Certainty(StrEnum):
    EXACT = "exact"
    RECOVERED = "recovered"
    """From a copy of the file with the parts that do not compile taken out."""
    GUESSED = "guessed"
    """From a value or a switch that nothing in the project gives."""


class Table:
    """One area's results for one file, and how to present them.

    Tables travel from the workers to the front doors and into the cache, so a subclass is plain data in a module
    that imports no native code. `at` is always a place in the checked file.
    """

    OWNERS: ClassVar[Mapping[str, Callable[[Any], Span]]] = {}
    """For each field that is a tuple of rows: a place in the function that a row belongs to. An edit keeps the rows of
    the functions that it cannot affect, provided that all other fields stay the same."""

    def inspect(self) -> dict[str, Any]:
        """This area's keys of `inspect --output-format json`."""
        return {}

    def describe(self) -> Iterable[str]:
        """This area's lines of `inspect --output-format text`."""
        return ()

    def manifest(self) -> dict[str, Any]:
        """This area's keys of the manifest: exact results only, and empty with nothing to record."""
        return {}

    def defers(self, query: Query) -> bool:
        """Whether the area's `answer` has something for this query, which the table is too small to hold."""
        return False

    def hover(self, at: Span) -> Hover | None:
        return None

    def definitions(self, at: Span) -> Iterable[Span]:
        return ()

    def references(self, at: Span) -> Iterable[Span]:
        return ()

    def inlay_hints(self, within: Span) -> Iterable[InlayHint]:
        return ()

    def lenses(self, path: str) -> Iterable[Lens]:
        return ()

    def symbols(self, path: str) -> Iterable[Symbol]:
        return ()


@dataclass(frozen=True)
class Report:
    path: str
    findings: tuple[Finding, ...] = ()
    """Sorted, with the settings' selection and severities and the suppression comments applied."""
    tables: tuple[Table, ...] = ()
    inputs: Mapping[str, str | None] = field(default_factory=dict)
    """The `digest` of each other file that was read; None for a path that was looked for and is absent."""
    final: bool = True
    """False for the early report, which has only what the source shows."""
    awaits_tables: bool = False
    """It is not final only for lack of the tables, which take longer to put together than the findings."""
    buildable: bool = True
    """No rule found an error, whether or not the settings show it."""
    complete: bool = True
    """Nothing was left unchecked, whether or not the settings show the note."""
    transient: bool = False
    """Made by a crash or a limit, not by the file's text alone, so it is never cached."""
    coverage: tuple[Coverage, ...] = ()
    """One for each kernel in the file."""

    @property
    def has_errors(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)


def unchecked_report(path: str, reason: str) -> Report:
    """The report on a file that could not be looked at."""
    note = Finding(NOT_CHECKED, Severity.INFO, f"nothing was checked: {reason}", Span(path, 1, 1, 1, 1))
    return Report(path, (note,), complete=False)
