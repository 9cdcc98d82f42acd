"""Where a barrier would end a race, and the edits that put one there.

A *gap* is the start of a statement, or the end of a loop's body, that the whole group came to between the two accesses.
Races that share a gap are one missing barrier.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kernel_lsp.areas.memory.search import Found
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.frontends.c.lexer import closing, code_of
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText

_GOES_ON = re.compile(r"(else|case|default|catch)\b|[{}]|while\b.*;$")
_LOOP = re.compile(rb"(?:for|while)\s*\(")
_BODY = re.compile(rb"\s*\{")
_MOST_TURNS = 400


class Gap(NamedTuple):
    path: str
    after: int
    """The line that the barrier would follow."""
    indent: str


class Missing(NamedTuple):
    gap: Gap | None
    races: list[Found]


class Gaps:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._code: dict[str, SourceText] = {}

    def grouped(self, races: Sequence[Found], *, avoided: Sequence[Gap] = ()) -> list[Missing]:
        """Groups races greedily by the gap that fixes the most. Ties go to the least nested gap, then the earliest."""
        left = [(each, {gap: rank for gap, rank in self._between(each) if gap not in avoided}) for each in races]
        groups = []
        while counts := Counter(gap for _, gaps in left for gap in gaps):
            best = min(counts, key=lambda gap: (-counts[gap], min(gaps[gap] for _, gaps in left if gap in gaps)))
            groups.append(Missing(best, [each for each, gaps in left if best in gaps]))
            left = [(each, gaps) for each, gaps in left if best not in gaps]
        return [*groups, *(Missing(None, [each]) for each, _ in left)]

    def _between(self, race: Found) -> Iterator[tuple[Gap, tuple[int, ...]]]:
        body, fault, trace = self._subject.body, race.fault, race.record.trace
        if fault.other is None or not self._subject.unit.language.is_source:
            return
        start, end, before = fault.other.time, fault.at.time, self._lines(fault.other.site)
        first = bisect_right(trace, start, key=lambda turn: turn.time) - 1
        turns = trace[first : bisect_right(trace, end, key=lambda turn: turn.time)]
        seen = set()
        for turn in turns if len(turns) < _MOST_TURNS else turns[: _MOST_TURNS // 2] + turns[-_MOST_TURNS // 2 :]:
            loops = sum(turn.label in loop.blocks for loop in body.graph.loops)
            for time, site in enumerate(body.graph.blocks[turn.label].instructions, turn.time):
                if not start < time <= end or site.opcode == "phi" or not (lines := self._lines(site)):
                    continue
                depth = next((at for at, line in enumerate(lines) if before[at : at + 1] != [line]), None)
                if depth is not None and turn.has_everyone and before[depth : depth + 1] < [lines[depth]]:
                    gap = self._before(*lines[depth])
                    if gap and gap not in seen:
                        seen.add(gap)
                        yield gap, (depth, loops, time - start)
                before = lines
                if turn.has_everyone and (gap := self._at_end_of_turn(site)) and gap not in seen:
                    seen.add(gap)
                    yield gap, (len(lines) - 1, loops, time - start)

    def _lines(self, site: Instruction) -> list[tuple[str, int]]:
        """The instruction's line in each inlined function, from the kernel inward."""
        return [(each.span.path, each.span.line) for each in reversed(self._subject.body.sites(site))]

    def _code_of(self, path: str) -> SourceText:
        if path not in self._code:
            unit = self._subject.unit
            self._code[path] = SourceText(path, code_of(unit.texts.get(path) or unit.files.text(path).data))
        return self._code[path]

    def _before(self, path: str, line: int) -> Gap | None:
        if _GOES_ON.match(self._code_of(path).line(line).strip()) or (after := self._line_before(path, line)) is None:
            return None
        return Gap(path, after, _indent(self._subject.unit.files.text(path).line(line)))

    def _line_before(self, path: str, line: int) -> int | None:
        """The last line of code before `line`, if it ends a statement. A `#pragma` stays with what follows it."""
        code, above, after = self._code_of(path), line - 1, line - 1
        while above > 0 and (earlier := code.line(above).strip())[:1] in ("", "#"):
            above -= 1
            if after == above + 1 and (not earlier or re.match(r"#\s*pragma", earlier)):
                after = above
        return after if code.line(above).rstrip().endswith((";", "{", "}")) else None

    def _at_end_of_turn(self, site: Instruction) -> Gap | None:
        """A loop's branch back stands at its keyword, and the closing brace has no instruction of its own."""
        body = self._subject.body
        if "llvm.loop" not in site.metadata or (span := body.own_span(site)) is None:
            return None
        code, source = self._code_of(span.path), self._subject.unit.files.text(span.path)
        head = _LOOP.match(code.data, source.byte_offset(span.start))
        opening = head and _BODY.match(code.data, (closing(code.data, head.end()) or 0) + 1)
        if not opening or (end := closing(code.data, opening.end(), braces=True)) is None:
            return None
        last, first = (code.position_of_byte(each).line for each in (end, opening.end()))
        after = self._line_before(span.path, last) if code.line(last).lstrip().startswith("}") else None
        inner = (each for each in range(first + 1, last) if code.line(each).strip()[:1] not in ("", "#"))
        return None if after is None else Gap(span.path, after, _indent(source.line(next(inner, last))))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def insertion(source: SourceText, gap: Gap, barrier: str) -> Edit:
    return Edit(Span.at(gap.path, Position(gap.after + 1, 1)), f"{gap.indent}{barrier};{source.newline}")
