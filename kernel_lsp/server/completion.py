"""Completion."""

from lsprotocol import types

from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.text import printable
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.session import Session

OPTIONS = types.CompletionOptions(trigger_characters=["(", ",", '"', "{"])


async def complete(session: Session, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return None
    ruler = Ruler(document.text, session.client.encoding)
    answer = await session.ask(document, Query(QueryKind.COMPLETION, ruler.span(params.position)))
    items = []
    for rank, found in enumerate(answer.completions):
        inserted = printable(found.label if found.insert is None else found.insert)
        items.append(
            types.CompletionItem(
                label=printable(found.label),
                kind=types.CompletionItemKind[found.kind],
                detail=printable(found.detail) or None,
                sort_text=f"{rank:05}",
                insert_text=None if found.replaces else inserted,
                text_edit=types.TextEdit(ruler.range(found.replaces), inserted) if found.replaces else None,
            )
        )
    return items
