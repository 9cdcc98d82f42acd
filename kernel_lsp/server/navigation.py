"""Definitions, references and symbols."""

from collections.abc import Iterable
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from kernel_lsp.model.features import Query, QueryKind, Symbol
from kernel_lsp.model.span import Span
from kernel_lsp.model.spelling import matches_loosely
from kernel_lsp.model.text import printable
from kernel_lsp.server import kernels
from kernel_lsp.server.document import Document
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.questions import ask_if_answerable
from kernel_lsp.server.session import Session, tables_of


async def definition(session: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    at = locator.ruler(document.path).span(params.position)
    found = [span for table in tables_of(document) for span in table.definitions(at)]
    found += (await ask_if_answerable(session, document, Query(QueryKind.DEFINITIONS, at))).definitions
    return _locations(found, locator)


async def references(session: Session, params: types.ReferenceParams) -> list[types.Location] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    at = locator.ruler(document.path).span(params.position)
    uses = [span for table in tables_of(document) for span in table.references(at)]
    declarations = [span for table in tables_of(document) for span in table.definitions(at)]
    answer = await ask_if_answerable(session, document, Query(QueryKind.REFERENCES, at))
    uses += answer.references
    declarations += answer.definitions
    if params.context.include_declaration:
        return _locations(declarations + uses, locator)
    return _locations((span for span in uses if span not in declarations), locator)


def _locations(spans: Iterable[Span], locator: Locator) -> list[types.Location] | None:
    return [locator.location(span) for span in dict.fromkeys(spans)] or None


async def document_symbols(
    session: Session, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    symbols = await _symbols_of(session, document)
    if not session.client.can("text_document.document_symbol.hierarchical_document_symbol_support"):
        return [_information(symbol, locator) for symbol in symbols]
    return [
        types.DocumentSymbol(
            name=printable(symbol.name),
            kind=types.SymbolKind[symbol.kind],
            # VS Code rejects the whole list if one name lies outside its extent, as a macro can make it.
            range=locator.range(symbol.extent if symbol.extent.contains(symbol.selection) else symbol.selection),
            selection_range=locator.range(symbol.selection),
            detail=printable(symbol.detail) or None,
        )
        for symbol in symbols
    ]


async def workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """Searches the open documents."""
    symbols: dict[Symbol, None] = {}
    for document in list(session.documents.values()):
        await document.until_final()
        with suppress(JsonRpcContentModified):
            symbols |= {} if document.closed else await _symbols_of(session, document)
    locator = Locator(session)
    return [_information(symbol, locator) for symbol in symbols if matches_loosely(params.query, symbol.name)]


async def _symbols_of(session: Session, document: Document) -> dict[Symbol, None]:
    listed = [symbol for table in tables_of(document) for symbol in table.symbols(document.path)]
    answer = await ask_if_answerable(session, document, Query(QueryKind.SYMBOLS, Span(document.path, 1, 1, 1, 1)))
    listed += answer.symbols
    return dict.fromkeys([*listed, *kernels.symbols(document, listed)])


def _information(symbol: Symbol, locator: Locator) -> types.SymbolInformation:
    location = locator.location(symbol.selection)
    return types.SymbolInformation(location=location, name=printable(symbol.name), kind=types.SymbolKind[symbol.kind])
