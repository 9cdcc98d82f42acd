"""What each scalar parameter controls. Plain data: the rules and the hovers both read it."""

from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span


class Verdict(StrEnum):
    GAINS = "gains"
    LITTLE = "little"
    """A constant takes the place of a register, and no more than a few instructions go."""
    NOTHING = "nothing"
    UNKNOWN = "unknown"
    """It goes where the analysis cannot follow."""


class Control(NamedTuple):
    role: str
    """A key of `PHRASES`."""
    places: tuple[Location, ...]

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(place.line for place in self.places)


PHRASES = {
    "trip-count": "a trip count",
    "branch": "a branch",
    "divisor": "a divisor",
    "stride": "a stride",
    "exponent": "a power",
    "size": "the size of a copy or an array",
    "bound": "a comparison with a value that stays unknown",
    "offset": "an offset in an address",
    "arithmetic": "arithmetic that would fold",
    "escape": "a call or a local object that was not followed",
}
_MOST_LINES = 4


class Advice(NamedTuple):
    name: str
    span: Span
    number: int
    """Its index in an annotation."""
    is_specialized: bool
    is_read: bool
    controls: tuple[Control, ...]
    verdict: Verdict
    hot_loop: Span | None = None
    """An innermost loop whose trip count would be a constant."""
    together_with: tuple[str, ...] = ()
    """The other parameters that this takes, and that are not specialized yet."""

    @property
    def sentence(self) -> str:
        if not self.controls:
            how = "is only an operand, or is stored or printed" if self.is_read else "is never read"
            return f"`{self.name}` controls nothing: it {how}"
        return f"`{self.name}` controls " + ", ".join(PHRASES[each.role] + _where(each.lines) for each in self.controls)


class FunctionAdvice(NamedTuple):
    name: str
    symbol: str
    span: Span
    parameters: tuple[Advice, ...]


def _where(lines: tuple[int, ...]) -> str:
    shown = ", ".join(map(str, lines[:_MOST_LINES])) + (", …" if len(lines) > _MOST_LINES else "")
    return f" (line{'s' * (len(lines) > 1)} {shown})" if lines else ""
