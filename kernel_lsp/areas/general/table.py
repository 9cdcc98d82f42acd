"""What a report says of the file as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kernel_lsp.model.features import Query
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span
from kernel_lsp.project.context import Surroundings


@dataclass(frozen=True)
class ContextTable(Table):
    """How the file's context was found."""

    steps: tuple[str, ...]
    flags: tuple[str, ...]
    surroundings: Surroundings

    def inspect(self) -> dict[str, Any]:
        return {"context": list(self.steps)}

    def describe(self) -> Iterable[str]:
        return (f"context: {step}" for step in self.steps)


@dataclass(frozen=True)
class ProgramsTable(Table):
    """The stretches of a Python file that are a kernel's text."""

    extents: tuple[Span, ...]

    def defers(self, query: Query) -> bool:
        return any(each.touches(query.span) for each in self.extents)


@dataclass(frozen=True)
class JoinedTable(Table):
    """The lists of several tables of one kind, as one."""

    parts: tuple[Table, ...]
    switched_off: tuple[Table, ...] = ()
    """Of code that no known build compiles. `inspect` keeps it apart."""

    def inspect(self) -> dict[str, Any]:
        apart = _merged(part.inspect() for part in self.switched_off)
        emptied = {key: type(value)() for key, value in apart.items()}
        return emptied | _merged(part.inspect() for part in self.parts) | ({"switched_off": apart} if apart else {})

    def manifest(self) -> dict[str, Any]:
        return _merged(part.manifest() for part in self.parts)


def _merged(objects: Iterable[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in (item for each in objects for item in each.items()):
        earlier = merged.setdefault(key, value)
        if isinstance(value, list):
            merged[key] = [*earlier, *(item for item in value if item not in earlier)]
        elif isinstance(value, dict):
            merged[key] = _merged((earlier, value))
        elif key == "certainty" and value != "exact":
            merged[key] = value
    return merged
