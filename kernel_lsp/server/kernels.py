"""The hover, the lens and the symbol that every kernel has, from its coverage."""

from collections.abc import Iterable, Iterator

from kernel_lsp.model import markdown
from kernel_lsp.model.coverage import Coverage, State
from kernel_lsp.model.features import Hover, Lens, Query, QueryKind, Symbol, SymbolKind
from kernel_lsp.model.span import Span
from kernel_lsp.server.document import Document
from kernel_lsp.server.late_findings import lacks_runs
from kernel_lsp.server.session import Session

_WORDS = {State.CHECKED: "checked", State.GUESSED: "checked on a guess", State.NOT_CHECKED: "not checked"}


def awaits_run(document: Document, at: Span) -> bool:
    """Whether the hover at `at` must wait for the memory check, which gives the kernel's group size."""
    report = document.final
    is_due = report is not None and lacks_runs(report) and report is not document.unadvised
    return is_due and any(each.span.touches(at) for each in _kernels(document))


async def hovers(session: Session, document: Document, at: Span) -> list[Hover]:
    kernel = next((each for each in _kernels(document) if each.span.touches(at)), None)
    if kernel is None:
        return []
    reason = f" ({markdown.sentence(kernel.reason)})" if kernel.reason else ""
    parts = [f"Kernel {markdown.code(kernel.name)}: **{_WORDS[kernel.state]}**{reason}."]
    if kernel.state is not State.NOT_CHECKED:
        parts += (each.markdown for each in (await session.ask(document, Query(QueryKind.OVERVIEW, at))).hovers)
    return [Hover(kernel.span, "\n\n".join(parts))]


def lenses(document: Document, others: Iterable[Lens]) -> Iterator[Lens]:
    """A kernel that has a lens already gets a second only if it was not fully checked."""
    lines = {each.span.line for each in others}
    for kernel in _kernels(document):
        if kernel.span.line not in lines or kernel.state is not State.CHECKED:
            yield Lens(kernel.span, _summary(kernel).capitalize())


def symbols(document: Document, others: Iterable[Symbol]) -> Iterator[Symbol]:
    known = [each.selection for each in others]
    for kernel in _kernels(document):
        if not any(map(kernel.span.touches, known)):
            yield Symbol(kernel.name, SymbolKind.FUNCTION, kernel.span, kernel.span, _summary(kernel))


def _kernels(document: Document) -> list[Coverage]:
    return [each for each in document.final.coverage if each.span.line] if document.final else []


def _summary(kernel: Coverage) -> str:
    sizes = " and ".join(dict.fromkeys(each.text for each in kernel.memory.sizes)) if kernel.memory else ""
    return f"kernel, {_WORDS[kernel.state]}" + (f", run in a group of {sizes}" if sizes else "")
