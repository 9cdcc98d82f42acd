"""What is shown between the text: inlay hints and code lenses."""

from weakref import WeakKeyDictionary

from lsprotocol import types

from kernel_lsp.model.text import printable
from kernel_lsp.server import kernels
from kernel_lsp.server.document import Document
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.questions import is_opencl
from kernel_lsp.server.session import Session, tables_of


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    ruler = Locator(session).ruler(document.path)
    within = ruler.span(params.range)
    return [
        types.InlayHint(ruler.position(position), printable(label), types.InlayHintKind.Parameter, padding_left=True)
        for position, label in dict.fromkeys(
            hint for table in tables_of(document) for hint in table.inlay_hints(within)
        )
    ]


async def code_lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    lenses = [lens for table in tables_of(document) for lens in table.lenses(document.path)]
    return [
        types.CodeLens(
            locator.range(lens.span),
            types.Command(title=printable(lens.title), command=lens.command, arguments=list(lens.arguments) or None),
        )
        for lens in (*kernels.lenses(document, lenses), *lenses)
    ]


def keep_fresh(session: Session) -> None:
    """Clients ask again after an edit, but must be told when a header or a setting gives the same text a new report."""
    reported: WeakKeyDictionary[Document, int] = WeakKeyDictionary()

    def refresh(document: Document) -> None:
        if not document.final:
            return
        if reported.get(document) == document.version:
            if session.client.can("workspace.inlay_hint.refresh_support"):
                session.client.request_unheeded(types.WORKSPACE_INLAY_HINT_REFRESH)
            if session.client.can("workspace.code_lens.refresh_support"):
                session.client.request_unheeded(types.WORKSPACE_CODE_LENS_REFRESH)
            if is_opencl(document) and session.client.can("workspace.semantic_tokens.refresh_support"):
                session.client.request_unheeded(types.WORKSPACE_SEMANTIC_TOKENS_REFRESH)
        reported[document] = document.version

    session.listeners.append(refresh)
