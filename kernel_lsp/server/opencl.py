"""The questions that only OpenCL files have answers to. In C, C++, CUDA and HIP they are clangd's."""

from kernel_lsp.model.features import Answer, Query
from kernel_lsp.server.document import Document
from kernel_lsp.server.session import Session


def is_opencl(document: Document) -> bool:
    return document.snapshot is not None and document.snapshot.language.is_opencl


async def ask_about_opencl(session: Session, document: Document, question: Query) -> Answer:
    """Other files cost no trip to a worker."""
    return await session.ask(document, question) if is_opencl(document) else Answer()
