"""A module's built-ins, as `inspect`, manifests and hovers show them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from kernel_lsp.areas.builtin.facts import Origin, Supply
from kernel_lsp.areas.builtin.mangling import spelled
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover
from kernel_lsp.model.report import Certainty, Table
from kernel_lsp.model.span import Span

_MOST_NAMES = 12
_VERDICT = {
    Origin.STANDARD: "is a built-in of the OpenCL standard",
    Origin.LIBRARY: "is a built-in from {library}",
    Origin.LINKED: "is a built-in that was linked in from {library}",
    Origin.DRIVER: "is a built-in that the driver supplies",
    Origin.MODULE: "is no built-in: this module defines it",
    Origin.ELSEWHERE: "is no built-in: another module must define it",
    Origin.NOWHERE: "is not supplied by anything",
}
_DOUBTS = {
    Certainty.RECOVERED: "Recovered: parts of the file do not compile.",
    Certainty.GUESSED: "Guessed: this holds with a macro that nothing in the project gives.",
}


@dataclass(frozen=True)
class BuiltinTable(Table):
    OWNERS: ClassVar = {"supplies": lambda supply: supply.spans[0]}

    supplies: tuple[Supply, ...]
    """In source, one for each use."""
    certainty: Certainty

    def inspect(self) -> dict[str, Any]:
        libraries = {each.symbol: each.library for each in self.supplies if each.library}
        return {"builtins": {**self._lists, "libraries": libraries, "certainty": self.certainty}}

    def manifest(self) -> dict[str, Any]:
        return {"builtins": self._lists} if self.certainty is Certainty.EXACT and self._lists["needed"] else {}

    @property
    def _lists(self) -> dict[str, list[str]]:
        needed = {symbol for each in self.supplies for symbol in each.needs}
        unresolved = {each.symbol for each in self.supplies if each.origin is Origin.NOWHERE}
        return {
            "needed": sorted(needed),
            "unresolved": sorted(unresolved.union(*(each.lacks for each in self.supplies))),
        }

    def describe(self) -> Iterator[str]:
        shown = (supply for supply in self.supplies if supply.origin is not Origin.MODULE)
        yield from dict.fromkeys(_sentence(supply).replace("`", "") for supply in shown)

    def hover(self, at: Span) -> Hover | None:
        found = [(span, supply) for supply in self.supplies for span in supply.spans if span.touches(at)]
        if not found:
            return None
        recovered = [_DOUBTS[self.certainty]] if self.certainty in _DOUBTS else []
        texts = [markdown.sentence(_sentence(supply)) for _, supply in found[:_MOST_NAMES]]
        return Hover(found[0][0], "\n\n".join(texts + recovered))


def _sentence(supply: Supply) -> str:
    verdict = _VERDICT[supply.origin].format(library=f"`{supply.library}`" if supply.library else "a library")
    text = f"`{spelled(supply.symbol)}` {verdict}."
    # PoCL's functions forward to namesakes with a prefix.
    if others := [symbol for symbol in supply.pulls_in if spelled(symbol) != spelled(supply.symbol)]:
        text += f" It pulls in {_listed(others)}."
    return text + (f" Nothing supplies {_listed(supply.lacks)}." if supply.lacks else "")


def _listed(symbols: Sequence[str]) -> str:
    more = f" and {len(symbols) - _MOST_NAMES} more" if len(symbols) > _MOST_NAMES else ""
    return ", ".join(f"`{spelled(symbol)}`" for symbol in symbols[:_MOST_NAMES]) + more
