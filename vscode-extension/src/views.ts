/** Runs a command of the server, and shows the view that it returns. */

import * as vscode from "vscode";

import { notice, reason } from "./notices";
import type { Question, View } from "./protocol";

export const VIEW_SCHEME = "kernel-lsp";

export class Views implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private made = 0;

  constructor(private readonly execute: (command: string, args: unknown[]) => Promise<View>) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "This text is gone. Run the command again.";
  }

  forget(uri: vscode.Uri): void {
    // A change of language also closes a document, and opens it again at once.
    setTimeout(() => {
      if (!vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString())) {
        this.texts.delete(uri.toString());
      }
    });
  }

  async run(command: string, args: unknown[]): Promise<void> {
    try {
      const view = await this.execute(command, args);
      if (view.kind !== "question") {
        await this.show(view);
        return;
      }
      const answer = await ask(view);
      if (answer !== undefined) {
        await this.run(command, [...args, answer]);
      }
    } catch (error) {
      void vscode.window.showWarningMessage(notice(reason(error)));
    }
  }

  private async show(view: Exclude<View, Question>): Promise<void> {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preview: true };
    switch (view.kind) {
      case "message":
        void vscode.window.showInformationMessage(notice(view.message));
        break;
      case "file":
        await vscode.window.showTextDocument(vscode.Uri.parse(view.uri), beside);
        break;
      case "text":
        await vscode.window.showTextDocument(await this.open(view.title, view.language, view.text), beside);
        break;
      case "diff": {
        const before = await this.open(`${view.title} (before)`, view.language, view.before);
        const after = await this.open(`${view.title} (after)`, view.language, view.after);
        await vscode.commands.executeCommand("vscode.diff", before.uri, after.uri, view.title, { preview: true });
        break;
      }
      case "kernels":
        await vscode.commands.executeCommand("kernel-lsp.kernelsView.focus");
        break;
      default:
        throw new Error("the server is newer than this extension. Build and install the extension again.");
    }
  }

  private async open(title: string, language: string, text: string): Promise<vscode.TextDocument> {
    const path = `/${title.replace(/[/\\]/g, "∕")}`;
    const uri = vscode.Uri.from({ scheme: VIEW_SCHEME, path, query: String(++this.made) });
    this.texts.set(uri.toString(), text);
    return vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), language);
  }
}

function ask({ prompt, choices, value }: Question): Thenable<string | undefined> {
  return choices
    ? vscode.window.showQuickPick(choices, { placeHolder: prompt })
    : vscode.window.showInputBox({ title: prompt, value, ignoreFocusOut: true });
}
