"""What the runs showed beside faults, for hovers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from kernel_lsp.areas.memory.facts import line_of
from kernel_lsp.model.coverage import MemoryCoverage, Origin
from kernel_lsp.model.features import Hover
from kernel_lsp.model.markdown import code, plain
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span

_ORIGINS = {
    Origin.ATTRIBUTE: "which the kernel requires",
    Origin.SETTING: "from `launch.local-size`",
    Origin.TRIAL: "a trial size; `launch.local-size` sets another",
}


class BankUse(NamedTuple):
    span: Span
    ways: int
    """The most words that one warp asks of one bank at once."""
    cure: str = ""
    """Markdown."""


class OrderedPair(NamedTuple):
    """Two accesses that would race without a barrier."""

    array: str
    first_verb: str
    first: Span
    second_verb: str
    second: Span


class BarrierUse(NamedTuple):
    span: Span
    parts: tuple[OrderedPair, ...]


class KernelRuns(NamedTuple):
    span: Span
    member: str
    coverage: MemoryCoverage
    banks: tuple[BankUse, ...] = ()
    barriers: tuple[BarrierUse, ...] = ()


@dataclass(frozen=True)
class PostponedTable(Table):
    """The kernels that an editor has yet to run, once it is idle."""

    OWNERS: ClassVar[Mapping[str, Callable[[Any], Span]]] = {"kernels": lambda span: span}
    kernels: tuple[Span, ...]


@dataclass(frozen=True)
class MemoryTable(Table):
    OWNERS: ClassVar[Mapping[str, Callable[[Any], Span]]] = {"kernels": attrgetter("span")}
    kernels: tuple[KernelRuns, ...]

    def hover(self, at: Span) -> Hover | None:
        for kernel in self.kernels:
            if kernel.span.line and kernel.span.touches(at):
                return Hover(kernel.span, "\n\n".join(_about_runs(kernel)))
        uses = [each for kernel in self.kernels for each in kernel.banks if each.span.touches(at)]
        if uses:
            return _about_banks(max(uses, key=attrgetter("ways")))
        barriers = [each for kernel in self.kernels for each in kernel.barriers if each.span.touches(at)]
        return _about_barrier(barriers) if barriers else None


def _about_runs(kernel: KernelRuns) -> Iterator[str]:
    sizes = []
    for size in kernel.coverage.sizes:
        origin = f"from the launch on {plain(line_of(size.launch, kernel.span))}" if size.launch else ""
        sizes.append(f"{size.text} {kernel.member}{'s' * (size.text != '1')} ({origin or _ORIGINS[size.origin]})")
    yield f"**Memory check:** ran one group of {', and of '.join(sizes)}." if sizes else "**Memory check:** no run."
    if kernel.coverage.unseen:
        yield f"It did not see: {plain('; '.join(kernel.coverage.unseen))}."


def _about_banks(use: BankUse) -> Hover:
    if use.ways == 1:
        return Hover(use.span, "**No bank conflict** among 32 banks of 4 bytes.")
    text = f"**{use.ways}-way bank conflict** among 32 banks of 4 bytes: a warp takes {use.ways} turns here."
    return Hover(use.span, f"{text} {use.cure}".strip())


def _about_barrier(uses: list[BarrierUse]) -> Hover:
    span = uses[0].span
    lines = dict.fromkeys(
        f"- {code(each.array)}: the {each.first_verb} on {plain(line_of(each.first, span))} "
        f"from the {each.second_verb} on {plain(line_of(each.second, span))}"
        for use in uses
        for each in use.parts
    )
    if not lines:
        return Hover(span, "The memory check saw no accesses that only this barrier keeps apart. It may miss some.")
    return Hover(span, "\n".join(["**This barrier keeps apart**", "", *lines]))
