"""Code actions: the fixes of findings, all safe ones at once, and refactorings."""

from collections.abc import Iterator

from lsprotocol import types

from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.server.diagnostics import diagnostic, shown_at
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session

_QUICK_FIX = "quickfix"
_REFACTOR = "refactor.rewrite"
_FIX_ALL = "source.fixAll.kernel-lsp"

OPTIONS = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _REFACTOR, "source.fixAll", _FIX_ALL])


async def code_actions(session: Session, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    document = await session.settled(params.text_document.uri)
    if document is None or (report := document.final) is None:
        return None
    only = params.context.only

    def wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(asked, 'value', asked)}.") for asked in only)

    locator = Locator(session)
    at = locator.ruler(document.path).span(params.range)
    actions = list(_quick_fixes(report, at, locator)) if wanted(_QUICK_FIX) else []
    # Unasked, it would light the bulb on every line of the file.
    if wanted(_FIX_ALL) and (only or any(action.is_preferred for action in actions)) and (edits := _safe_edits(report)):
        actions.append(types.CodeAction("Apply all safe kernel-lsp fixes", kind=_FIX_ALL, edit=locator.edit(edits)))
    if wanted(_REFACTOR):
        answer = await session.ask(document, Query(QueryKind.ACTIONS, at))
        actions += [
            types.CodeAction(printable(fix.title), kind=_REFACTOR, edit=locator.edit(fix.edits)) for fix in answer.fixes
        ]
    return actions


def _quick_fixes(report: Report, at: Span, locator: Locator) -> Iterator[types.CodeAction]:
    for finding in report.findings:
        if shown_at(finding, report.path).touches(at):
            for fix in finding.fixes:
                yield types.CodeAction(
                    title=printable(fix.title),
                    kind=_QUICK_FIX,
                    diagnostics=[diagnostic(finding, report.path, locator)],
                    is_preferred=fix.safe,
                    edit=locator.edit(fix.edits),
                )


def _safe_edits(report: Report) -> list[Edit]:
    """Each finding's safe fix within the document. One that touches an earlier one waits for the next round."""
    chosen: list[Edit] = []
    for finding in report.findings:
        edits = next((fix.edits for fix in finding.fixes if fix.safe), ())
        if all(edit.span.path == report.path and not any(edit.span.touches(e.span) for e in chosen) for edit in edits):
            chosen += edits
    return chosen
