"""Signature help."""

from lsprotocol import types

from kernel_lsp.model.features import CallSignature, Query, QueryKind
from kernel_lsp.model.text import printable
from kernel_lsp.server.positions import Ruler
from kernel_lsp.server.questions import ask_if_answerable
from kernel_lsp.server.session import Session

OPTIONS = types.SignatureHelpOptions(trigger_characters=["(", ","], retrigger_characters=[")"])


async def signature_help(session: Session, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    document = session.documents.get(params.text_document.uri)
    if document is None:
        return None
    at = Ruler(document.text, session.client.encoding).span(params.position)
    signatures = (await ask_if_answerable(session, document, Query(QueryKind.SIGNATURES, at))).signatures
    if not signatures:
        return None
    fitting = next((index for index, each in enumerate(signatures) if each.active < len(each.parameters)), 0)
    return types.SignatureHelp(list(map(_information, signatures)), fitting, signatures[fitting].active)


def _information(signature: CallSignature) -> types.SignatureInformation:
    return types.SignatureInformation(
        label=printable(signature.label),
        documentation=printable(signature.documentation).replace("`", "") or None,
        parameters=[types.ParameterInformation(printable(parameter)) for parameter in signature.parameters],
    )
