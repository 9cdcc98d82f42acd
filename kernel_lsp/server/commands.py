"""The commands of `workspace/executeCommand`. Each returns a view, so that editors need no code for a new one."""

import inspect
import os
from collections.abc import Awaitable, Callable

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from kernel_lsp.actions import manifest
from kernel_lsp.areas.registry import all_rules
from kernel_lsp.engine.worker import Worker
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.report import Report
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.project import manifests
from kernel_lsp.project.languages import Language
from kernel_lsp.project.setting_kinds import suggestion
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server import command_worker, uris, views
from kernel_lsp.server.code_actions import APPLY_EDIT
from kernel_lsp.server.document import Document, read_file
from kernel_lsp.server.session import Session
from kernel_lsp.server.views import View
from kernel_lsp.server.workspace import Workspace

# For each binary format, the language of its text and how a comment starts there.
_TEXT_FORMS = {
    Language.BITCODE: (Language.LLVM_IR, ";"),
    Language.SPIRV: (Language.SPIRV_TEXT, ";"),
    Language.MLIR_BYTECODE: (Language.MLIR, "//"),
}


class Context:
    """What the commands of one session work on."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        self.session = session
        self.workspace = workspace

    def document(self, name: str) -> Document | None:
        """Finds an open document by its URI, or by its path, which is all that a lens knows."""
        documents = self.session.documents
        path = uris.path_of(name) or name
        return documents.get(name) or next((each for each in documents.values() if each.path == path), None)

    def snapshot(self, name: str) -> Snapshot:
        """Of the editor's text if the file is open, and otherwise of the file on disk."""
        document = self.document(name)
        # A lens in the text of a binary file names that text. A URI names the file.
        if document and document.snapshot and (name == document.path or not document.binary):
            return document.snapshot
        path = name if os.path.isabs(name) else uris.path_of(name)
        if path is None:
            raise UserError(f"{name} is neither a file nor a document that is being checked")
        return self.session.configuration.closed_snapshot(path)


async def open_manifest(context: Context, file: str) -> View:
    snapshot = context.snapshot(file)
    path = manifests.location(snapshot)
    name = os.path.basename(snapshot.path)
    report = await command_worker.with_worker(
        context.session.client, f"checking {name}", lambda w: _report(w, snapshot)
    )
    outcome = manifest.update(snapshot, report, dry_run=True)
    is_on_disk = path is not None and os.path.isfile(path)
    if outcome.status is manifest.Status.WRITTEN:
        title = f"{name}.json ({'newer than the one on disk' if is_on_disk else 'not written yet'})"
        return views.text(title, "json", manifest.serialize(manifest.render(snapshot, report)))
    if outcome.status is manifest.Status.REMOVED:
        return views.message(f"{name} has nothing left to record, so the manifest on disk is outdated")
    if not (path and is_on_disk):
        return views.message(outcome.message)
    if outcome.status is not manifest.Status.UNCHANGED:
        if context.session.client.asked_for("stale"):  # It asks again after each edit, so a message would nag.
            title = f"{name}.json (may be outdated: the source {manifest.cause(report) or 'may have changed'})"
            return views.text(title, "json", SourceText(path, read_file(path) or b"").text)
        context.session.client.tell(f"this manifest may be outdated: {outcome.message}")
    return views.file(uris.uri_of(path))


async def function_ir(context: Context, file: str, line: int, choice: str | None = None) -> View:
    """`line` counts from 0, as in LSP."""
    snapshot = context.snapshot(file)
    name = os.path.basename(snapshot.path)
    job = "kernel_lsp.actions.ir_text:functions_at"
    functions, is_selection = await command_worker.call(
        context.session.client, f"compiling {name}", job, snapshot, line + 1
    )
    if not is_selection:
        if choice is None:
            names = list(dict(functions))
            return views.question("No emitted function is at the cursor. Show which?", choices=names)
        if not (functions := [each for each in functions if printable(each[0]) == choice]):
            raise UserError(f"{name} has no function `{choice}`")
    return views.text(f"IR of {functions[0][0]}", Language.LLVM_IR, "\n".join(text for _, text in functions))


