"""Definitions, references and symbols."""

from collections.abc import Iterable

from lsprotocol import types

from kernel_lsp.model.features import Symbol
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session, tables_of


async def definition(session: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    at = locator.ruler(document.path).span(params.position)
    return _locations((span for table in tables_of(document) for span in table.definitions(at)), locator)


async def references(session: Session, params: types.ReferenceParams) -> list[types.Location] | None:
    if not (document := await session.settled(params.text_document.uri)):
        return None
    locator = Locator(session)
    at = locator.ruler(document.path).span(params.position)
    uses = [span for table in tables_of(document) for span in table.references(at)]
    declarations = [span for table in tables_of(document) for span in table.definitions(at)]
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
    symbols = dict.fromkeys(symbol for table in tables_of(document) for symbol in table.symbols(document.path))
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
    for document in list(session.documents.values()):
        await document.until_final()
    locator = Locator(session)
    symbols = dict.fromkeys(
        symbol
        for document in session.documents.values()
        for table in tables_of(document)
        for symbol in table.symbols(document.path)
    )
    return [_information(symbol, locator) for symbol in symbols if _spells(params.query, symbol.name)]


def _spells(query: str, name: str) -> bool:
    """The letters of `query` stand in `name` in order, as LSP recommends."""
    letters = iter(name.casefold())
    return all(letter in letters for letter in query.casefold())


def _information(symbol: Symbol, locator: Locator) -> types.SymbolInformation:
    location = locator.location(symbol.selection)
    return types.SymbolInformation(location=location, name=printable(symbol.name), kind=types.SymbolKind[symbol.kind])
