"""A preview in words, for the terminal and for the head of a diff."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from kernel_lsp.actions.preview.result import Choice, Counts, Preview, Source

CAVEAT = "These are static counts of optimized LLVM IR, not predicted run times."
_SOURCES = {
    Source.COMMAND: "from the command",
    Source.SETTINGS: "from the setting `preview.values`",
    Source.TRACE: "the most frequent in the trace",
    Source.CALL: "a constant at the call site",
}


def summary(preview: Preview) -> Iterator[str]:
    yield f"{preview.function} for {preview.triple}" + (f" ({preview.processor})" if preview.processor else "")
    yield ""
    yield from map(described, preview.values)
    yield from preview.notes
    yield ""
    yield f"{'':<14}{'before':>7}{'after':>7}"
    for name, before, after in zip(Counts._fields, preview.before, preview.after, strict=True):
        yield f"{name:<14}{before:>7}{after:>7}"
    yield ""
    for change in preview.changes:
        yield f"{_line(preview, change.path, change.line)}: {change.message}"
    if not preview.changes:
        yield "No loop, branch, division or load is gone from any line."


def described(choice: Choice) -> str:
    origin = " ".join(filter(None, (_SOURCES[choice.source], choice.place)))
    return f"{choice.name} = {choice.value}  ({origin}{'' if choice.is_annotated else '; not annotated yet'})"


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
