"""Decides which questions are worth a trip to a worker."""

from kernel_lsp.model.features import Answer, Query
from kernel_lsp.server.document import Document
from kernel_lsp.server.session import Session, tables_of


def is_opencl(document: Document) -> bool:
    return document.snapshot is not None and document.snapshot.language.is_opencl


async def ask_if_answerable(session: Session, document: Document, question: Query) -> Answer:
    """In C, C++, CUDA and HIP, most such questions are clangd's."""
    is_answerable = is_opencl(document) or any(table.defers(question) for table in tables_of(document))
    return await session.ask(document, question) if is_answerable else Answer()
