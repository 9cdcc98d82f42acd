"""What the front doors ask of a preview, and what they get. Plain data."""

from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.model.finding import Finding

GRID, BLOCK = "gridDim", "blockDim"


class Request(NamedTuple):
    function: str
    values: tuple[tuple[str, str], ...] = ()
    """An empty value leaves its parameter unspecialized."""
    listing: str | None = None
    """"ir" or "assembly", if the code itself is wanted."""
    edits_offer: bool = False
    """The values began as the ones that were found, so one that is unchanged keeps its source."""


class Source(StrEnum):
    COMMAND = "command"
    SETTINGS = "settings"
    TRACE = "trace"
    CALL = "call site"


class Choice(NamedTuple):
    name: str
    value: str
    source: Source
    place: str = ""
    """Of the call, as `file:line`."""
    is_annotated: bool = True


class Offer(NamedTuple):
    """What is known before the user is asked."""

    function: str
    values: tuple[Choice, ...]
    missing: tuple[str, ...]


class Counts(NamedTuple):
    instructions: int
    loops: int
    branches: int
    divisions: int
    """By something other than an integer constant."""
    loads: int


class Change(NamedTuple):
    path: str
    line: int
    kind: str
    message: str


class LineCount(NamedTuple):
    path: str
    line: int
    before: int
    after: int


class Preview(NamedTuple):
    function: str
    symbol: str
    path: str
    triple: str
    processor: str
    values: tuple[Choice, ...]
    notes: tuple[str, ...]
    before: Counts
    after: Counts
    changes: tuple[Change, ...]
    lines: tuple[LineCount, ...]
    listings: tuple[str, str] | None


class Refusal(NamedTuple):
    """The file has errors, so the real build would not get as far as specializing."""

    errors: tuple[Finding, ...]
