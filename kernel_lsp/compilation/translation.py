"""One file in one configuration, before the compilers: its command lines, its syntax trees and its compiles."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kernel_lsp.compilation.compiler import Request
from kernel_lsp.compilation.files import Files
from kernel_lsp.compilation.includes import Includes, IncludeWalker
from kernel_lsp.compilation.worker_state import KeptParse, WorkerState
from kernel_lsp.frontends.c.lexer import without_line_directives
from kernel_lsp.frontends.clang.arguments import Invocation, Side, invocation
from kernel_lsp.frontends.clang.driver import Outcome
from kernel_lsp.frontends.clang.nvcc_dialect import as_clang_spells_it, workarounds_for
from kernel_lsp.frontends.clang.opencl_arguments import opencl_invocation, vendor_extensions
from kernel_lsp.frontends.clang.preamble import including_head
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.errors import Cancelled
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.context import Context
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

# No file needs all frontends, so each is imported by the method that uses it.
if TYPE_CHECKING:
    from kernel_lsp.frontends.clang.ast import Ast

_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'")
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


class Translation:
    def __init__(
        self, snapshot: Snapshot, state: WorkerState, context: Context | None = None, origin: Self | None = None
    ) -> None:
        self.context = context or Context()
        self.snapshot = snapshot
        self.state = state
        self.origin: Self | None = origin and (origin.origin or origin)
        """The file as it was opened, if this is another way to compile it. They share the record of what is read."""
        self.path = snapshot.path
        self.main = self.context.includer or snapshot.path
        """The file that the compilers are given."""
        self.settings = snapshot.settings
        is_bitcode = snapshot.language is Language.LLVM_IR and snapshot.data.startswith(_BITCODE_MAGIC)
        self.language = Language.BITCODE if is_bitcode else snapshot.language
        self.source: SourceText = origin.source if origin else SourceText(snapshot.path, snapshot.data)
        self.files: Files = origin.files if origin else Files(self.source, snapshot.overlays)
        self.files.generated.update(self.context.generated)
        self._invocations: dict[Side, Invocation] = {}
        self._trees: dict[Side, Ast | None] = {}
        self._begun: set[Side] = set()
        self._outcomes: dict[Side, Outcome] = {}
        self._own: dict[str, bool] = {"": False}

    def stop_if_cancelled(self) -> None:
        if self.state.cancelled():
            raise Cancelled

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
        offset = None
        if self.language.is_source and self.main == self.path:
            offset = self.includes.entries.get(path)
            if offset is None and self.ast:
                offset = self.ast.includes.get(path)
        return self.start if offset is None else self.source.span_of_line(self.source.position_of_byte(offset).line)

    @property
    def sides(self) -> tuple[Side, ...]:
        return (Side.HOST, Side.DEVICE) if self.language.is_gpu else (Side.HOST,)

    def invocation(self, side: Side = Side.HOST) -> Invocation:
        if side not in self._invocations:
            is_opencl = self.language.is_opencl
            self._invocations[side] = self._opencl_invocation() if is_opencl else invocation(self._with_pasted, side)
        return self._invocations[side]

    @property
    def _with_pasted(self) -> Snapshot:
        pasted = (word for path in self.context.pasted for word in ("-include", path))
        command = replace(self.snapshot.command, flags=(*self.snapshot.command.flags, *pasted))
        return replace(self.snapshot, command=command)

    def _opencl_invocation(self, extensions: tuple[str, ...] = ()) -> Invocation:
        return opencl_invocation(self._with_pasted, extensions)

    def is_own(self, path: str) -> bool:
        """Whether a file is the project's, and not of a system library, an SDK or our stand-ins."""
        if path not in self._own:
            system = tuple(folder + os.sep for folder in self.invocation().system_folders)
            self._own[path] = path == self.path or (os.path.isabs(path) and not path.startswith(system))
        return self._own[path]

    def is_subject(self, path: str) -> bool:
        """Whether results in `path` belong in this report. Those of an includer or a pasted file do not."""
        return path == self.path or not (self.context.includer or path in self.context.pasted)

    @cached_property
    def texts(self) -> Mapping[str, bytes]:
        """What the compilers read in place of the files on disk. No other text reaches them."""
        return {**self.written, **self.context.reduced}

    @cached_property
    def written(self) -> Mapping[str, bytes]:
        """Like `texts`, but before reduction."""
        main = {**self.context.generated, self.main: self.files.text(self.main).data}
        texts = {**self.snapshot.overlays, **main, self.path: self.snapshot.data, **self.context.texts}
        has_kernels = self.language.is_gpu or self.language.is_opencl
        for path in (self.main, self.path, *self.includes.headers) if has_kernels else ():
            data = texts.get(path) or self.files.text(path).data
            # The checks of kernels take their places from debug info, which would follow `#line`.
            plain = without_line_directives(as_clang_spells_it(data) if self.language.is_gpu else data)
            if plain != data:
                texts[path] = plain
        return texts

    def written_text(self, path: str) -> bytes:
        return self.written.get(path) or self.files.text(path).data

    @property
    def ast(self) -> Ast | None:
        """Of the text as written, seen from the host."""
        return self.tree(Side.HOST)

    def tree(self, side: Side) -> Ast | None:
        """None if libclang gives no parse at all."""
        if side not in self._trees:
            self._trees[side] = self._reparse(side) if self.state.interactive else self._parse_in_a_batch(side)
        return self._trees[side]

    def forget_trees(self) -> None:
        """Another unit of this file may have reparsed them."""
        self._trees.clear()

    def _reparse(self, side: Side) -> Ast | None:
        from kernel_lsp.frontends.clang import ast as libclang

        document, key = (
            self.state.document(self.path),
            (self.main, self.invocation(side).libclang, self._has_no_own_headers),
        )
        last = document.parses.pop(key, None)
        changed = [path for path, known in last.inputs.items() if self.files.state(path) != known] if last else []
        head = including_head(self.texts[self.main])
        # libclang notices a header that changed, but not always one that has appeared.
        if last and all(last.inputs[path] for path in changed):
            libclang.reparse(last.ast.translation_unit, self.texts)
            reparsed = libclang.Ast(last.ast.translation_unit, self.files.text)
            # Asking libclang for them takes as long as the reparse.
            if (
                head is not None
                and head == last.head
                and self.main == self.path
                and not (changed or self.context.texts or self.context.reduced)
            ):
                reparsed.includes = last.ast.includes
            ast: Ast | None = self._noted(reparsed, side)
        else:
            ast = self.parse(self.texts, side, preamble=True)
        if ast:
            document.keep_parse(key, KeptParse(ast, dict(self.files.inputs), head))
        return ast

    @property
    def _has_no_own_headers(self) -> bool:
        """Whether the preamble has no declaration of the project's, so that a walk of the tree can skip it."""
        includes = self.includes
        return self.language.is_c_family and includes.is_complete and not includes.headers and self.main == self.path

    def _parse_in_a_batch(self, side: Side) -> Ast | None:
        from kernel_lsp.frontends.clang.shared_parse import SharedParses

        if self.language.is_c_family and not self.state.in_editor:
            shared = self.state.parses = self.state.parses or SharedParses()
            if ast := shared.parse(self.main, self.invocation(side).libclang, self.texts, self.files.text, self.is_own):
                return self._noted(ast, side)
        return self.parse(self.texts, side)

    @cached_property
    def includes(self) -> Includes:
        """What the main file can include, by its text alone. It costs no parse, and a missing header stops nothing."""
        return IncludeWalker(self.files, self.invocation()).walk(self.main, self.is_own)

    def parse(self, texts: Mapping[str, bytes], side: Side = Side.HOST, *, preamble: bool = False) -> Ast | None:
        from kernel_lsp.frontends.clang import ast as libclang

        self.stop_if_cancelled()
        try:
            arguments, macros = self.invocation(side).libclang, self.language.is_opencl
            translation_unit = libclang.parse(
                self.main,
                arguments,
                texts,
                preamble=preamble,
                macros=macros,
                own_declarations=preamble and self._has_no_own_headers,
            )
        except libclang.Unparsable:
            return None
        return self._noted(libclang.Ast(translation_unit, self.files.text), side)

    def _noted(self, ast: Ast, side: Side) -> Ast:
        self._note_includes(tuple(ast.includes), (each.message for each in ast.diagnostics), side)
        return ast

    def _note_includes(self, paths: tuple[str, ...], errors: Iterable[str], side: Side) -> None:
        IncludeWalker(self.files, self.invocation(side)).record((self.main, *paths), errors)

    def begin_compiling(self, *sides: Side) -> None:
        """Has clang work on what `as_written` will need, while the caller goes on."""
        for side in sides:
            if side not in self._outcomes and side not in self._begun:
                self._begun.add(side)
                request = Request(self.main, self.invocation(side), self.texts)
                self.state.compiler.begin(request, may_wait=not self.state.in_editor)

    def compile(self, texts: Mapping[str, bytes], side: Side = Side.HOST) -> Outcome:
        """One run of the driver, or two if it refuses what nvcc takes."""
        invocation = self.invocation(side)
        outcome = self._run(Request(self.main, invocation, texts), side)
        flags, changed = workarounds_for(
            outcome.errors if self.language.is_gpu else (),
            lambda path: SourceText(path, texts[path]) if path in texts else self.files.text(path),
        )
        if not (flags or changed):
            return outcome
        invocation = invocation._replace(driver=(*invocation.driver, *flags))
        return self._run(Request(self.main, invocation, {**texts, **changed}), side)

    def _run(self, request: Request, side: Side) -> Outcome:
        outcome = self.state.compiler.compile(request, self.state.cancelled, may_wait=not self.state.in_editor)
        self._note_includes(outcome.includes, (error.message for error in outcome.errors), side)
        return outcome

    def as_written(self, side: Side = Side.HOST) -> Outcome:
        """The driver's verdict on the file, with nothing taken out."""
        if side not in self._outcomes:
            self._outcomes[side] = self._compile_as_written(side)
        return self._outcomes[side]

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
