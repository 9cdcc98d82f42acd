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
    """The lines that spell such a value, or that it selects. A finding there always depends on the guess."""
    variants: tuple[tuple[tuple[str, ...], ...], ...]
    """The configurations in which a finding must also hold. Each lists sets of flags to try, until one compiles."""
    has_several_numbers: bool = False
    """One may then follow from the others, as an array's length does from a radius."""


class Surroundings(NamedTuple):
    """The texts that a file is compiled with, besides its includes. The fields are those of `Context`."""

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
    """The highest certainty that a result can have."""
    guess: str = ""
    """What was assumed, to follow "with" in a message."""
    guessed_code: tuple[Span, ...] | None = ()
    """The code that is checked only on the guess; None for all of it."""
    stand_ins: tuple[StandIns, ...] = ()
    """Those of the configuration that this one was made from, and then its own."""
    elsewhere: Certainty | None = None
    """The certainty outside `guessed_code`, if it differs."""
    ignored_errors: frozenset[object] = frozenset()
    """The compile errors that missing context causes, which are not reported."""
    skipped: tuple[Cause, ...] = ()
    """What is still missing."""
    unreadable: Cause | None = None
    """Set for a file that no configuration makes valid, such as a generator's template."""
    is_for_kernels: bool = False
    """The configuration only brings more device code to light, and says nothing about Proteus."""
    sites: tuple[Span, ...] = ()
    """The switched-off code that it was chosen for."""
    focus: frozenset[Span | None] = frozenset({None})
    """The only functions to check when findings are retried with other values. None means all."""
    steps: tuple[str, ...] = ()
    """How it was found, for `doctor`."""
    flags: tuple[str, ...] = ()
    """The flags that were added, which the snapshot has too."""

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.includer, self.pasted, tuple(self.generated.items()))

    @property
    def follows_from_code(self) -> bool:
        """Whether identifiers in the code led to it. Folders and missing headers depend only on directives."""
        return bool(self.pasted) or any(
            flag.startswith(("-D", "-U", "-std", "-cl-", "-include")) for flag in self.flags
        )

    def is_in_focus(self, root: Span) -> bool:
        return not self.focus.isdisjoint((None, root))

    def unreduced(self) -> "Context":
        """The context for another text of the same file, which must be reduced anew."""
        certainty = Certainty.EXACT if self.may_have_other_types and not self.guess else self.certainty
        return replace(self, reduced={}, may_have_other_types=False, certainty=certainty, skipped=(), sites=())