async def binary_text(context: Context, file: str) -> View:
    snapshot = context.snapshot(file)
    name = os.path.basename(snapshot.path)
    if snapshot.language not in _TEXT_FORMS:
        raise UserError(f"{name} is not LLVM bitcode, a SPIR-V module or MLIR bytecode")
    language, comment = _TEXT_FORMS[snapshot.language]

    def read(worker: Worker) -> str:
        # A client that has the text checked shows the findings on their lines.
        findings = () if context.session.client.asked_for("binaryTexts") else _report(worker, snapshot).findings
        notes = (f"{each.severity}[{each.code}]: {' '.join(each.message.split())}" for each in findings)
        text = worker.call("kernel_lsp.engine.text_forms:text_of", snapshot)
        return "".join(f"{comment} {note}\n" for note in notes) + str(text)

    return views.text(name, language, await command_worker.with_worker(context.session.client, f"reading {name}", read))


async def show_preview(
    context: Context, file: str, function: str, answer: str | None = None, second_answer: str | None = None
) -> View:
    answers = [each for each in (answer, second_answer) if each is not None]
    from kernel_lsp.server import preview  # Its imports would slow the start.

    return await preview.view(context.session.client, context.snapshot(file), function, answers)


async def kernels(context: Context) -> View:
    return await context.workspace.kernels()


async def explain(_context: Context, code: str | None = None) -> View:
    rules = all_rules()
    if code is None:
        return views.question("Explain which rule?", choices=sorted(rules))
    if code not in rules:
        raise UserError(f"there is no rule `{code}`{suggestion(code, rules)}")
    return views.text(
        code, "markdown", f"# {code}\n\nDefault severity: {rules[code].severity}.\n\n{rules[code].page}\n"
    )


async def apply_edit(context: Context, uri: str, version: int, edit: dict) -> View:  # type: ignore[type-arg]
    """Applies a code action, for a client that supports only commands."""
    document = context.document(uri)
    if document is None or document.version != version:
        raise UserError("the document has changed since this action was offered")
    params = types.ApplyWorkspaceEditParams(converters.get_converter().structure(edit, types.WorkspaceEdit))
    result = await context.session.client.request(types.WORKSPACE_APPLY_EDIT, params)
    return views.message("the edit was applied" if result.applied else "the editor did not apply the edit")


COMMANDS: dict[str, Callable[..., Awaitable[View]]] = {
    "kernel-lsp.manifest": open_manifest,
    "kernel-lsp.functionIr": function_ir,
    "kernel-lsp.binaryText": binary_text,
    "kernel-lsp.preview": show_preview,
    "kernel-lsp.kernels": kernels,
    "kernel-lsp.explain": explain,
    APPLY_EDIT: apply_edit,
}
"""A command's parameters are annotated with plain classes, against which the client's arguments are checked."""


async def execute(context: Context, params: types.ExecuteCommandParams) -> View:
    command = COMMANDS.get(params.command)
    if command is None:
        raise JsonRpcInvalidParams(f"there is no command `{params.command}`{suggestion(params.command, COMMANDS)}")
    arguments = [context, *(params.arguments or ())]
    signature = inspect.signature(command)
    try:
        given = signature.bind(*arguments).arguments
    except TypeError:
        given = None
    if given is None or not all(isinstance(given[name], signature.parameters[name].annotation) for name in given):
        expected = ", ".join(map(str, list(signature.parameters.values())[1:]))
        raise JsonRpcInvalidParams(f"`{params.command}` takes the arguments [{expected}]")
    await context.session.configuration.until_known()
    try:
        return await command(*arguments)
    except UserError as error:
        raise JsonRpcException(printable(str(error)), types.LSPErrorCodes.RequestFailed.value) from None


def _report(worker: Worker, snapshot: Snapshot) -> Report:
    *_, final = worker.reports(snapshot, interactive=False)
    return final
