"""The kernels of a file, as `inspect`, manifests, hovers and code lenses show them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from operator import attrgetter
from typing import Any, ClassVar

from kernel_lsp.areas.workitem.facts import Kernel, Region, Saved
from kernel_lsp.areas.workitem.handler import Handler
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover, Lens
from kernel_lsp.model.report import Certainty, Table
from kernel_lsp.model.span import Span

_MOST_ROWS = 12
_METHOD = {
    Handler.FULL_REPLICATION: "It copies each region once for every work-item.",
    Handler.LOOPS: "It wraps each region in loops over the work-items, which can be vectorized.",
    Handler.CBS: "It wraps each region in loops over the work-items, and lets a state machine pick the next region.",
}


@dataclass(frozen=True)
class WorkitemTable(Table):
    OWNERS: ClassVar = {"kernels": attrgetter("span"), "other_functions": lambda span: span}

    kernels: tuple[Kernel, ...]
    other_functions: tuple[Span, ...]
    certainty: Certainty
    is_for_a_gpu: bool = False
    """Then editors leave out what PoCL would do on a CPU."""

    def inspect(self) -> dict[str, Any]:
        return {"kernels": [_as_json(kernel) | {"certainty": kernel.certainty} for kernel in self.kernels]}

    def manifest(self) -> dict[str, Any]:
        if self.certainty is not Certainty.EXACT or not self.kernels:
            return {}
        return {
            "kernels": [
                {"name": kernel.name, "pocl": kernel.choice.version, "handler": kernel.choice.handler}
                for kernel in self.kernels
            ]
        }

    def describe(self) -> Iterator[str]:
        for kernel in self.kernels:
            recovered = "" if kernel.certainty is Certainty.EXACT else f" ({kernel.certainty})"
            yield f"kernel {kernel.name}, line {kernel.span.line}: {_summary(kernel)}{recovered}"
            yield f"  because {kernel.choice.reason}"
            yield from (f"    {_place(each.span, kernel)}: {each.message}" for each in kernel.choice.forced_by)
            yield from (f"  region {_extent(region, kernel)}" for region in kernel.regions[: _shown_regions(kernel)])
            for value in kernel.saved:
                yield f"  saves {value.name or 'a result'} ({_place(value.span, kernel)}): {value.size} bytes"

    def lenses(self, path: str) -> Iterator[Lens]:
        for kernel in self.kernels:
            if kernel.span.path == path and not self.is_for_a_gpu:
                yield Lens(kernel.span, f"{_summary(kernel)}: {kernel.choice.reason.replace('`', '')}")

    def hover(self, at: Span) -> Hover | None:
        if self.is_for_a_gpu:
            return None
        if named := [kernel for kernel in self.kernels if kernel.span.touches(at)]:
            return Hover(named[0].span, "\n\n---\n\n".join("\n\n".join(self._explain(kernel)) for kernel in named))
        if span := next((span for span in self.other_functions if span.touches(at)), None):
            return Hover(span, "Work-item handler: **INVALID**, since this is no kernel. Its callers' handlers run it.")
        for kernel in self.kernels:
            if barrier := next((each.start for each in kernel.regions if each.start and each.start.touches(at)), None):
                names = [_name(value, kernel) for value in kernel.saved if barrier in value.barriers]
                saved = ", ".join(names[:_MOST_ROWS]) + (", and more" if len(names) > _MOST_ROWS else "")
                where = markdown.code(kernel.name)
                return Hover(barrier, f"A region of {where} ends here. Saved for each work-item: {saved or 'nothing'}.")
        return None

    def _explain(self, kernel: Kernel) -> Iterator[str]:
        choice = kernel.choice
        name = markdown.code(kernel.name)
        yield f"PoCL {choice.version} runs {name} with **{choice.handler}**. {_METHOD[choice.handler]}"
        yield f"Why: {markdown.sentence(choice.reason)}."
        if choice.forced_by:
            yield "\n".join(
                f"- {markdown.plain(_place(each.span, kernel))}: {each.message}" for each in choice.forced_by
            )
        yield markdown.sentence(choice.change)
        if _shown_regions(kernel):
            yield f"**{len(kernel.regions)} regions**"
            yield "\n".join(f"- {markdown.plain(_extent(region, kernel))}" for region in kernel.regions[:_MOST_ROWS])
            yield f"**Saved across barriers:** {_cost(kernel)}"
        if kernel.saved:
            rows = [
                [
                    _name(value, kernel),
                    str(value.size),
                    markdown.plain(", ".join(_place(each, kernel) for each in value.barriers)),
                ]
                for value in kernel.saved[:_MOST_ROWS]
            ]
            yield markdown.table(["Value", "Bytes", "Across"], rows)
        if kernel.certainty is Certainty.GUESSED:
            yield "Guessed: this holds with a macro that nothing in the project gives."
        elif kernel.certainty is Certainty.RECOVERED:
            yield "Recovered: the parts of the file that do not compile were left out."


def _shown_regions(kernel: Kernel) -> int:
    """A kernel without barriers is one region, which goes without saying."""
    return len(kernel.regions) if len(kernel.regions) > 1 else 0


def _place(span: Span, kernel: Kernel) -> str:
    if not span.line:
        return "a barrier"
    return f"line {span.line}" if span.path == kernel.span.path else f"{os.path.basename(span.path)}:{span.line}"


def _extent(region: Region, kernel: Kernel) -> str:
    ends = " or ".join(_place(end, kernel) if end else "the exit" for end in region.ends)
    return f"from {_place(region.start, kernel) if region.start else 'the entry'} to {ends}"


def _name(value: Saved, kernel: Kernel) -> str:
    return markdown.code(value.name) if value.name else f"a result on {markdown.plain(_place(value.span, kernel))}"


def _group_bytes(kernel: Kernel) -> int | None:
    return kernel.saved_bytes * prod(kernel.choice.size) if kernel.choice.size else None


def _cost(kernel: Kernel) -> str:
    if not kernel.saved:
        return "nothing"
    size = kernel.choice.size
    group = f", {_group_bytes(kernel)} a group of {prod(size)}" if size else ""
    return f"{kernel.saved_bytes} bytes a work-item{group}"


def _summary(kernel: Kernel) -> str:
    work = f", {len(kernel.regions)} regions, saves {_cost(kernel)}" if _shown_regions(kernel) else ""
    return f"{kernel.choice.handler} in PoCL {kernel.choice.version}{work}"


def _as_json(kernel: Kernel) -> dict[str, Any]:
    choice = kernel.choice
    return {
        "name": kernel.name,
        "line": kernel.span.line,
        "handler": choice.handler,
        "reason": choice.reason,
        "change": choice.change,
        "forced_by": sorted({each.span.line for each in choice.forced_by}),
        "local_size": list(choice.size) if choice.size else None,
        "regions": [
            {"from": region.start and region.start.line, "to": [end and end.line for end in region.ends]}
            for region in kernel.regions
        ],
        "saved": [
            {"name": each.name, "line": each.span.line, "bytes": each.size, "across": [at.line for at in each.barriers]}
            for each in kernel.saved
        ],
        "saved_bytes": {"work_item": kernel.saved_bytes, "work_group": _group_bytes(kernel)},
    }
