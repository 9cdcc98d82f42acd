"""The overviews of kernels, as hovers and `inspect` show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kernel_lsp.areas.gain.advice import Advice
from kernel_lsp.model import markdown
from kernel_lsp.model.features import Hover
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span

_MOST_LINES = 8


class Overview(NamedTuple):
    name: str
    span: Span
    instances: int
    """Of a template. The rest is about the first."""
    memory_name: str
    shared_bytes: int
    has_dynamic_memory: bool
    barriers: tuple[Span, ...]
    """Where they are written. One that is called twice counts once."""
    candidates: tuple[Advice, ...] | None
    """The parameters worth specializing. None where Proteus does not apply, or is asked for already."""

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each is a heading and its words."""
        if self.instances > 1:
            yield "Instances", f"{self.instances}; these figures are of the first"
        amounts = [f"{self.shared_bytes} bytes"] * bool(self.shared_bytes)
        amounts += ["what the launch gives"] * self.has_dynamic_memory
        yield self.memory_name, ", and ".join(amounts) or "none"
        lines = sorted({each.line for each in self.barriers if each.path == self.span.path and each.line})
        listed = ", ".join(map(str, lines[:_MOST_LINES])) + ", …" * (len(lines) > _MOST_LINES)
        where = f" (line{'s' * (len(lines) > 1)} {listed})" if lines else ""
        yield "Barriers", f"{len(self.barriers) or 'none'}{where}"
        if self.candidates is not None:
            sentences = "; ".join(each.sentence for each in self.candidates)
            yield "Worth specializing", sentences or "no parameter is seen to gain"


@dataclass(frozen=True)
class OverviewTable(Table):
    kernels: tuple[Overview, ...]

    def hover(self, at: Span) -> Hover | None:
        kernel = next((each for each in self.kernels if each.span.touches(at)), None)
        if kernel is None:
            return None
        text = "\n".join(f"- **{heading}:** {markdown.sentence(words)}" for heading, words in kernel.lines())
        if kernel.candidates:
            text += "\n\nThe code action “Specialize … with Proteus” on a parameter annotates it."
        return Hover(kernel.span, text)

    def inspect(self) -> dict[str, Any]:
        return {"overviews": list(map(_as_json, self.kernels))}

    def describe(self) -> Iterator[str]:
        for kernel in self.kernels:
            yield f"What {kernel.name} is made of:"
            yield from (f"  {heading.lower()}: {words}" for heading, words in kernel.lines())


def _as_json(kernel: Overview) -> dict[str, Any]:
    return {
        "name": kernel.name,
        "line": kernel.span.line,
        "shared_bytes": kernel.shared_bytes,
        "dynamic_shared": kernel.has_dynamic_memory,
        "barriers": len(kernel.barriers),
        "worth_specializing": None if kernel.candidates is None else [each.name for each in kernel.candidates],
    }
