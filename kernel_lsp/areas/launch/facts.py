"""What a host does with a kernel, in terms that hold for every host language. A part that is not certain is None."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.model.finding import Related
from kernel_lsp.model.span import Span

Extents = tuple[int | None, ...]
WITHOUT_OPT_IN = 48 * 1024
"""The bytes of shared memory that any CUDA kernel may have."""


class Vendor(Enum):
    OPENCL = auto()
    CUDA = auto()
    HIP = auto()


class Parameter(NamedTuple):
    name: str
    kind: Kind
    size: int | None = None
    """The bytes of a scalar."""
    is_float: bool | None = None


class Kernel(NamedTuple):
    name: str
    span: Span
    parameters: tuple[Parameter, ...] | None
    symbol: str = ""
    required_size: tuple[int, ...] | None = None
    """Its `reqd_work_group_size`."""
    most_threads: int | None = None
    """Its launch bounds."""
    static_bytes: int = 0
    """Of its local or shared variables."""
    has_copies: bool = False
    """The host may as well mean another kernel with the same name."""
    optional: int = 0
    """How many of the last parameters it lacks in some build, or in some of those copies."""

    @property
    def fewest(self) -> int:
        return len(self.parameters or ()) - self.optional

    def parameter(self, position: int) -> Parameter | None:
        return self.parameters[position] if self.parameters and 0 <= position < len(self.parameters) else None

    @property
    def note(self) -> tuple[Related, ...]:
        return (Related(self.span, f"`{self.name}` is defined here"),)


class UnknownName(NamedTuple):
    span: Span
    name: str
    known: tuple[str, ...]
    """The kernels that the program does have."""
    mangled: Kernel | None = None
    """The kernel that has this name in the source, and another as its symbol."""


class Argument(NamedTuple):
    kernel: Kernel
    span: Span
    position: int
    kind: Kind | None = None
    size: int | None = None
    is_float: bool | None = None
    advice: str = ""
    """A sentence to end the message with, if it does not fit."""
    is_unsized: bool = False
    """A Python number, which the library refuses."""


class Call(NamedTuple):
    """A launch of which all arguments are known."""

    kernel: Kernel
    span: Span
    positions: frozenset[int]
    is_one_list: bool = False
    """The arguments are given all at once, so that too many are a fault of the call."""


class Dispatch(NamedTuple):
    """The sizes of a launch."""

    kernel: Kernel
    span: Span
    vendor: Vendor
    block: Extents | None = None
    """Or OpenCL's local size. It is empty if the host leaves it to the runtime."""
    grid: Extents | None = None
    """In blocks. For OpenCL the global size, and only if the local size must divide it."""
    dynamic_bytes: int | None = None
    may_opt_in: bool = False
    """Something may raise CUDA's limit of dynamic shared memory for the kernel."""
    architecture: str | None = None


class LocalMemory(NamedTuple):
    kernel: Kernel
    span: Span
    size: int
    limit: int


@dataclass
class Facts:
    unknown_names: list[UnknownName] = field(default_factory=list)
    arguments: list[Argument] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    dispatches: list[Dispatch] = field(default_factory=list)
    local_memory: list[LocalMemory] = field(default_factory=list)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
