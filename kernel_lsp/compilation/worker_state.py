"""What a worker keeps from one analysis to the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from kernel_lsp.compilation.compiler import Compiler

if TYPE_CHECKING:
    from kernel_lsp.frontends.clang.ast import Ast
    from kernel_lsp.frontends.clang.shared_parse import SharedParses

Memory = TypeVar("Memory")
_MOST_DOCUMENTS_WITH_PARSES = 4
_MOST_PARSES = 6


class KeptParse(NamedTuple):
    ast: "Ast"
    inputs: Mapping[str, str | None]
    head: bytes | None
    """The start of the text, if that alone decides what is included."""


@dataclass
class DocumentState:
    parses: dict[object, KeptParse] = field(default_factory=dict)
    """One for each command line that was tried, since each has a preamble of its own."""
    _memories: dict[type, object] = field(default_factory=dict)

    def keep_parse(self, key: object, parse: KeptParse) -> None:
        self.parses[key] = parse
        for oldest in list(self.parses)[:-_MOST_PARSES]:
            del self.parses[oldest]

    def memory(self, kind: type[Memory]) -> Memory:
        """The document's one instance of `kind`, for the layers above. It is dropped when the document closes."""
        if kind not in self._memories:
            self._memories[kind] = kind()
        return cast(Memory, self._memories[kind])


@dataclass
class WorkerState:
    cancelled: Callable[[], bool] = lambda: False
    """Polled between steps and while clang runs; once true, the analysis raises `Cancelled`."""
    interactive: bool = False
    """The same file will come again, so preambles are worth building and keeping."""
    in_editor: bool = False
    """Somebody waits for each result. Unlike `interactive`, this also holds for a file's variants."""
    records_inputs: bool = True
    """False for an action whose result is not cached, which spares it the digests of large libraries."""
    documents: dict[str, DocumentState] = field(default_factory=dict)
    compiler: Compiler = field(default_factory=Compiler)
    parses: "SharedParses | None" = None
    """Set by the first batch that parses. It is for one run only: system headers are taken not to change meanwhile."""
    last_unit: object = None
    """The last configured source file, kept for queries, since inferring a configuration can take compiles."""
    leftover: object = None
    """A graph so large that it is better freed after the result has been sent."""

    def document(self, path: str) -> DocumentState:
        """Empty, and not kept, unless the file will come again."""
        return self.documents.setdefault(path, DocumentState()) if self.interactive else DocumentState()

    def keep_recent(self, path: str) -> None:
        """A syntax tree takes tens of megabytes, and few documents are edited in turn."""
        if found := self.documents.pop(path, None):
            self.documents[path] = found
        for older in [each for each in self.documents.values() if each.parses][:-_MOST_DOCUMENTS_WITH_PARSES]:
            older.parses.clear()

    def forget(self, path: str) -> None:
        self.last_unit = None
        self.documents.pop(path, None)
