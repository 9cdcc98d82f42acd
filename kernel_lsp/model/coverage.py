"""Whether each kernel was checked."""

from collections.abc import Sequence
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


class Origin(StrEnum):
    """Where a group size comes from."""

    ATTRIBUTE = "attribute"
    LAUNCH = "launch"
    SETTING = "setting"
    TRIAL = "trial"


class GroupSize(NamedTuple):
    extents: tuple[int, ...]
    origin: Origin
    launch: Span | None = None

    @property
    def text(self) -> str:
        """`64`, or `16 by 16`."""
        last = max((axis for axis, extent in enumerate(self.extents) if extent > 1), default=0)
        return " by ".join(map(str, self.extents[: last + 1]))


class MemoryCoverage(NamedTuple):
    """What the memory check ran, and what those runs could not see."""

    sizes: tuple[GroupSize, ...]
    unseen: tuple[str, ...]

    @staticmethod
    def joined(parts: Sequence["MemoryCoverage"]) -> "MemoryCoverage":
        sizes = dict.fromkeys(size for part in parts for size in part.sizes)
        return MemoryCoverage(tuple(sizes), tuple(dict.fromkeys(each for part in parts for each in part.unseen)))

    def as_json(self) -> dict[str, Any]:
        sizes = [{"local_size": list(each.extents), "from": each.origin} for each in self.sizes]
        return {"sizes": sizes, "unseen": list(self.unseen)}


class Coverage(NamedTuple):
    name: str
    span: Span
    """Of the kernel's name."""
    state: State = State.CHECKED
    reason: str = ""
    """Why it is not simply checked, or how it was."""
    memory: MemoryCoverage | None = None

    def as_json(self) -> dict[str, Any]:
        memory = {"memory": self.memory.as_json()} if self.memory else {}
        return {"name": self.name, "line": self.span.line, "state": self.state, "reason": self.reason, **memory}
