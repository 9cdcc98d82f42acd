"""What the area found in one kernel: plain data for its rules."""

from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from kernel_lsp.areas.rule import Problem
from kernel_lsp.model.coverage import GroupSize, Origin
from kernel_lsp.model.finding import Fix, Related, Severity
from kernel_lsp.model.span import Span


def line_of(span: Span, seen_from: Span) -> str:
    """`line 9`, and its file if that is another."""
    name = span.path.replace("\\", "/").rpartition("/")[2]
    return f"line {span.line}" if span.path == seen_from.path else f"line {span.line} of {name}"


class Witness(NamedTuple):
    """What all faults have: one thread at one place, in one run."""

    span: Span
    size: GroupSize
    member: str
    """`thread` or `work-item`."""
    thread: str
    """Such as `thread 3`."""
    is_certain: bool
    """It depends on no value that we chose."""
    related: tuple[Related, ...] = ()

    def where(self, other: Span) -> str:
        if other == self.span:
            return "here"
        return "on this line" if other[:2] == self.span[:2] else f"on {line_of(other, self.span)}"

    def problem(
        self,
        message: str,
        *related: Related,
        fixes: tuple[Fix, ...] = (),
        is_mild: bool = False,
        topic: str | Span | None = None,
    ) -> Problem:
        """Findings of one `topic` at one place are one fault. For a race it is the line that a barrier would follow."""
        size = self.size
        origin = {Origin.ATTRIBUTE: "as the kernel requires", Origin.SETTING: "from `launch.local-size`"}.get(
            size.origin, f"as launched on {line_of(size.launch, self.span)}" if size.launch else "a trial size"
        )
        launch = (Related(size.launch, "the launch that gives the size"),) if size.launch else ()
        return Problem(
            self.span,
            f"with {size.text} {self.member}{'s' * (prod(size.extents) > 1)} ({origin}), {message}",
            fixes,
            (*related, *self.related, *launch),
            None if self.is_certain and not is_mild else Severity.WARNING,
            fault=(
                "memory",
                topic,
                self.span._replace(column=0, end_column=0) if isinstance(topic, Span) else self.span,
            ),
        )


class Race(NamedTuple):
    witness: Witness
    verb: str
    cell: str
    other_thread: str
    other_verb: str
    other_span: Span
    when: str = ""
    """Of the other access: `in the loop's next turn`."""
    is_one_step: bool = False
    """Both are one instruction, or one update, so no barrier helps."""
    is_global: bool = False
    is_in_a_warp: bool = False
    cells: int = 0
    """If the address is unknown and the writers outnumber the cells: how many those are."""
    fence: Span | None = None
    """A barrier between them that does not order local memory."""
    barrier_after: Span | None = None
    fixes: tuple[Fix, ...] = ()

    @property
    def collision(self) -> str:
        witness, when = self.witness, f", {self.when}" if self.when else ""
        if self.other_span == witness.span and self.verb == self.other_verb and not when:
            return f"{self.other_thread} and {witness.thread} both {self.verb.removesuffix('s')} {self.cell} here"
        return (
            f"{witness.thread} {self.verb} {self.cell} here while {self.other_thread} {self.other_verb} it "
            f"{witness.where(self.other_span)}{when}"
        )

    @property
    def other(self) -> Related:
        return Related(self.other_span, f"{self.other_thread} {self.other_verb} it here")


class Overrun(NamedTuple):
    witness: Witness
    verb: str
    cell: str
    extent: str
    """Such as "`tile` has 32 elements"."""
    is_masked: bool = False
    """The index is the greatest that a mask or a remainder allows."""


class Garbage(NamedTuple):
    witness: Witness
    cell: str
    use: Span


class MaskFault(NamedTuple):
    witness: Witness
    function: str
    mask: int | None = None
    absent: str = ""
    """The thread that the mask names and that never arrives, or that a shuffle reads from.

    Empty if the mask lacks the caller.
    """
    later: Span | None = None
    """The barrier that the absent thread waits at, or the use of the shuffled value."""
    is_missing: bool = False
    """The group has no such thread."""


class UnequalCopy(NamedTuple):
    witness: Witness
    function: str
    argument: str
    other_thread: str


class WideAccess(NamedTuple):
    span: Span
    array: str
    needed: int
    declared: int
    is_likely_aligned: bool
    """Nothing promises it, but the usual layout gives it."""


class FixedOverrun(NamedTuple):
    """A constant index past the end of a private array, which no run sees: the optimizer drops the access."""

    span: Span
    array: str
    position: int
    length: int


@dataclass
class Facts:
    is_opencl: bool = False
    has_lockstep: bool = False
    """The target's warps do run in lockstep."""
    races: list[Race] = field(default_factory=list)
    overruns: list[Overrun] = field(default_factory=list)
    fixed_overruns: list[FixedOverrun] = field(default_factory=list)
    garbage: list[Garbage] = field(default_factory=list)
    masks: list[MaskFault] = field(default_factory=list)
    narrow_ballots: list[Span] = field(default_factory=list)
    copies: list[UnequalCopy] = field(default_factory=list)
    wide_accesses: list[WideAccess] = field(default_factory=list)
    late_widenings: list[Span] = field(default_factory=list)
