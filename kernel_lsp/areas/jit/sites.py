"""What the source says: annotated declarations, with the span of each part."""

from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span

JIT = "jit"


class Parameter(NamedTuple):
    name: str
    """Empty if it has none."""
    type: str
    span: Span
    ir_type: str | None = None
    """Known only for scalars, pointers and references, which every ABI passes as one argument."""
    is_pack: bool = False
    is_reference: bool = False
    is_empty_class: bool = False
    other_names: tuple[str, ...] = ()
    """In other declarations of the function."""


class Label(NamedTuple):
    """The comment in `/*rows=*/2`."""

    name: str
    span: Span | None
    """None inside a macro's definition."""


class Item(NamedTuple):
    """One argument after the attribute's name."""

    span: Span
    value: int | str | None
    """None if it is neither, or depends on a template argument."""
    is_foreign: bool = False
    """Known to be neither an integer nor a string."""
    is_written: bool = False
    """It stands at `span`, and not in a macro that does: it can be edited."""
    label: Label | None = None


class Attribute(NamedTuple):
    name: str
    span: Span
    name_span: Span | None = None
    """The string literal, where that is written in place."""
    items: tuple[Item, ...] = ()


class CallKind(StrEnum):
    ARG = "jit_arg"
    ARRAY = "jit_array"
    OBJECT = "jit_object"


class CallSite(NamedTuple):
    kind: CallKind
    span: Span
    location: Location
    arguments: tuple[Span, ...] = ()
    parameter: int | None = None
    """The parameter that the first argument names."""
    is_computed: bool = False
    """The first argument is plainly no parameter, nor a copy of one."""
    follows_branch: bool = False
    """Plainly so: the branch depends on a parameter."""
    is_movable: bool = False
    """It is a statement written in place that names nothing but parameters."""


class Capture(NamedTuple):
    """`name = jit_variable(…)`."""

    name: str
    span: Span
    call: Location


class Declaration(NamedTuple):
    name: str
    """Qualified."""
    span: Span
    """Of the name; for a lambda, its opening bracket."""
    extent: Span
    location: Location
    end: Location
    identity: str = ""
    """Shared by redeclarations."""
    parameters: tuple[Parameter, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    """Every tool's `annotate`, inherited ones too."""
    calls: tuple[CallSite, ...] = ()
    captures: tuple[Capture, ...] = ()
    body: Span | None = None
    has_this: bool = False
    may_hide_arguments: bool = False
    """It may take a return slot or, as a constructor, a table of virtual bases."""
    is_template: bool = False
    is_kernel: bool = False
    is_device_only: bool = False
    is_lambda: bool = False
    is_registered: bool = False
    """A lambda that `register_lambda` is plainly called on."""

    @property
    def jit_attributes(self) -> tuple[Attribute, ...]:
        return tuple(attribute for attribute in self.attributes if attribute.name == JIT)

    @property
    def is_annotated(self) -> bool:
        return bool(self.jit_attributes or self.calls)

    @property
    def title(self) -> str:
        return "the lambda" if self.is_lambda else f"`{self.name}`"


class Place(StrEnum):
    VARIABLE = "variable"
    """With static storage, so the pass meets it."""
    LOCAL = "local variable"
    PARAMETER = "parameter"
    FIELD = "field"
    TYPE = "type"
    AFTER_DEFINITION = "late declaration"


class Stray(NamedTuple):
    """An attribute that stands on no function, or that clang drops."""

    attribute: Attribute
    place: Place
    name: str
    location: Location
