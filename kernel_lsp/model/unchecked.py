"""The reasons why something was not checked."""

from typing import NamedTuple

from kernel_lsp.model.finding import Fix, Related
from kernel_lsp.model.span import Span


class Cause(NamedTuple):
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()
    owner: Span | None = None
    """The name of the function whose check it cut short. None if it concerns the file."""
    anchor: Span | None = None


class Unchecked(NamedTuple):
    syntax_errors: tuple[Cause, ...] = ()
    """Mistakes in a language for which no other tool reports them."""
    skipped: tuple[Cause, ...] = ()
    """Each says what was not checked, and why."""
