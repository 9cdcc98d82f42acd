"""The IR of a source file, and how far it can be trusted."""

from collections.abc import Mapping
from typing import NamedTuple

from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.frontends.clang.recovery import Cut, Extent
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.unchecked import Cause


class Compiled(NamedTuple):
    module: Module | None
    texts: Mapping[str, bytes]
    """The files that were compiled in place of those on disk."""
    cuts: tuple[Cut, ...] = ()
    errors: tuple[CompileError, ...] = ()
    """Of the text as written."""
    of_context: Certainty = Certainty.EXACT
    may_have_other_types: bool = False
    skipped: tuple[Cause, ...] = ()
    """What had to be left out."""

    @property
    def certainty(self) -> Certainty:
        return Certainty.RECOVERED if self.errors and self.of_context is Certainty.EXACT else self.of_context

    @property
    def is_whole(self) -> bool:
        """What it lacks is really absent from the program."""
        return not (self.errors or self.may_have_other_types)

    @property
    def types_intact(self) -> bool:
        """Only bodies are missing, so every class is passed as in the real build."""
        return not self.may_have_other_types and all(cut.extent.is_body for cut in self.cuts)

    @property
    def is_restructured(self) -> bool:
        return any(cut.extent is Extent.UNCLOSED_BODY for cut in self.cuts)
