"""A preview in words, for the terminal and for editors."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kernel_lsp.actions.preview.result import Choice, Counts, Preview, Source
from kernel_lsp.model import markdown

CAVEAT = "These are static counts of optimized LLVM IR, not predicted run times."
_SOURCES = {
    Source.COMMAND: "from the command",
    Source.SETTINGS: "from the setting `preview.values`",
    Source.TRACE: "the most frequent in the trace",
    Source.CALL: "a constant at the call site",
}
_SOURCES_IN_AN_EDITOR = _SOURCES | {Source.COMMAND: "as typed"}


def summary(preview: Preview) -> Iterator[str]:
    yield f"{preview.function} for {_target(preview)}"
    yield ""
    yield from map(described, preview.values)
    yield from preview.notes
    yield ""
    yield f"{'':<14}{'before':>7}{'after':>7}"
    for name, before, after in zip(Counts._fields, preview.before, preview.after, strict=True):
        yield f"{name:<14}{before:>7}{after:>7}"
    yield ""
    yield from _reasons(preview)


def as_markdown(preview: Preview) -> str:
    """The counts come first and lie sideways, so that a window of a dozen lines shows them with the reasons."""

    def row(label: str, cells: Iterable[object]) -> str:
        # Padded, since Neovim does not lay tables out.
        padded = (f"{cell:>{len(name)}}" for name, cell in zip(Counts._fields, cells, strict=True))
        return f"| {label:<6} | {' | '.join(padded)} |"

    rule = [":".rjust(len(name), "-") for name in Counts._fields]
    table = [row("", Counts._fields), row("-" * 6, rule), row("before", preview.before), row("after", preview.after)]
    values = [
        f"{markdown.code(f'{each.name} = {each.value}')} ({markdown.sentence(_origin(each, _SOURCES_IN_AN_EDITOR))})"
        for each in preview.values
    ]
    parts = [
        [f"### {markdown.code(preview.function)}"],
        table,
        ["**What changed**", *(f"- {markdown.sentence(each)}" for each in _reasons(preview))],
        ["**Values**", *(f"- {each}" for each in (*values, *map(markdown.sentence, preview.notes)))],
        [f"{CAVEAT} The target is {markdown.code(_target(preview))}."],
    ]
    return "\n\n".join(map("\n".join, parts)) + "\n"


def described(choice: Choice) -> str:
    return f"{choice.name} = {choice.value}  ({_origin(choice, _SOURCES)})"


def _origin(choice: Choice, words: dict[Source, str]) -> str:
    origin = " ".join(filter(None, (words[choice.source], choice.place)))
    return origin if choice.is_annotated else f"{origin}; not annotated yet"


def _target(preview: Preview) -> str:
    return preview.triple + (f" ({preview.processor})" if preview.processor else "")


def _reasons(preview: Preview) -> list[str]:
    reasons = [f"{_line(preview, change.path, change.line)}: {change.message}" for change in preview.changes]
    return reasons or ["No loop, branch, division or load is gone from any line."]


def by_line(preview: Preview) -> Iterator[str]:
    changed = [each for each in preview.lines if each.line and each.before != each.after]
    if changed:
        yield f"{'instructions':<14}{'before':>7}{'after':>7}"
    for each in changed:
        yield f"{_line(preview, each.path, each.line):<14}{each.before:>7}{each.after:>7}"


def _line(preview: Preview, path: str, line: int) -> str:
    return f"line {line}" if path == preview.path else f"{os.path.basename(path)}:{line}"


def as_json(preview: Preview, name_of: Callable[[str], str]) -> dict[str, Any]:
    result = {
        "function": preview.function,
        "symbol": preview.symbol,
        "path": name_of(preview.path),
        "target": preview.triple,
        "processor": preview.processor,
        "values": [
            {"name": name, "value": value, "source": source, "place": place or None, "annotated": is_annotated}
            for name, value, source, place, is_annotated in preview.values
        ],
        "notes": [*preview.notes, CAVEAT],
        "before": preview.before._asdict(),
        "after": preview.after._asdict(),
        "changes": [{**each._asdict(), "path": name_of(each.path)} for each in preview.changes],
        "lines": [{**each._asdict(), "path": name_of(each.path) or None} for each in preview.lines],
    }
    return result | (
        {"code": dict(zip(("before", "after"), preview.listings, strict=True))} if preview.listings else {}
    )
