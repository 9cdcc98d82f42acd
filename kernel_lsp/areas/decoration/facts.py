"""What the rules read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.areas.decoration.consumers import Consumer
from kernel_lsp.areas.decoration.direct import Direct
from kernel_lsp.areas.decoration.flow import Flow, Reach
from kernel_lsp.areas.decoration.options import Direction, Given, Resolution, control_word, resolve
from kernel_lsp.areas.decoration.origin import SOURCE_NOTE, in_words, users_location
from kernel_lsp.areas.decoration.program import HOST_ACCESS_MODES, Decoration, DecorationList, Program, Site, Subject
from kernel_lsp.areas.rule import Problem
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.finding import Fix, Related, Severity
from kernel_lsp.model.span import Span
from kernel_lsp.project.intel import IntelPlatform


class Access(NamedTuple):
    """A consumer whose own pointer has controls of its direction."""

    subject: Subject
    site: Site
    consumer: Consumer
    resolution: Resolution


@dataclass
class Facts:
    program: Program
    platform: IntelPlatform
    flow: Flow
    source_span: Callable[[Location], Span | None]
    blocks: list[tuple[Site, Consumer]] = field(default_factory=list)
    """Every 2D block call, hinted or not."""
    direct: list[Direct] = field(default_factory=list)

    @cached_property
    def accesses(self) -> list[Access]:
        return [
            Access(
                subject,
                site,
                consumer,
                resolve(self.platform, consumer.direction, subject.listing.given[consumer.direction]),
            )
            for subject, site, consumer, _ in self.flow.taken
            if consumer
        ]

    @cached_property
    def listings(self) -> dict[DecorationList, Subject]:
        """Each with the first value that has it."""
        return {subject.listing: subject for subject in reversed(self.program.subjects)}

    def controls(self) -> Iterator[tuple[Subject, Direction, list[Decoration]]]:
        for listing, subject in self.listings.items():
            yield from ((subject, direction, listing.controls(direction)) for direction in listing.given)

    @cached_property
    def host_access(self) -> list[tuple[Subject, Decoration]]:
        wanted = {
            listing for listing in self.listings if any(d.number in HOST_ACCESS_MODES for d in listing.decorations)
        }
        return [
            (subject, decoration)
            for subject in self.program.subjects
            if subject.listing in wanted
            for decoration in subject.listing.decorations
            if decoration.number in HOST_ACCESS_MODES
        ]

    def is_moved_out_of_l1(self, access: Access) -> bool:
        option = access.resolution.option
        is_cached = option is not None and option.controls[0] == "C"
        return is_cached and access.consumer.kind == "prefetch" and self.platform is IntelPlatform.PVC

    def name(self, subject: Subject) -> str:
        if not subject.ref[1] and subject.site:
            return f"this `{subject.site.instruction.opcode}`"
        return f"`{self.program.label(subject.ref[1])}`"

    def step(self, site: Site) -> str:
        """An instruction, so that the reader can find it."""
        instruction = site.instruction
        word, line = self.program.word(instruction), self.program.span_of(site).line
        if instruction.callee:
            callee = instruction.callee_name
            name = self.program.label(callee).lstrip("%") if callee else None
            return (
                f"the call of `{qualified_name(name)}`" if name else "an indirect call"
            ) + f" on line {line}" * bool(line)
        result = f"{self.program.label(instruction.result)} = " if instruction.result else ""
        return f"`{result}{word}`" + f" on line {line}" * bool(line)

    def loss(self, reach: Reach) -> str:
        lost_at = reach.route.lost_at or reach.site
        if reach.route.in_constant:
            return "a constant cast or offset"
        if lost_at == reach.site:
            return "the GEP that the translator makes for this access's own controls"
        return self.step(lost_at) + ", a trip through memory" * (lost_at.instruction.opcode == "store")

    def decorated_here(self, subject: Subject) -> Related:
        return Related(self.program.span(*subject.place), "the hint is on this value")

    def problem(
        self,
        span: Span,
        site: Site | None,
        message: str,
        *related: Related,
        fixes: tuple[Fix, ...] = (),
        severity: Severity | None = None,
    ) -> Problem:
        """Adds the source line of `site`."""
        location = users_location(self.program.locations(site)) if site else None
        related = tuple(note for note in related if note.span != span)
        if location and (source := self.source_span(location)):
            related += (Related(source, SOURCE_NOTE),)
        message += f" ({in_words(location)})" if location else ""
        return Problem(span, message, () if self.program.is_binary else fixes, related, severity)

    def change_to(self, listing: DecorationList, direction: Direction, wanted: Given, title: str) -> Fix:
        controls = listing.controls(direction)
        edits = [
            self.program.restate(listing, old, control)
            for level, control in wanted
            for old in controls
            if old.level == level and old.control != control
        ]
        given = {old.level for old in controls}
        edits += [self.program.extend(listing, controls[-1], *new) for new in wanted if new[0] not in given]
        return Fix(title, tuple(dict.fromkeys(edits)))


def control_words(decoration: Decoration) -> str:
    return control_word(Direction(decoration.number), decoration.control)
