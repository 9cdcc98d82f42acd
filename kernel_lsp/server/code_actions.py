"""Code actions: the fixes of findings, all safe ones at once, and refactorings."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from kernel_lsp.actions.fix import regression, safe_fixes
from kernel_lsp.engine.scheduler import Priority
from kernel_lsp.model.features import Query, QueryKind
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.report import Report
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.project.fingerprint import fingerprint
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server.diagnostics import diagnostic, shown_at
from kernel_lsp.server.document import Document
from kernel_lsp.server.locations import Locator
from kernel_lsp.server.session import Session

_QUICK_FIX = "quickfix"
_REFACTOR = "refactor.rewrite"
_FIX_ALL = "source.fixAll.kernel-lsp"
APPLY_EDIT = "kernel-lsp.applyEdit"

OPTIONS = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _REFACTOR, "source.fixAll", _FIX_ALL])


async def code_actions(
    session: Session, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command] | None:
    """A client that does not know `CodeAction` gets commands, if it lets the server apply edits."""
    if session.client.can("text_document.code_action.code_action_literal_support"):
        return await _actions(session, params)
    if not session.client.can("workspace.apply_edit") or (actions := await _actions(session, params)) is None:
        return None
    document = session.documents[params.text_document.uri]
    about = [document.uri, document.version]
    return [types.Command(each.title, command=APPLY_EDIT, arguments=[*about, each.edit]) for each in actions]


async def _actions(session: Session, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    document = await session.settled(params.text_document.uri)
    if document is None or (report := document.final) is None or (snapshot := document.snapshot) is None:
        return None
    only = params.context.only

    def wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(asked, 'value', asked)}.") for asked in only)

    locator = Locator(session)
    at = locator.ruler(document.path).span(params.range)
    actions = list(_quick_fixes(snapshot, report, at, locator)) if wanted(_QUICK_FIX) else []
    # Offered unconditionally, it would show a light bulb on every line.
    if wanted(_FIX_ALL) and (only or any(action.is_preferred for action in actions)):
        fixes = safe_fixes([report], {report.path: snapshot.data}).get(report.path, ())
        edits = [edit for fix in fixes for edit in fix]
        fix_all = types.CodeAction("Apply all safe kernel-lsp fixes", kind=_FIX_ALL, edit=locator.edit(edits))
        # Editors request this kind on save and apply it without showing it, so it is verified first.
        if edits and (not only or await _does_no_harm(session, document, snapshot, report, edits)):
            actions.append(fix_all)
    if wanted(_REFACTOR):
        answer = await session.ask(document, Query(QueryKind.ACTIONS, at))
        actions += [
            types.CodeAction(printable(fix.title), kind=_REFACTOR, edit=locator.edit(fix.edits)) for fix in answer.fixes
        ]
    return actions


def _quick_fixes(snapshot: Snapshot, report: Report, at: Span, locator: Locator) -> Iterator[types.CodeAction]:
    for finding in report.findings:
        if shown_at(finding, report.path).touches(at):
            for fix in filter(partial(_is_current, snapshot, report), finding.fixes):
                yield types.CodeAction(
                    title=printable(fix.title),
                    kind=_QUICK_FIX,
                    diagnostics=[diagnostic(finding, report.path, locator)],
                    is_preferred=fix.safe,
                    edit=locator.edit(fix.edits),
                )


def _is_current(snapshot: Snapshot, report: Report, fix: Fix) -> bool:
    """A header may have changed on disk since it was read, and the edit would then hit other text."""
    on_disk = {edit.span.path for edit in fix.edits} - {report.path, *snapshot.overlays}
    return all(fingerprint(path) == report.inputs.get(path) for path in on_disk)


async def _does_no_harm(
    session: Session, document: Document, snapshot: Snapshot, report: Report, edits: list[Edit]
) -> bool:
    text = document.text
    fixed = replace(snapshot, data=text.edited(edits))
    harm = regression(report, await session.scheduler.check(fixed, Priority.BACKGROUND))
    if document.closed or document.text is not text:
        raise JsonRpcContentModified
    if harm:
        session.client.tell(f"the fixes of {os.path.basename(report.path)} are not applied, since {harm}")
    return harm is None
