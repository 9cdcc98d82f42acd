"""What the area knows of a file: plain data for its rules and its table."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.areas.workitem.handler import Choice
from kernel_lsp.model.finding import Related
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span


class Divergence(NamedTuple):
    """A branch that parts a group before a barrier."""

    span: Span
    subject: str
    """The barrier, or the call that leads to it, as a message names it."""
    member: str
    """`work-item` or `thread`."""
    group: str
    source: str
    """What the condition differs by."""
    condition: Span
    is_loop: bool
    is_certain: bool
    """Arguments, sizes and data have no say in it."""
    related: tuple[Related, ...]
    is_balanced: bool = False
    """Each arm has as many barriers, and a GPU lets the threads meet at different ones."""
    races: bool = False
    """The threads that skip it meet no other barrier, but touch shared memory."""

    @property
    def cause(self) -> str:
        place = f" on line {self.condition.line}" if self.condition.path == self.span.path and self.span.line else ""
        what = "the way out of the loop" if self.is_loop else "the condition"
        return f"{what}{place} depends on {self.source}"


class Region(NamedTuple):
    """Code that each work-item runs to its end before any goes on."""

    start: Span | None
    """The barrier that opens it; None for the kernel's entry."""
    ends: tuple[Span | None, ...]
    """The barriers that close it; None for the kernel's exit."""


class Saved(NamedTuple):
    """A private value that lives across a barrier."""

    name: str
    """Empty for an intermediate result."""
    span: Span
    size: int
    barriers: tuple[Span, ...]


class Kernel(NamedTuple):
    name: str
    span: Span
    choice: Choice
    regions: tuple[Region, ...]
    saved: tuple[Saved, ...]
    certainty: Certainty

    @property
    def saved_bytes(self) -> int:
        """For one work-item."""
        return sum(value.size for value in self.saved)


@dataclass
class Facts:
    kernels: list[Kernel] = field(default_factory=list)
    divergences: list[Divergence] = field(default_factory=list)
