"""Highlights the uses of a name in an OpenCL file, and renames them."""

import re
from dataclasses import replace

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException

from kernel_lsp.actions.fix import regression
from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.document import read_file
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.questions import is_opencl
from kernel_lsp.server.session import Session


async def highlights(session: Session, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    document = await session.settled(params.text_document.uri)
    if document is None or not is_opencl(document):
        return None
    ruler = Locator(session).ruler(document.path)
    answer = await session.ask(document, Query(QueryKind.REFERENCES, ruler.span(params.position)))
    return [types.DocumentHighlight(ruler.range(each)) for each in answer.references if each.path == document.path]


async def rename(session: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    """The renamed text is compiled first: a use in a macro's body is not found, and the new name may be taken."""
    document = await session.settled(params.text_document.uri)
    if not (document and is_opencl(document) and (before := document.final) and (snapshot := document.snapshot)):
        return None
    text, locator, name = document.text, Locator(session), params.new_name
    answer = await session.ask(document, Query(QueryKind.REFERENCES, locator.ruler(text.path).span(params.position)))
    uses = sorted(answer.references, key=lambda each: (each.path != text.path, each.sort_key))
    if not answer.definitions or not set(answer.definitions) <= set(uses):
        raise _refusal("only a name that the project declares can be renamed")
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise _refusal(f"`{name}` is not an identifier")
    edits = [Edit(each, name) for each in uses]
    renamed = _edited(snapshot, edits)
    harm = regression(before, await session.scheduler.check(renamed, Priority.BACKGROUND))
    after = await session.scheduler.ask(renamed, Query(QueryKind.REFERENCES, Span.at(text.path, uses[0].start)))
    if document.closed or document.text is not text:
        raise JsonRpcContentModified
    if harm or len(after.references) != len(uses):
        raise _refusal(f"nothing is renamed, since {harm or f'`{name}` means something else there already'}")
    return locator.edit(edits)


def _edited(snapshot: Snapshot, edits: list[Edit]) -> Snapshot:
    texts = {**snapshot.overlays, snapshot.path: snapshot.data}
    for path in {each.span.path for each in edits}:
        source = SourceText(path, texts.get(path) or read_file(path) or b"")
        texts[path] = source.edited([each for each in edits if each.span.path == path])
    return replace(snapshot, data=texts.pop(snapshot.path), overlays=texts)


def _refusal(reason: str) -> JsonRpcException:
    return JsonRpcException(printable(reason), types.LSPErrorCodes.RequestFailed.value)
