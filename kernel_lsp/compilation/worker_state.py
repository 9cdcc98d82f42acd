"""What a worker keeps from one analysis to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kernel_lsp.compilation.compiler import Compiler

if TYPE_CHECKING:
    from kernel_lsp.frontends.clang.shared_parse import SharedParses

_MOST_KEPT = 4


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
    kept: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each document, what the frontends want to find again."""
    compiler: Compiler = field(default_factory=Compiler)
    parses: "SharedParses | None" = None
    """Set by the first batch that parses. It is for one run only: system headers are taken not to change meanwhile."""
    leftover: object = None
    """A graph so large that it is better freed after the result has been sent."""

    def keep_recent(self, path: str) -> None:
        """A syntax tree takes tens of megabytes, and few documents are edited in turn."""
        if found := self.kept.pop(path, None):
            self.kept[path] = found
        for older in list(self.kept)[:-_MOST_KEPT]:
            self.forget(older)

    def forget(self, path: str) -> None:
        self.kept.pop(path, None)
