"""A summary of a file's debug info, for `inspect`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kernel_lsp.model.features import Query
from kernel_lsp.model.report import Table


@dataclass(frozen=True)
class DebugInfoTable(Table):
    producer: str | None
    bytecode_version: int | None
    layout: str | None
    attributes: Mapping[str, int]
    subprograms: tuple[tuple[str | None, str | None, int], ...]
    """Name, file and line."""

    def inspect(self) -> dict[str, Any]:
        summary = {
            "producer": self.producer,
            "bytecode_version": self.bytecode_version,
            "layout": self.layout,
            "attributes": dict(self.attributes),
            "subprograms": [{"name": name, "file": file, "line": line} for name, file, line in self.subprograms],
        }
        return {"mlir": summary}

    def describe(self) -> Iterator[str]:
        if self.bytecode_version is not None:
            yield f"bytecode version {self.bytecode_version} by {self.producer}, attributes as in {self.layout}"
        yield ", ".join(f"{count} {kind}" for kind, count in self.attributes.items()) or "no debug info"
        for name, file, line in self.subprograms:
            yield f"subprogram {name or '(unnamed)'}" + (f" ({file}:{line})" if file else "")

    def defers(self, query: Query) -> bool:
        return self.bytecode_version is None
