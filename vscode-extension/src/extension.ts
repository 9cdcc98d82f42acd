/** Joins the parts to VS Code. The work is the server's. */

import * as vscode from "vscode";

import { Binaries, BINARY_EDITOR, binaryBehind } from "./binaries";
import { mayHoldKernels } from "./documents";
import { Kernels } from "./kernels";
import { Manifests } from "./manifests";
import { notice } from "./notices";
import { BINARY_SCHEME, DOCUMENTS } from "./protocol";
import { Server } from "./server";
import { MENU_COMMAND, StatusItem } from "./status";
import { Summary } from "./summary";
import { VIEW_SCHEME, Views } from "./views";

const { commands, window, workspace } = vscode;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const summary = new Summary();
  const views: Views = new Views((command, args) => server.execute(command, args), summary);
  const server = (running = new Server(context.extension, (command, args) => views.run(command, args)));
  const status = new StatusItem(server);
  const kernels = new Kernels(server);
  const binaries = new Binaries(server);
  const manifests = new Manifests(server, views);
  const updateStatus = status.update.bind(status);
  const refreshKernels = kernels.refresh.bind(kernels);
  // A folder that is moved gives one event, which none of the server's patterns matches.
  const deletions = workspace.createFileSystemWatcher("**", true, true, false);
  const wakeFor = (document: vscode.TextDocument) => {
    if (!server.isAwake && mayHoldKernels(document)) {
      server.wake();
    }
  };

  context.subscriptions.push(
    server,
    status,
    kernels,
    binaries,
    manifests,
    summary,
    server.onDidRecheck(summary.outdate.bind(summary)),
    commands.registerCommand("kernel-lsp.restart", () => server.restart().then(refreshKernels)),
    commands.registerCommand("kernel-lsp.showLog", () => {
      server.log.show(true);
    }),
    commands.registerCommand("kernel-lsp.openManifest", () => atCursor((file) => manifests.open(file))),
    commands.registerCommand("kernel-lsp.showFunctionIr", () =>
      atCursor((file, line) => views.run("kernel-lsp.functionIr", [file, line])),
    ),
    commands.registerCommand("kernel-lsp.explainRule", () => views.run("kernel-lsp.explain", ruleAtCursor())),
    commands.registerCommand("kernel-lsp.refreshKernels", refreshKernels),
    commands.registerCommand(MENU_COMMAND, () => status.showMenu()),
    workspace.registerTextDocumentContentProvider(VIEW_SCHEME, views),
    workspace.registerTextDocumentContentProvider(BINARY_SCHEME, binaries),
    window.registerCustomEditorProvider(BINARY_EDITOR, binaries),
    server.onDidChange(updateStatus),
    window.onDidChangeActiveTextEditor(updateStatus),
    workspace.onDidOpenTextDocument(wakeFor),
    workspace.onDidChangeTextDocument(({ document }) => {
      wakeFor(document);
    }),
    workspace.onDidOpenTextDocument(updateStatus),
    workspace.onDidCloseTextDocument(({ uri }) => {
      server.forget(uri);
      views.forget(uri);
    }),
    server.onDidOutdate(refreshKernels),
    deletions,
    deletions.onDidDelete(refreshKernels),
    workspace.onDidChangeConfiguration((event) => server.settingsChanged(event)),
    workspace.onDidGrantWorkspaceTrust(() => server.isAwake && server.restart()),
  );
  // Any Python file activates the extension, and most have no kernels.
  const open = workspace.textDocuments;
  if (open.some(mayHoldKernels) || !open.some(({ languageId }) => languageId === "python")) {
    server.wake();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function atCursor(action: (file: string, line: number) => Promise<void>): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme === BINARY_SCHEME) {
    await action(binaryBehind(editor.document.uri).toString(), 0);
  } else if (editor && vscode.languages.match(DOCUMENTS, editor.document)) {
    await action(editor.document.uri.toString(), editor.selection.active.line);
  } else {
    void window.showInformationMessage(notice("this command needs the cursor in a file that kernel-lsp checks."));
  }
}

/** The code of our finding on the cursor's line, if there is one. */
function ruleAtCursor(): unknown[] {
  const editor = window.activeTextEditor;
  return (editor ? vscode.languages.getDiagnostics(editor.document.uri) : [])
    .filter(({ source, range }) => source === "kernel-lsp" && range.start.line === editor?.selection.active.line)
    .slice(0, 1)
    .map(({ code }) => code);
}
