"""The one model of a decorated module. SPIR-V is lifted to LLVM's instructions, as IGC's own reader does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.areas.decoration.options import Direction, Given
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location, Value
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Span

HOST_ACCESS_MODES = {6188: ("none", "read", "write", "read-write"), 6147: ("read", "write", "read-write", "none")}
CACHE_CONTROLS = frozenset(map(int, Direction))
LOCAL_SPACE = "addrspace(3)"

Ref = tuple[str, str]
"""A value: its function and its name. A global, or a constant made of one, has no function."""


class Site(NamedTuple):
    function: str
    instruction: Instruction


@dataclass(eq=False, slots=True)
class Decoration:
    """One metadata node, one `OpDecorate`, or one item of an annotation."""

    number: int
    operands: tuple[int | str, ...]
    span: Span
    operand_spans: tuple[Span, ...]

    @property
    def level(self) -> int:
        return int(self.operands[0])

    @property
    def control(self) -> int:
        return int(self.operands[1])


class Fault(NamedTuple):
    span: Span
    message: str


@dataclass(eq=False)
class DecorationList:
    """Well-formed decorations that stand together. Many values may share one."""

    decorations: list[Decoration] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    """What else stands there."""
    mentions: dict[Decoration, Span] = field(default_factory=dict)
    """Where a metadata list names each node."""
    given: dict[Direction, Given] = field(default_factory=dict)
    can_grow: bool = True
    """False for an annotation, of which the translator reads one control."""

    def add(self, decoration: Decoration) -> None:
        self.decorations.append(decoration)
        if decoration.number in CACHE_CONTROLS:
            direction = Direction(decoration.number)
            latest = dict(self.given.get(direction, ())) | {decoration.level: decoration.control}
            self.given[direction] = tuple(latest.items())

    def controls(self, direction: Direction) -> list[Decoration]:
        return [decoration for decoration in self.decorations if decoration.number == direction]

    @property
    def matters(self) -> bool:
        return bool(self.faults or self.given or any(each.number in HOST_ACCESS_MODES for each in self.decorations))


@dataclass(eq=False, slots=True)
class Subject:
    """Something decorated."""

    ref: Ref
    role: str
    """`global`, `parameter`, `value`, `function`, or `operand` for controls that stand on an access."""
    type: str
    """In LLVM's spelling; empty if unknown."""
    listing: DecorationList
    place: tuple[int, int]
    site: Site | None = None
    """The instruction that makes the value, or that the controls stand on."""
    operand: int = -1


class Program(ABC):
    is_binary = False
    has_typed_pointers = False
    """True only for LLVM IR that an IGC with typed pointers must have been meant for."""

    def __init__(self) -> None:
        self.subjects: list[Subject] = []
        self.spelled: list[tuple[Span, str, list[Decoration]]] = []
        """What a hover can spell out: its place, the name that refers to it, and its decorations."""
        self.ignored: list[tuple[Site, Span, str]] = []
        """The parts of annotations that the translator drops, and why."""
        self.undeclared: list[tuple[Span, str, Edit | None]] = []
        """Capabilities and extensions that are needed and not declared."""

    @abstractmethod
    def users(self, ref: Ref) -> Iterable[tuple[Site, int, bool]]:
        """Each use: where, as which operand, and whether it is inside a constant cast or offset."""

    @abstractmethod
    def parameters(self, function: str) -> list[str] | None:
        """None for a function with no body."""

    @abstractmethod
    def calls_to(self, function: str) -> Iterable[Site]: ...

    @abstractmethod
    def builtin_calls(self) -> Iterator[Site]:
        """At least the 2D block calls and the calls of IGC's intrinsics."""

    @abstractmethod
    def nontemporal(self) -> Iterator[Site]: ...

    @abstractmethod
    def own_sub_group_size(self, function: str) -> int | None: ...

    @abstractmethod
    def span(self, start: int, end: int) -> Span: ...

    @abstractmethod
    def locations(self, site: Site) -> Iterable[Location]:
        """From debug info, innermost first."""

    @abstractmethod
    def restate(self, listing: DecorationList, old: Decoration, control: int) -> Edit:
        """Gives a control another value, in this listing alone."""

    @abstractmethod
    def extend(self, listing: DecorationList, beside: Decoration, level: int, control: int) -> Edit: ...

    def label(self, name: str) -> str:
        """A value or a function, as the user knows it."""
        return name

    def global_name(self, name: str) -> str:
        return name[1:]

    def word(self, instruction: Instruction) -> str:
        return instruction.opcode

    def span_of(self, site: Site) -> Span:
        return self.span(site.instruction.start, site.instruction.end)

    def sub_group_size(self, function: str) -> int | None:
        """That of the nearest caller that requires one."""
        pending = [function]
        seen = {function}
        for name in pending:
            if size := self.own_sub_group_size(name):
                return size
            callers = [call.function for call in self.calls_to(name) if call.function not in seen]
            seen.update(callers)
            pending += dict.fromkeys(callers)
        return None


def ref_of(function: str, value: Value | str) -> Ref:
    name = value if isinstance(value, str) else value.text
    return ("" if name[:1] == "@" else function), name
