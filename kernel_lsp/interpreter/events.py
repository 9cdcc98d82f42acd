"""What a run records."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.values import Bits, Mask, Region, Spread


class Action(Enum):
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    RETRIED = auto()
    """An atomic that commonly follows a plain read of the cell: a compare-and-swap, a minimum or a maximum."""


@dataclass(eq=False, slots=True)
class Access:
    """One step's access to memory. The arrays have an entry for each likely lane."""

    site: Instruction
    time: int
    action: Action
    size: int
    lanes: Bits
    offsets: Bits
    """Hashes, if the address is unknown."""
    taint: int
    """Of the address."""
    control: int
    sure: Mask | None = None
    """None if all are."""
    paths: Bits | None = None
    """The lanes' weights, if not all are sure. They are equal for lanes that took the same tests on data."""
    values: Bits | None = None
    """The values written. None where different numbers would not prove different values."""
    changes: Mask | None = None
    """Whether a write changed its cell; None if that is not known."""
    spread: Spread | None = None
    """Of an unknown address, for all lanes of the group."""


class WarpSync(NamedTuple):
    time: int
    masks: Bits
    """For each lane, the lanes of its warp that it waits for."""
    orders_writes: bool
    """An exchange of values only shows that earlier reads are done."""


class Kind(Enum):
    RACE = auto()
    LOCKSTEP = auto()
    """A race within a warp, between different steps."""
    CROWDED = auto()
    """More writers than the cells that their unknown addresses can be."""
    OVERRUN = auto()
    WIDE_MASK = auto()
    """A mask or a remainder lets an index exceed the array."""
    UNWRITTEN = auto()
    NOT_IN_MASK = auto()
    ABSENT = auto()
    """A lane that a mask names went on to a barrier."""
    ABSENT_SOURCE = auto()
    """The value that a shuffle took from a lane that did not take part is used."""
    UNEQUAL = auto()
    """Lanes pass different arguments where all must pass the same."""


class Touch(NamedTuple):
    """One lane at one step."""

    site: Instruction
    lane: int
    time: int = 0
    action: Action = Action.READ


class Fault(NamedTuple):
    kind: Kind
    at: Touch
    other: Touch | None = None
    """The earlier access of a race, or the use of garbage, or the barrier that a lane went on to."""
    region: Region | None = None
    number: int | None = None
    """An offset in bytes, a mask, a lane or an argument's position."""
    taint: int = 0
    """Of the addresses."""
    control: int = 0
    fence: Instruction | None = None
    """A barrier between the two accesses that does not order this memory."""
    is_update: bool = False
    """The lanes store to one cell in one step: different values, or values computed from its old one."""
    is_unsure: bool = False
    """The two lanes stand under different conditions on data."""

    @property
    def key(self) -> object:
        is_race = self.kind in (Kind.RACE, Kind.LOCKSTEP) and self.other
        return (self.other.site, self.at.site) if is_race and self.other else (self.kind, self.at.site)


class Unseen(StrEnum):
    """What a run could not check, in words for the user."""

    ADDRESS = "addresses that come from data"
    BRANCH = "code under conditions on data"
    LOOP = "the later turns of a long loop"
    CALL = "what a call or inline assembly does to memory"
    HANDMADE = "what a lock, a flag, a call or a barrier for part of the group may order"
    DIVERGENCE = "what follows a barrier that only some threads reach"
    BUDGET = "the end of the kernel, which is beyond the budget of steps"
    TRAP = "what follows a failed assertion"


class Stop(Exception):
    """Ends a run. Its argument is the `Unseen` that says why."""


class Turn(NamedTuple):
    """One run of a block."""

    time: int
    label: str
    has_everyone: bool


class Epoch(NamedTuple):
    accesses: dict[Region, list[Access]]
    barrier: Instruction | None
    """The one that ends it."""


@dataclass
class Record:
    """The result of one run."""

    faults: dict[object, Fault] = field(default_factory=dict)
    unseen: set[Unseen] = field(default_factory=set)
    epochs: list[Epoch] = field(default_factory=list)
    trace: list[Turn] = field(default_factory=list)
    misfits: bool = False
    """The kernel cannot be meant for this size: an index left its array, garbage was used, or it trapped."""
    strays: bool = False
    """An index left its row, which some kernels intend, or exceeded the shared memory of any GPU."""
    has_read_garbage: bool = False
    depends_on_choices: bool = False
    """Other arguments may take another path, or reach other addresses."""
    depends_on_decisions: bool = False
    steps: int = 0

    def add(self, fault: Fault) -> None:
        known = self.faults.get(fault.key)
        if known is None or (known.kind is Kind.LOCKSTEP and fault.kind is Kind.RACE):
            self.faults[fault.key] = fault
