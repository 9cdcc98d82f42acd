"""What editors show beside findings, free of the protocol's types."""

from enum import StrEnum
from typing import Any, NamedTuple

from kernel_lsp.model.finding import Fix
from kernel_lsp.model.span import Position, Span


class Hover(NamedTuple):
    span: Span
    markdown: str


class InlayHint(NamedTuple):
    position: Position
    label: str


class Lens(NamedTuple):
    span: Span
    title: str
    command: str = ""
    """An LSP command of the server; empty for a plain label."""
    arguments: tuple[Any, ...] = ()


class SymbolKind(StrEnum):
    """Named as in LSP, for symbols and completions alike."""

    FUNCTION = "Function"
    VARIABLE = "Variable"
    CONSTANT = "Constant"
    STRUCT = "Struct"
    FIELD = "Field"
    PROPERTY = "Property"
    ENUM = "Enum"
    KEYWORD = "Keyword"
    """For completions only."""


class Symbol(NamedTuple):
    name: str
    kind: SymbolKind
    extent: Span
    selection: Span
    detail: str = ""


class Completion(NamedTuple):
    label: str
    kind: SymbolKind
    detail: str = ""
    insert: str | None = None
    replaces: Span | None = None
    """The text that `insert` takes the place of; by default the editor's own word."""
    documentation: str = ""


class CallSignature(NamedTuple):
    label: str
    parameters: tuple[str, ...]
    """Each is a part of the label."""
    active: int
    documentation: str = ""


class QueryKind(StrEnum):
    ACTIONS = "actions"
    SIGNATURES = "signatures"
    HOVER = "hover"
    OVERVIEW = "overview"
    """What the kernel at a place is made of."""
    DEFINITIONS = "definitions"
    REFERENCES = "references"
    SYMBOLS = "symbols"
    INACTIVE = "inactive"


class Query(NamedTuple):
    """A question that a report cannot answer, so that a worker must look at the file."""

    kind: QueryKind
    span: Span


class Answer(NamedTuple):
    fixes: tuple[Fix, ...] = ()
    signatures: tuple[CallSignature, ...] = ()
    hovers: tuple[Hover, ...] = ()
    definitions: tuple[Span, ...] = ()
    references: tuple[Span, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    inactive: tuple[Span, ...] = ()
    """Each is a line that the preprocessor skips."""
