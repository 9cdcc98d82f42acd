"""What the pass will make of each annotated function. Plain data: the rules and the hovers both read it."""

from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.areas.jit.captures import Fate
from kernel_lsp.areas.jit.constants import Constant, ConstantType, type_of
from kernel_lsp.areas.jit.layout import Layout, Slot
from kernel_lsp.areas.jit.long_form import LongForm, read_long_form
from kernel_lsp.areas.jit.sites import Attribute, CallSite, Declaration, Item
from kernel_lsp.areas.jit.tracing import Trace
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.span import Span


class Form(Enum):
    SHORT = auto()
    LONG = auto()
    CALL = auto()
    NEITHER = auto()
    """An item that is no integer and no string."""


class Request(NamedTuple):
    """One item of a list, or one call."""

    form: Form
    span: Span
    constants: tuple[Constant, ...] = ()
    written_index: int | None = None
    """As written in an item, counted from 1."""
    attribute: Attribute | None = None
    item: Item | None = None
    long: LongForm = LongForm()
    call: CallSite | None = None
    unoptimized: Trace = Trace()
    optimized: Trace = Trace()
    discarded_by: Attribute | None = None
    """An attribute without a list empties what was asked for before it."""


class Target(NamedTuple):
    """A function as one side emits it, or a declaration that nothing emits."""

    declaration: Declaration
    layout: Layout
    requests: tuple[Request, ...]
    side: Side
    symbol: str | None = None
    """None where no code is emitted, or only the source was read."""
    signature: str = ""
    stub: str | None = None
    is_kernel: bool = False
    is_defined: bool = True

    @property
    def constants(self) -> list[Constant]:
        kept = (constant for request in self.requests if not request.discarded_by for constant in request.constants)
        return sorted(dict.fromkeys(kept), key=lambda constant: (constant.arg, constant.type))

    @property
    def title(self) -> str:
        """Names the instantiation where there can be several."""
        is_instance = self.declaration.is_template and self.signature and not self.declaration.is_lambda
        return f"`{self.signature}`" if is_instance and len(self.signature) <= 80 else self.declaration.title

    @property
    def is_compiled_at_run_time(self) -> bool:
        is_possible = self.side is Side.HOST or self.is_kernel or self.declaration.is_lambda
        return self.symbol is not None and self.is_defined and is_possible

    def selected_by(self, request: Request) -> Slot | None:
        return None if request.written_index is None else self.layout.slot(request.written_index)


class VariableCall(NamedTuple):
    """A call of `jit_variable`."""

    span: Span
    type: ConstantType | None
    unoptimized: Fate
    optimized: Fate
    closure: Declaration | None = None
    name: str = ""


class Runner(NamedTuple):
    """A kernel or a host function that a lambda runs in."""

    name: str
    symbol: str
    span: Span
    is_annotated: bool

    @property
    def title(self) -> str:
        return self.name if self.name == "another lambda" else f"`{self.name}`"


class Closure(NamedTuple):
    """A lambda that is emitted, and that Proteus has to do with."""

    declaration: Declaration
    captures: tuple[VariableCall, ...]
    is_registered: bool
    sides: frozenset[Side]
    kernels: tuple[Runner, ...] = ()
    """Those that call it."""
    region: Runner | None = None
    """On the host, it runs only inside functions that are compiled at run time, such as this one."""
    runs_in_wrapper: bool = False

    @property
    def runners(self) -> tuple[Runner, ...]:
        return (*self.kernels, self.region) if self.region else self.kernels


def requests_of(attributes: tuple[Attribute, ...], calls: list[Request], layout: Layout) -> tuple[Request, ...]:
    """In the order in which the pass reads them: the calls, then each attribute."""
    requests = calls
    for attribute in attributes:
        if not attribute.items:
            requests = [request._replace(discarded_by=request.discarded_by or attribute) for request in requests]
        read = (_request(item, layout) for item in attribute.items)
        requests = [*requests, *(request._replace(attribute=attribute) for request in read if request)]
    return tuple(requests)


def _request(item: Item, layout: Layout) -> Request | None:
    if isinstance(item.value, str):
        long = read_long_form(item.value, layout)
        return Request(
            Form.LONG, item.span, (long.constant,) if long.constant else (), long.written_index, item=item, long=long
        )
    if item.value is None:
        return Request(Form.NEITHER, item.span, item=item) if item.is_foreign else None
    slot = layout.slot(item.value)
    kind = type_of(slot.type) if slot else None
    constants = (Constant(item.value - 1, kind),) if kind and kind.is_scalar else ()
    return Request(Form.SHORT, item.span, constants, item.value, item=item)
