"""What the area knows of a file: plain data for its rules and its table."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.areas.rule import Problem
from kernel_lsp.model.span import Span


class Origin(Enum):
    STANDARD = auto()
    LIBRARY = auto()
    LINKED = auto()
    """Defined in the module, with the mark of a library."""
    DRIVER = auto()
    MODULE = auto()
    ELSEWHERE = auto()
    """No built-in: another module may define it."""
    NOWHERE = auto()


class Supply(NamedTuple):
    """Where one function or variable of the module comes from."""

    symbol: str
    origin: Origin
    spans: tuple[Span, ...] = ()
    library: str = ""
    pulls_in: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    """What it needs in turn, and nothing supplies."""
    needs: tuple[str, ...] = ()
    """The built-ins that must be linked for it."""


@dataclass
class Facts:
    unresolved: list[Problem] = field(default_factory=list)
    mistyped: list[Problem] = field(default_factory=list)
    unusable_libraries: list[Problem] = field(default_factory=list)
