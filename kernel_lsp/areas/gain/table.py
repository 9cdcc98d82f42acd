"""The lens that opens a preview, and the advice in hovers and in `inspect`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from kernel_lsp.areas.gain.advice import Advice, FunctionAdvice, Verdict
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover, Lens, Query, QueryKind
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span

PREVIEW_COMMAND = "kernel-lsp.preview"
_OUTLOOK = {
    Verdict.GAINS: "A constant here gives the optimizer something to work with.",
    Verdict.LITTLE: "A constant here saves a few instructions at most.",
    Verdict.NOTHING: "A constant here buys nothing, unless it is a special value such as 0 or 1.",
    Verdict.UNKNOWN: "Only a preview can tell what a constant here buys.",
}
_RECOVERED = "The file does not compile as it stands, so some uses may be missing."


class Entry(NamedTuple):
    """A function that is compiled at run time."""

    symbol: str
    span: Span
    places: tuple[Span, ...]
    """Where a hover would show advice."""


@dataclass(frozen=True)
class GainTable(Table):
    OWNERS: ClassVar = {"entries": attrgetter("span"), "functions": attrgetter("span")}

    entries: tuple[Entry, ...]
    functions: tuple[FunctionAdvice, ...] | None = None
    """None until the advice is asked for."""
    is_exact: bool = True

    def defers(self, query: Query) -> bool:
        is_open = self.functions is None and query.kind is QueryKind.HOVER
        return is_open and any(place.touches(query.span) for entry in self.entries for place in entry.places)

    def lenses(self, path: str) -> Iterator[Lens]:
        symbols: dict[Span, dict[str, None]] = defaultdict(dict)
        for entry in self.entries:
            symbols[entry.span][entry.symbol] = None
        for span, found in symbols.items():
            if span.path == path and span.line:
                yield Lens(span, "Preview the gain", PREVIEW_COMMAND, (path, ";".join(found)))

    def hover(self, at: Span) -> Hover | None:
        functions = self.functions or ()
        found = [(each.span, _overview(each)) for each in functions if each.span.touches(at) and each.parameters]
        found = found or [
            (advice.span, f"{markdown.sentence(advice.sentence)}. {_OUTLOOK[advice.verdict]}")
            for function in functions
            for advice in function.parameters
            if advice.span.touches(at)
        ]
        texts = [*dict.fromkeys(text for _, text in found), *([] if self.is_exact else [_RECOVERED])]
        return Hover(found[0][0], "\n\n".join(texts)) if found else None

    def inspect(self) -> dict[str, Any]:
        if self.functions is None:
            return {}
        entries = [
            {"symbol": symbol, "name": name, "line": span.line, "parameters": list(map(_as_json, parameters))}
            for name, symbol, span, parameters in self.functions
        ]
        return {"advice": entries}

    def describe(self) -> Iterator[str]:
        for function in self.functions or ():
            yield f"What the parameters of {function.name} (line {function.span.line}) control:"
            yield from (f"  {advice.sentence}{_state(advice)}" for advice in function.parameters)


def _state(advice: Advice) -> str:
    return "; specialized" if advice.is_specialized else ""


def _overview(function: FunctionAdvice) -> str:
    return "\n".join(f"- {markdown.sentence(advice.sentence)}{_state(advice)}" for advice in function.parameters)


def _as_json(advice: Advice) -> dict[str, Any]:
    return {
        "name": advice.name,
        "index": advice.number,
        "specialized": advice.is_specialized,
        "controls": {each.role: list(each.lines) for each in advice.controls},
        "verdict": advice.verdict,
        "hot_loop": advice.hot_loop.line if advice.hot_loop else None,
    }
