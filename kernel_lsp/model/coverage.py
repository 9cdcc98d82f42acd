"""Whether each kernel was checked."""

from enum import StrEnum
from typing import Any, NamedTuple

from kernel_lsp.model.span import Span


class State(StrEnum):
    """From the best to the worst."""

    CHECKED = "checked"
    GUESSED = "guessed"
    NOT_CHECKED = "not-checked"

    @property
    def rank(self) -> int:
        return list(State).index(self)


class Coverage(NamedTuple):
    name: str
    span: Span
    """Of the kernel's name."""
    state: State = State.CHECKED
    reason: str = ""
    """Why it is not simply checked, or how it was."""

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "line": self.span.line, "state": self.state, "reason": self.reason}
