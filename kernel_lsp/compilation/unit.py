"""One file, compiled lazily and once. Areas read only through this, so it knows all that a report depends on."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from kernel_lsp.compilation.compiler import Request
from kernel_lsp.compilation.files import Files
from kernel_lsp.compilation.includes import Includes, IncludeWalker
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.frontends.clang.arguments import Invocation, Side, invocation
from kernel_lsp.frontends.clang.driver import Outcome
from kernel_lsp.frontends.clang.opencl_arguments import opencl_invocation, vendor_extensions
from kernel_lsp.frontends.clang.preamble import including_head
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.errors import Cancelled
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause, Unchecked
from kernel_lsp.project.context import Context
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

# No file needs all frontends, so each is imported by the method that uses it.
if TYPE_CHECKING:
    from kernel_lsp.frontends.clang.ast import Ast
    from kernel_lsp.frontends.clang.compiled import Compiled
    from kernel_lsp.frontends.llvm_ir.library import Library
    from kernel_lsp.frontends.llvm_ir.module import Module

Result = TypeVar("Result")

_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'")
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


class _KeptParse(NamedTuple):
    key: object
    ast: Ast
    inputs: Mapping[str, str | None]
    head: bytes | None


class Unit:
    def __init__(self, snapshot: Snapshot, state: WorkerState, context: Context | None = None) -> None:
        self.context = context or Context()
        self.snapshot = snapshot
        self.state = state
        self.path = snapshot.path
        self.main = self.context.includer or snapshot.path
        """The file that the compilers are given."""
        self.settings = snapshot.settings
        is_bitcode = snapshot.language is Language.LLVM_IR and snapshot.data.startswith(_BITCODE_MAGIC)
        self.language = Language.BITCODE if is_bitcode else snapshot.language
        self.source = SourceText(snapshot.path, snapshot.data)
        self.files = Files(self.source, snapshot.overlays)
        self.unchecked = Unchecked()
        self._invocations: dict[Side, Invocation] = {}
        self._compiled: dict[Side, Compiled] = {}
        self._made: dict[object, object] = {}
        self._own: dict[str, bool] = {"": False}
        if reason := self._why_unreadable():
            self.skip(self.start, f"nothing was checked: {reason}")
        self.readable = not reason

    def _why_unreadable(self) -> str | None:
        reason = None if self.language.is_binary else self.files.why_unreadable(self.path)
        return reason and f"the file {reason}"

    def with_data(self, data: bytes) -> Unit:
        """The same file with another text, for questions of the kind "what if"."""
        return Unit(replace(self.snapshot, data=data), replace(self.state, interactive=False), self.context)

    @cached_property
    def other_builds(self) -> list[Unit]:
        """The file in the project's other configurations. What they read and what they skip is recorded here."""
        units = []
        for language, command in self.snapshot.other_builds if self.readable else ():
            snapshot = replace(self.snapshot, language=language, command=command, other_builds=())
            units.append(Unit(snapshot, replace(self.state, interactive=False)))
            units[-1].files.inputs, units[-1].unchecked = self.files.inputs, self.unchecked
        return units

    def once(self, key: object, make: Callable[[], Result]) -> Result:
        """Lets an area keep work between its two analyses, or share it with another."""
        if key not in self._made:
            self._made[key] = make()
        return cast(Result, self._made[key])

    def stop_if_cancelled(self) -> None:
        if self.state.cancelled():
            raise Cancelled

    def skip(self, span: Span, message: str) -> None:
        """Says what was not checked, and why."""
        self.unchecked.skipped.append(Cause(span, message))

    @property
    def start(self) -> Span:
        """Where a finding about the whole file stands."""
        return Span.at_offset(self.path, 0) if self.language.is_binary else Span(self.path, 1, 1, 1, 1)

    def span_at(self, location: Location) -> Span:
        """The word at a place that the compiler named, or its line if it gave no column."""
        source = self.files.text(location.path)
        if not location.column:
            return source.span_of_line(location.line)
        return source.word_at(source.position_of_byte(source.byte_at(location.line, location.column)))

    def place_that_includes(self, path: str) -> Span:
        offset = (
            self.ast.includes.get(path) if self.language.is_source and self.main == self.path and self.ast else None
        )
        return self.start if offset is None else self.source.span_of_line(self.source.position_of_byte(offset).line)

    @cached_property
    def module(self) -> Module | None:
        """Of a `.ll` or `.bc` file."""
        from kernel_lsp.frontends.llvm_ir.loading import load_bitcode, load_text

        is_binary = self.language.is_binary
        loaded = load_bitcode(self.path, self.snapshot.data) if is_binary else load_text(self.source)
        if loaded.error:
            self.unchecked.syntax_errors.append(loaded.error)
        return loaded.module

    def span_in_module(self, start: int, end: int) -> Span:
        """Bitcode is read as text that the user never sees, so its findings stand on the file."""
        return self.start if self.language.is_binary or self.module is None else self.module.span(start, end)

    def library(self, path: str) -> Library:
        """Raises UnreadableLibrary."""
        from kernel_lsp.frontends.llvm_ir.library import open_library
        from kernel_lsp.frontends.llvm_ir.library_index import LARGEST_LIBRARY

        library_is_small = not os.path.isfile(path) or os.path.getsize(path) <= LARGEST_LIBRARY
        if library_is_small and self.state.records_inputs:
            self.files.note(path)
        return open_library(path)

    @property
    def sides(self) -> tuple[Side, ...]:
        return (Side.HOST, Side.DEVICE) if self.language.is_gpu else (Side.HOST,)

    def invocation(self, side: Side = Side.HOST) -> Invocation:
        if side not in self._invocations:
            is_opencl = self.language.is_opencl
            self._invocations[side] = self._opencl_invocation() if is_opencl else invocation(self.snapshot, side)
        return self._invocations[side]

    def _opencl_invocation(self, extensions: tuple[str, ...] = ()) -> Invocation:
        pasted = (word for path in self.context.pasted for word in ("-include", path))
        command = replace(self.snapshot.command, flags=(*self.snapshot.command.flags, *pasted))
        return opencl_invocation(replace(self.snapshot, command=command), extensions)

    def is_own(self, path: str) -> bool:
        """Whether a file is the project's, and not of a system library, an SDK or our stand-ins."""
        if path not in self._own:
            system = tuple(folder + os.sep for folder in self.invocation().system_folders)
            self._own[path] = path == self.path or (os.path.isabs(path) and not path.startswith(system))
        return self._own[path]

    def is_subject(self, path: str) -> bool:
        """Whether results in a file belong to this one's report, and not to that of a file that is only context."""
        return path == self.path or not (self.context.includer or path in self.context.pasted)

    @cached_property
    def texts(self) -> Mapping[str, bytes]:
        """What the compilers read in place of the files on disk. No other text reaches them."""
        main = {self.main: self.files.text(self.main).data}
        return {**self.snapshot.overlays, **main, self.path: self.snapshot.data, **self.context.texts}

    @cached_property
    def ast(self) -> Ast | None:
        """Of the text as written, seen from the host. None if libclang gives no parse at all."""
        from kernel_lsp.frontends.clang import ast as libclang

        if not self.state.interactive:
            return self._parse_in_a_batch()
        kept = self.state.kept.setdefault(self.path, {})
        key = self.main, self.invocation().libclang
        last: _KeptParse | None = kept.pop("ast", None)
        changed = [path for path, known in last.inputs.items() if self.files.state(path) != known] if last else []
        head = including_head(self.texts[self.main])
        # libclang notices a header that changed, but not always one that has appeared.
        if last and last.key == key and all(last.inputs[path] for path in changed):
            libclang.reparse(last.ast.translation_unit, self.texts)
            reparsed = libclang.Ast(last.ast.translation_unit, self.files.text)
            # Asking libclang for them takes as long as the reparse.
            if (
                not (changed or self.context.texts)
                and head is not None
                and head == last.head
                and self.main == self.path
            ):
                reparsed.includes = last.ast.includes
            ast: Ast | None = self._noted(reparsed, Side.HOST)
        else:
            ast = self.parse(self.texts, preamble=True)
        if ast:
            kept["ast"] = _KeptParse(key, ast, dict(self.files.inputs), head)
        return ast

    def _parse_in_a_batch(self) -> Ast | None:
        from kernel_lsp.frontends.clang.shared_parse import SharedParses

        if self.language.is_c_family and not self.state.in_editor:
            shared = self.state.parses = self.state.parses or SharedParses()
            if ast := shared.parse(self.main, self.invocation().libclang, self.texts, self.files.text, self.is_own):
                return self._noted(ast, Side.HOST)
        return self.parse(self.texts)

    @cached_property
    def includes(self) -> Includes:
        """What the main file can include, by its text alone. It costs no parse, and a missing header stops nothing."""
        return IncludeWalker(self.files, self.invocation()).walk(self.main, self.is_own)

    def parse(self, texts: Mapping[str, bytes], side: Side = Side.HOST, *, preamble: bool = False) -> Ast | None:
        from kernel_lsp.frontends.clang import ast as libclang

        self.stop_if_cancelled()
        try:
            arguments, macros = self.invocation(side).libclang, self.language.is_opencl
            translation_unit = libclang.parse(self.main, arguments, texts, preamble=preamble, macros=macros)
        except libclang.Unparsable:
            return None
        return self._noted(libclang.Ast(translation_unit, self.files.text), side)

    def _noted(self, ast: Ast, side: Side) -> Ast:
        self._note_includes(tuple(ast.includes), (each.message for each in ast.diagnostics), side)
        return ast

    def _note_includes(self, paths: tuple[str, ...], errors: Iterable[str], side: Side) -> None:
        IncludeWalker(self.files, self.invocation(side)).record((self.main, *paths), errors)

    def begin_compiling(self, *sides: Side) -> None:
        """Has clang work on what `ir` will need, while the caller goes on."""
        for side in sides:
            if (Outcome, side) not in self._made and (Request, side) not in self._made:
                request = self._made[Request, side] = Request(self.main, self.invocation(side), self.texts)
                self.state.compiler.begin(request, may_wait=not self.state.in_editor)

    def compile(self, texts: Mapping[str, bytes], side: Side = Side.HOST) -> Outcome:
        """One run of the driver."""
        outcome = self.state.compiler.compile(
            Request(self.main, self.invocation(side), texts), self.state.cancelled, may_wait=not self.state.in_editor
        )
        self._note_includes(outcome.includes, (error.message for error in outcome.errors), side)
        return outcome

    def as_written(self, side: Side = Side.HOST) -> Outcome:
        """The driver's verdict on the file, with nothing taken out."""
        return self.once((Outcome, side), lambda: self._compile_as_written(side))

    def _compile_as_written(self, side: Side) -> Outcome:
        outcome = self.compile(self.texts, side)
        undeclared = (found[1] for error in outcome.errors if (found := _UNDECLARED.match(error.message)))
        # A file that calls a vendor's function with no guard is meant for that vendor's driver.
        if self.language.is_opencl and (extensions := vendor_extensions(undeclared)):
            self._invocations[side] = self._opencl_invocation(extensions)
            return self.compile(self.texts, side)
        return outcome

    @property
    def reports_compile_errors(self) -> bool:
        """No other tool is expected to."""
        return self.language.is_opencl and self.settings.opencl_standalone

    @property
    def is_complete(self) -> bool:
        """Whether all that was asked for could be checked."""
        return not self.unchecked.skipped and not any(compiled.errors for compiled in self._compiled.values())

    def device_module(self) -> Module | None:
        """The IR that holds the kernels, whatever the language. None if there is none that LLVM accepts."""
        if self.language.is_llvm:
            return None if self.module is None or self.unchecked.syntax_errors else self.module
        return self.ir(self.sides[-1]).module

    def ir(self, side: Side = Side.HOST) -> Compiled:
        """Of as much of the file as compiles. What had to be left out becomes a `not-checked` note."""
        from kernel_lsp.compilation.error_recovery import recover

        if side not in self._compiled:
            self._compiled[side] = compiled = recover(self, side)
            if self.reports_compile_errors:
                pass  # The errors themselves stand where the note would.
            elif compiled.module:
                # An includer's own faults are told when it is checked, unless they may have changed this file's types.
                told = (cut for cut in compiled.cuts if self.is_subject(cut.range.path) or not cut.extent.is_body)
                self.unchecked.skipped += [cut.cause for cut in told]
            else:
                self._skip_ir(compiled)
        return self._compiled[side]

    def _skip_ir(self, compiled: Compiled) -> None:
        error = compiled.errors[0]
        place = next((place for place in error.places if self.is_own(place.path)), None)
        message = f"the file does not compile, so only what its source shows was checked: {error.message}"
        self.skip(self.span_at(place) if place else self.start, message)
