"""The *text form* of a binary file, which editors show in its place, and the report on it.

That of bitcode and of SPIR-V is the whole module, and is checked like any text. That of MLIR bytecode is only a listing
of its debug info, so there the file itself is checked, and each finding is put on the line that shows its subject.
"""

from dataclasses import replace
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.report import Report, unchecked_report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot


class TextForm(NamedTuple):
    text: str
    lines: dict[int, int] | None = None
    """Maps byte offsets in the file to lines of the text. None if the text itself can be checked."""


def text_of(snapshot: Snapshot) -> str:
    """A job for a worker."""
    return _text_form(Unit(snapshot, WorkerState())).text


def _text_form(binary: Unit) -> TextForm:
    try:
        return _read(binary)
    except UserError as error:
        comment = "//" if binary.language.is_mlir else ";"
        return TextForm(f"{comment} This file cannot be shown as text: {' '.join(str(error).split())}\n", {})


def _read(binary: Unit) -> TextForm:
    if binary.language.is_mlir:
        from kernel_lsp.areas.debuginfo.assist import listing_of

        return TextForm(*listing_of(binary.snapshot.data))
    if binary.language.is_spirv:
        from kernel_lsp.areas.decoration.analysis import spirv_of
        from kernel_lsp.frontends.spirv.disassembly import disassembly

        text, lines = disassembly(module := spirv_of(binary))
        return TextForm(text, lines if module.errors else None)
    if binary.module is None:
        assert binary.loaded.error
        raise UserError(binary.loaded.error.message)
    return TextForm(binary.module.text)


class OpenTextForm:
    """The binary behind an open text form."""

    def __init__(self, opened: Unit, path: str, language: Language) -> None:
        self._opened = opened
        snapshot = replace(opened.snapshot, path=path, data=opened.files.read(path) or b"", language=language)
        self.binary = replace(snapshot, text_form_of=None)
        self._form = _text_form(Unit(self.binary, replace(opened.state, interactive=False)))

    @property
    def is_checkable(self) -> bool:
        """Whether checking the text is the same as checking the binary."""
        return self._form.lines is None

    def outdated(self) -> Report | None:
        """A "not checked" report if the binary has changed since the text was made, and otherwise None."""
        if _lines(self._opened.source.text)[-len(own := _lines(self._form.text)) :] == own:
            return None
        report = unchecked_report(self._opened.path, "the file has changed since this text was made. Open it again")
        return replace(report, inputs=dict(self._opened.files.inputs))

    def placed(self, report: Report) -> Report:
        """Moves the binary's report onto the text, which may start with comment lines."""
        source, lines = self._opened.source, self._form.lines or {}
        above = len(_lines(source.text)) - len(_lines(self._form.text))

        def span(at: Span) -> Span:
            return source.span_of_line(above + lines.get(at.offset or 0, 1)) if at.path == report.path else at

        findings = (
            each._replace(
                span=span(each.span), related=tuple(note._replace(span=span(note.span)) for note in each.related)
            )
            for each in report.findings
        )
        return replace(
            report,
            path=source.path,
            findings=tuple(findings),
            coverage=tuple(each._replace(span=span(each.span)) for each in report.coverage),
            inputs={**report.inputs, **self._opened.files.inputs},
        )


def _lines(text: str) -> list[str]:
    return printable(text).rstrip().replace("\r\n", "\n").split("\n")
