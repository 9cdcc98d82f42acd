"""The area's results: accesses with their cache options, and host access."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from kernel_lsp.areas.decoration import explain
from kernel_lsp.areas.decoration.options import Option, Setting
from kernel_lsp.frontends.llvm_ir.navigation import Navigator
from kernel_lsp.frontends.spirv.navigation import Navigator as SpirvNavigator
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover, InlayHint, Symbol
from kernel_lsp.model.report import Certainty, Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.project.intel import IntelPlatform


class Verdict(NamedTuple):
    """What becomes of an access. Most accesses of a module share a few of these."""

    kind: str
    option: Option | None
    settings: tuple[Setting, ...]
    note: str
    """Sentences, with names in backticks."""
    label: str = ""
    """The inlay hint, where the option does not say it."""


class Row(NamedTuple):
    span: Span
    verdict: Verdict
    source: str = ""


class HostRow(NamedTuple):
    span: Span
    variable: str
    name: str
    mode: str | None


class HoverRow(NamedTuple):
    span: Span
    name: str
    decorations: tuple[tuple[int, tuple[int | str, ...]], ...]


@dataclass
class DecorationTable(Table):
    path: str
    platform: IntelPlatform
    certainty: Certainty
    accesses: tuple[Row, ...] = ()
    direct: tuple[Row, ...] = ()
    host_access: tuple[HostRow, ...] = ()
    spelled: tuple[HoverRow, ...] = ()
    text: bytes = b""
    """The file, for navigation. Only an editor's reports carry it, so it never reaches the cache."""
    is_spirv: bool = False

    def inspect(self) -> dict[str, Any]:
        if not (self.accesses or self.direct or self.host_access or self.spelled or self.is_spirv):
            return {}
        return {
            "platform": self.platform,
            "accesses": [self._entry(row) for row in self.accesses],
            "direct_accesses": [self._entry(row) for row in self.direct],
            "host_access": self._host_entries(),
        }

    def _entry(self, row: Row) -> dict[str, Any]:
        span, (kind, option, *_), source = row
        entry = {
            "line": span.line,
            "kind": kind,
            "cache_option": option and option.name,
            "value": option and option.value,
        }
        return entry | {"certainty": self.certainty} | ({"source": printable(source)} if source else {})

    def _host_entries(self) -> list[dict[str, Any]]:
        return [
            {"global": printable(row.variable), "name": printable(row.name), "mode": row.mode}
            for row in self.host_access
        ]

    def manifest(self) -> dict[str, Any]:
        return {"host_access": self._host_entries()} if self.host_access and self.certainty is Certainty.EXACT else {}

    def describe(self) -> Iterator[str]:
        if self.accesses or self.direct:
            yield f"Cache options on {self.platform}:"
        for span, verdict, source in sorted(self.accesses + self.direct, key=lambda row: row.span.sort_key):
            place = f"line {span.line}: " if span.line else f"byte {span.offset}: " if span.offset else ""
            option = verdict.option
            outcome = f"{option.name} ({option.value}), {_label(verdict)}" if option else _label(verdict)
            yield f"  {place}{verdict.kind}: {outcome}" + f" ({source})" * bool(source)
        if self.host_access:
            yield "Host access:"
        yield from (f'  {row.variable}: "{row.name}", {row.mode or "unknown mode"}' for row in self.host_access)

    def _rows_within(self, at: Span) -> Iterator[Row]:
        for rows in (self.accesses, self.direct):
            first = bisect_left(rows, at.line, key=lambda row: row.span.end_line)
            last = bisect_right(rows, at.end_line, key=lambda row: row.span.line)
            yield from (row for row in rows[first:last] if row.span.touches(at))

    def hover(self, at: Span) -> Hover | None:
        named = self._navigator.name_at(at) if self._navigator and self.spelled else None
        for spelled in self.spelled:
            if named and spelled.name == named[0]:
                return Hover(named[1], explain.decorations(spelled.decorations, self.platform))
        inside = [spelled for spelled in self.spelled if spelled.span.touches(at)]
        if inside:
            spelled = max(inside, key=lambda spelled: spelled.span.start)
            return Hover(spelled.span, explain.decorations(spelled.decorations, self.platform))
        for row in self._rows_within(at):
            return Hover(row.span, self._explain(row))
        hosts = [row for row in self.host_access if row.span.touches(at)]
        return (
            Hover(hosts[0].span, "\n\n".join(explain.host_access(row.name, row.mode) for row in hosts))
            if hosts
            else None
        )

    def _explain(self, row: Row) -> str:
        kind, option, settings, note, _ = row.verdict
        outcome = f"{markdown.code(option.name)} ({option.value})" if option else "no cache option"
        parts = [f"**{kind}** on `{self.platform}`: {outcome}"]
        if settings:
            levels = (f"{level} {control}{' (the default)' * is_default}" for level, control, is_default in settings)
            parts.append(f"**Controls:** {', '.join(levels)}")
        parts.append(markdown.sentence(note))
        if row.source:
            parts.append(f"From {markdown.code(row.source)}.")
        if self.certainty is not Certainty.EXACT:
            parts.append("Recovered from a module that has errors.")
        return "\n\n".join(parts)

    def inlay_hints(self, within: Span) -> Iterator[InlayHint]:
        for span, verdict, _ in self._rows_within(within):
            yield InlayHint(span.end, _label(verdict) + (f" → {verdict.option.name}" if verdict.option else ""))
        for row in self.host_access:
            if row.span.touches(within):
                yield InlayHint(row.span.end, f'host "{row.name}": {row.mode or "unknown mode"}')

    @cached_property
    def _navigator(self) -> Navigator | SpirvNavigator | None:
        return (SpirvNavigator if self.is_spirv else Navigator)(SourceText(self.path, self.text)) if self.text else None

    def definitions(self, at: Span) -> Iterable[Span]:
        return self._navigator.definitions(at) if self._navigator else ()

    def references(self, at: Span) -> Iterable[Span]:
        return self._navigator.references(at) if self._navigator else ()

    def symbols(self, path: str) -> Iterable[Symbol]:
        return self._navigator.symbols() if self._navigator and path == self.path else ()


def _label(verdict: Verdict) -> str:
    return verdict.label or (verdict.option.words if verdict.option else "")
