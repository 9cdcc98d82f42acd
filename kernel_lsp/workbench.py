"""What a worker keeps from one analysis to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Workbench:
    cancelled: Callable[[], bool] = lambda: False
    """Polled between steps and while clang runs; once true, the analysis raises `Cancelled`."""
    interactive: bool = False
    """The same file will come again, so preambles are worth building and keeping."""
    records_inputs: bool = True
    """False for an action whose result is not cached, which spares it the digests of large libraries."""
    kept: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each document, what the frontends want to find again."""

    def forget(self, path: str) -> None:
        self.kept.pop(path, None)
