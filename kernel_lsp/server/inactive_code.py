"""Greys out what the preprocessor skips in an OpenCL file. Editors do that for a semantic token of type `comment`."""

from lsprotocol import types

from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.span import Span
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.questions import is_opencl
from kernel_lsp.server.session import Session

LEGEND = types.SemanticTokensLegend(token_types=["comment"], token_modifiers=[])


async def tokens(session: Session, params: types.SemanticTokensParams) -> types.SemanticTokens | None:
    document = session.documents.get(params.text_document.uri)
    await session.configuration.until_known()
    if document is None or not is_opencl(document):
        return None
    if "#" not in document.text.text or not await session.settled(document.uri):
        return types.SemanticTokens([])
    answer = await session.ask(document, Query(QueryKind.INACTIVE, Span(document.path, 1, 1, 1, 1)))
    ruler, data, previous = Locator(session).ruler(document.path), [], 0
    for line in map(ruler.range, answer.inactive):
        if length := line.end.character - line.start.character:
            data += [line.start.line - previous, line.start.character, length, 0, 0]
            previous = line.start.line
    return types.SemanticTokens(data)
