"""What was found out about a file that cannot be compiled as it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause


class AbsentHeader(NamedTuple):
    name: str
    cause: Cause
    """On the line that includes it."""


class StandIns(NamedTuple):
    """The made-up values that a file is compiled with."""

    shown: str
    reach: tuple[Span, ...]
    """The code that uses them."""
    tied: tuple[Span, ...]
    """The lines that spell such a value, or that it selects. What is found there depends on it."""
    unlike: tuple[tuple[tuple[str, ...], ...], ...]
    """For each other configuration that a finding must hold in, the ways to it: flags that override the values."""


class Surroundings(NamedTuple):
    """The texts that a file is compiled with, beside those that it includes. As in `Context`."""

    includer: str | None = None
    pasted: tuple[str, ...] = ()
    generated: tuple[tuple[str, bytes], ...] = ()


@dataclass(frozen=True)
class Context:
    texts: Mapping[str, bytes] = field(default_factory=dict)
    """What the compilers read in place of files. Each byte stays at its offset, so spans hold for the saved text."""
    generated: Mapping[str, bytes] = field(default_factory=dict)
    """Files that are on no disk: the declarations that a host prints, or a dumped program around this file."""
    reduced: Mapping[str, bytes] = field(default_factory=dict)
    """Those texts again without the code that needs a missing library, and an empty text for each of its headers."""
    absent: tuple[AbsentHeader, ...] = ()
    may_have_other_types: bool = False
    """With the absent headers, a type may be passed or laid out otherwise."""
    includer: str | None = None
    """The file that is compiled, if this one is only a part of it."""
    pasted: tuple[str, ...] = ()
    """The kernel files that are read first. Their kernels and their errors are reported on them, not here."""
    certainty: Certainty = Certainty.EXACT
    """The most that a result can have."""
    guess: str = ""
    """What was assumed, to follow "with" in a message."""
    doubted: tuple[Span, ...] | None = ()
    """The code that is checked only on the guess; None for all of it."""
    stand_ins: tuple[StandIns, ...] = ()
    """Those of the configuration that this one was made from, and then its own."""
    elsewhere: Certainty | None = None
    """The certainty outside the doubted code, if it differs."""
    excused: frozenset[object] = frozenset()
    """The compiler's errors that come of missing context, and so are not the file's."""
    skipped: tuple[Cause, ...] = ()
    """What is still missing."""
    unreadable: Cause | None = None
    """Set for a file that no configuration makes valid, such as a generator's template."""
    is_for_kernels: bool = False
    """The configuration only brings more device code to light, and says nothing about Proteus."""
    sites: tuple[Span, ...] = ()
    """The switched-off code that it was chosen for."""
    focus: frozenset[Span | None] = frozenset({None})
    """The only roots to check, by the places of their names, where findings are tried again. None stands for all."""
    steps: tuple[str, ...] = ()
    """How it was found, for `doctor`."""
    flags: tuple[str, ...] = ()
    """The flags that were added, which the snapshot has too."""

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.includer, self.pasted, tuple(self.generated.items()))

    @property
    def follows_from_code(self) -> bool:
        """Whether it was chosen for names in the code. Folders and absent headers follow from directives alone."""
        return bool(self.pasted) or any(
            flag.startswith(("-D", "-U", "-std", "-cl-", "-include")) for flag in self.flags
        )

    def is_in_focus(self, root: Span) -> bool:
        return not self.focus.isdisjoint((None, root))

    def unreduced(self) -> "Context":
        """For another text of the same file, which needs other code."""
        certainty = Certainty.EXACT if self.may_have_other_types and not self.guess else self.certainty
        return replace(self, reduced={}, may_have_other_types=False, certainty=certainty, skipped=(), sites=())
