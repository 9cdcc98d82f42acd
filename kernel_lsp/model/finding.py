"""What a check reports, and the edits that would mend it."""

from collections.abc import Hashable
from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.model.span import Span


class Severity(StrEnum):
    ERROR = "error"
    """The real compiler aborts, or the program is wrong."""
    WARNING = "warning"
    """It builds, but not as the author meant."""
    INFO = "info"
    """Something was not checked, or advice."""


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool = False
    """There is no other sensible reading, so `check --fix` may apply it unasked."""


class Related(NamedTuple):
    span: Span
    message: str


class BinaryPlace(NamedTuple):
    """A place in a file that has no lines. What is not known is empty."""

    function: str = ""
    instruction: str = ""
    source: str = ""
    """The file and line that its debug info names."""

    @property
    def words(self) -> str:
        """To end a message with."""
        code = ": ".join(
            filter(None, [self.function and f"in `{self.function}`", self.instruction and f"`{self.instruction}`"])
        )
        words = ", ".join(filter(None, [code, self.source and f"at {self.source}"]))
        return words and f" ({words})"


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    """Plain text; names stand in backticks."""
    span: Span
    fixes: tuple[Fix, ...] = ()
    related: tuple[Related, ...] = ()
    anchor: Span | None = None
    """Where the checked file leads to `span`, if that lies in another file. Editors show the finding there."""
    owner: Span | None = None
    """A place in the function whose check found it, if `span` may lie in another."""
    fault: Hashable = None
    """Findings with the same value, other than None, are one fault that several functions show."""
    place: BinaryPlace | None = None
    """In bitcode and SPIR-V. The message ends with its words."""
