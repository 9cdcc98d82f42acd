"""What stood in the way of an analysis."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.model.finding import Fix, Related
from kernel_lsp.model.span import Span


class Cause(NamedTuple):
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()


@dataclass
class Unchecked:
    syntax_errors: list[Cause] = field(default_factory=list)
    """Mistakes in a language for which no other tool reports them."""
    skipped: list[Cause] = field(default_factory=list)
    """Each says what was not checked, and why."""
