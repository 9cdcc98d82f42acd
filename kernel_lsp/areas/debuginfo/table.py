"""A summary of a file's debug info, for `inspect`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from kernel_lsp.model.features import Query
from kernel_lsp.model.report import Table

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.facts import Facts


class Subprograms(NamedTuple):
    """In columns, which pass between processes several times faster than rows."""

    names: tuple[str | None, ...]
    files: tuple[str | None, ...]
    lines: tuple[int, ...]


@dataclass(frozen=True)
class DebugInfoTable(Table):
    producer: str | None
    bytecode_version: int | None
    layout: str | None
    attributes: Mapping[str, int]
    listed: Subprograms

    @property
    def subprograms(self) -> tuple[tuple[str | None, str | None, int], ...]:
        return tuple(zip(*self.listed, strict=True))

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
        return True


def summary_of(facts: "Facts") -> tuple[dict[str, int], Subprograms]:
    whole = [each for each in facts.used("di_subprogram") if not each.is_reference]
    return dict(sorted(Counter(each.kind for each in facts.document.used).items())), Subprograms(
        tuple(each.get("name") for each in whole),
        tuple(each.get("file") and each.get("file").get("name") for each in whole),
        tuple(each.get("line", 0) for each in whole),
    )
