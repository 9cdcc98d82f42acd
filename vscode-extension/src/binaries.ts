/** Opens bitcode, SPIR-V and MLIR bytecode as read-only text, in an ordinary editor with highlighting and search. */

import * as path from "node:path";

import * as vscode from "vscode";

import { reason } from "./notices";
import { BINARY_SCHEME } from "./protocol";
import type { Server } from "./server";

export const BINARY_EDITOR = "kernel-lsp.binary";

const TEXT_SUFFIXES: Record<string, string> = { ".bc": ".ll", ".spv": ".spvasm", ".mlirbc": ".mlir" };

/** The suffix gives the text its language. */
function textUri(file: vscode.Uri): vscode.Uri {
  const suffix = TEXT_SUFFIXES[path.extname(file.path).toLowerCase()] ?? ".txt";
  return file.with({ scheme: BINARY_SCHEME, path: file.path + suffix });
}

export function binaryBehind(text: vscode.Uri): vscode.Uri {
  return text.with({ scheme: "file", path: text.path.replace(/\.\w+$/, "") });
}

export class Binaries
  implements vscode.TextDocumentContentProvider, vscode.CustomReadonlyEditorProvider, vscode.Disposable
{
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/*.{bc,spv,mlirbc}");
  /** Texts that show a complaint, and are asked for again when the server is next running. */
  private readonly waiting = new Set<vscode.Uri>();

  constructor(private readonly server: Server) {
    const renew = (file: vscode.Uri) => {
      this.changes.fire(textUri(file));
    };
    this.watcher.onDidChange(renew);
    this.watcher.onDidCreate(renew);
    server.onDidOutdate(() => {
      for (const { uri } of vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === BINARY_SCHEME)) {
        this.changes.fire(uri);
      }
    });
    server.onDidChange(() => {
      for (const text of server.health.state === "running" ? [...this.waiting] : []) {
        this.waiting.delete(text);
        this.changes.fire(text);
      }
    });
  }

  async provideTextDocumentContent(text: vscode.Uri): Promise<string> {
    try {
      const view = await this.server.execute("kernel-lsp.binaryText", [binaryBehind(text).toString()]);
      return view.kind === "text" ? view.text : "";
    } catch (error) {
      if (this.server.health.state !== "running") {
        this.waiting.add(text);
      }
      return `${text.path.endsWith(".mlir") ? "//" : ";"} This file cannot be shown as text: ${reason(error)}\n`;
    }
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  /** Only a custom editor can claim a binary file, and it must be a web view. This one hands over and closes. */
  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    if (uri.scheme !== "file") {
      panel.webview.html = "kernel-lsp shows only files on disk as text.";
      return;
    }
    void vscode.window.showTextDocument(textUri(uri), { viewColumn: panel.viewColumn, preview: false }).then(() => {
      panel.dispose();
    });
  }

  dispose(): void {
    this.watcher.dispose();
    this.changes.dispose();
  }
}
