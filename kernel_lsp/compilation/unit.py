"""One file in one configuration, as the areas see it. They read only through it, so it knows their inputs."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, TypeVar, cast

from kernel_lsp.compilation.translation import Translation
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

# No file needs all frontends, so each is imported by the method that uses it.
if TYPE_CHECKING:
    from kernel_lsp.frontends.clang.compiled import Compiled
    from kernel_lsp.frontends.llvm_ir.library import Library
    from kernel_lsp.frontends.llvm_ir.loading import Loaded
    from kernel_lsp.frontends.llvm_ir.module import Module

Result = TypeVar("Result")


def stage(function: Callable[[Unit], Result]) -> Callable[[Unit], Result]:
    """Marks a function of a unit that changes nothing. Its result is worked out once, and lives with the unit."""

    @wraps(function)
    def remembered(unit: Unit) -> Result:
        if function not in unit.stages:
            unit.stages[function] = function(unit)
        return cast(Result, unit.stages[function])

    return remembered


class Unit(Translation):
    @cached_property
    def stages(self) -> dict[object, object]:
        return {}

    @cached_property
    def compiled(self) -> dict[Side, Compiled]:
        """The sides that an area has asked for so far."""
        return {}

    @cached_property
    def unreadable(self) -> Cause | None:
        """Why the file is no text of its language at all."""
        reason = None if self.language.is_binary else self.files.why_unreadable(self.path)
        return Cause(self.start, f"nothing was checked: the file {reason}") if reason else self.context.unreadable

    def with_data(self, data: bytes) -> Unit:
        """The same file with another text, for questions of the kind "what if"."""
        return Unit(replace(self.snapshot, data=data), replace(self.state, interactive=False), self.context)

    @cached_property
    def other_builds(self) -> list[Unit]:
        """The file in the project's other configurations."""
        state = replace(self.state, interactive=False)
        return [
            Unit(replace(self.snapshot, language=language, command=command, other_builds=()), state, origin=self)
            for language, command in (() if self.unreadable else self.snapshot.other_builds)
        ]

    @cached_property
    def loaded(self) -> Loaded:
        """Of a `.ll` or `.bc` file."""
        from kernel_lsp.frontends.llvm_ir.loading import load_bitcode, load_text

        return load_bitcode(self.path, self.snapshot.data) if self.language.is_binary else load_text(self.source)

    @property
    def module(self) -> Module | None:
        return self.loaded.module

    def span_in_module(self, start: int, end: int) -> Span:
        return self.start if self.module is None else self.module.span(start, end)

    def library(self, path: str) -> Library:
        """Raises UnreadableLibrary."""
        from kernel_lsp.frontends.llvm_ir.library import open_library
        from kernel_lsp.frontends.llvm_ir.library_index import LARGEST_LIBRARY

        library_is_small = not os.path.isfile(path) or os.path.getsize(path) <= LARGEST_LIBRARY
        if library_is_small and self.state.records_inputs:
            self.files.note(path)
        return open_library(path)

    def device_module(self) -> Module | None:
        """The IR that holds the kernels, whatever the language. None if there is none that LLVM accepts."""
        if self.language.is_llvm:
            return None if self.loaded.error else self.module
        return self.ir(self.sides[-1]).module

    def ir(self, side: Side = Side.HOST) -> Compiled:
        """Of as much of the file as compiles."""
        from kernel_lsp.compilation.error_recovery import recover

        if side not in self.compiled:
            self.compiled[side] = recover(self, side)
        return self.compiled[side]
