"""Lists the kernels of a C, C++, CUDA or HIP file from its text, where compiling each file would take too long."""

from kernel_lsp.compilation.kernels import declared_kernels, macro_words
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS, WORD, code_of
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot


def unchecked_kernels(snapshot: Snapshot) -> Report | None:
    """None if one of its macros leads to an annotation, so that only a compile tells what it specializes."""
    unit = Unit(snapshot, WorkerState())
    if not ANNOTATION_WORDS.isdisjoint(macro_words(unit).expanded(frozenset(WORD.findall(code_of(snapshot.data))))):
        return None
    kernels = (Coverage(each.name, each.span, State.NOT_CHECKED) for each in declared_kernels(unit))
    return Report(snapshot.path, coverage=tuple(kernels))
