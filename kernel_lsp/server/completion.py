"""Completion."""

from collections.abc import Sequence

from lsprotocol import types

from kernel_lsp.model.features import Completion, Query, QueryKind
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.server.document import Document
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.questions import is_opencl
from kernel_lsp.server.session import Session

_BEFORE_A_MEMBER = (".", ">")
OPTIONS = types.CompletionOptions(trigger_characters=["(", ",", '"', "{", *_BEFORE_A_MEMBER])


async def complete(session: Session, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return None
    ruler = Ruler(document.text, session.client.encoding)
    at = ruler.span(params.position)
    if params.context and params.context.trigger_character and not _invites_completion(document, at):
        return []
    items = []
    for rank, found in enumerate(await _completions(session, document, at)):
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


async def _completions(session: Session, document: Document, at: Span) -> Sequence[Completion]:
    if document.snapshot and document.snapshot.language.is_c_family:
        from kernel_lsp.areas.jit.typing_help import TypedIndex, from_text  # Its imports would slow the start.

        if not isinstance(found := from_text(document.text, at), TypedIndex):
            return found
    # Editors narrow the list to what has been typed since, so the next key does not void it.
    return (await session.ask(document, Query(QueryKind.COMPLETION, at), outlasts_edits=True)).completions


def _invites_completion(document: Document, at: Span) -> bool:
    """In OpenCL a member's operator does; elsewhere the characters that open an annotation's arguments do."""
    before = document.text.line(at.line)[: at.column - 1]
    return before.endswith((".", "->")) if is_opencl(document) else not before.endswith(_BEFORE_A_MEMBER)
