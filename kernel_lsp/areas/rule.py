"""A rule is one thing in one place: its code, default severity, page and check."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Generic, NamedTuple, TypeVar

from kernel_lsp.model.finding import Finding, Fix, Related, Severity
from kernel_lsp.model.span import Span

Facts = TypeVar("Facts")


class Problem(NamedTuple):
    """A finding, less what its rule already says."""

    span: Span
    message: str
    fixes: tuple[Fix, ...] = ()
    related: tuple[Related, ...] = ()
    severity: Severity | None = None
    """Set where this case is milder or graver than the rule's default."""
    anchor: Span | None = None
    owner: Span | None = None
    fault: Hashable = None


@dataclass(frozen=True)
class Rule(Generic[Facts]):
    code: str
    severity: Severity
    check: Callable[[Facts], Iterable[Problem]]

    @property
    def page(self) -> str:
        """Markdown: a one-line summary, why it matters, then `## Example` and `## Instead`, which run as tests."""
        return inspect.cleandoc(self.check.__doc__ or "")

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    def findings(self, facts: Facts | None) -> Iterator[Finding]:
        for found in () if facts is None else self.check(facts):
            severity = found.severity or self.severity
            yield Finding(
                self.code,
                severity,
                found.message,
                found.span,
                found.fixes,
                found.related,
                found.anchor,
                found.owner,
                found.fault,
            )


def rule(code: str, severity: Severity) -> Callable[[Callable[[Facts], Iterable[Problem]]], Rule[Facts]]:
    """Makes a rule of a module's `check` function, whose docstring is the rule's page."""
    return lambda check: Rule(code, severity, check)


def rule_modules(area: str) -> list[ModuleType]:
    package = importlib.import_module(f"kernel_lsp.areas.{area}.rules")
    names = (found.name for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."))
    return list(map(importlib.import_module, names))
