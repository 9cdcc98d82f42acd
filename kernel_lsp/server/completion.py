"""Completion."""

import asyncio

from lsprotocol import types

from kernel_lsp.model.errors import UserError
from kernel_lsp.model.features import Completion
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.server.document import Document
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.session import Session

OPTIONS = types.CompletionOptions(trigger_characters=["(", ",", '"', "{", ".", ">"])


async def complete(session: Session, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return None
    ruler = Ruler(document.text, session.client.encoding)
    at = ruler.span(params.position)
    is_triggered = bool(params.context and params.context.trigger_character)
    items = []
    for rank, found in enumerate(await _completions(session, document, at, is_triggered)):
        inserted = printable(found.label if found.insert is None else found.insert)
        items.append(
            types.CompletionItem(
                label=printable(found.label),
                kind=types.CompletionItemKind[found.kind],
                detail=printable(found.detail) or None,
                documentation=found.documentation.replace("`", "") or None,
                sort_text=f"{rank:05}",
                insert_text=None if found.replaces else inserted,
                text_edit=types.TextEdit(ruler.range(found.replaces), inserted) if found.replaces else None,
            )
        )
    return items


async def _completions(session: Session, document: Document, at: Span, is_triggered: bool) -> list[Completion]:
    """Typing does not cancel the request, since editors filter the list by what was typed meanwhile."""
    text = document.text
    await session.configuration.until_known()
    try:
        snapshot = session.configuration.snapshot(document, text.data, session.overlays(document))
    except UserError:
        return []
    if snapshot is None:
        return []

    def work() -> list[Completion]:
        from kernel_lsp.engine.completion import complete  # Its imports would slow the start.

        return complete(snapshot, at, document.last_complete or document.last, is_triggered=is_triggered)

    return await asyncio.to_thread(work)
