/** Runs a command of the server, and shows the view that it returns. */

import * as vscode from "vscode";

import { notice, reason } from "./notices";
import type { Diff, Question, View } from "./protocol";
import type { Summary } from "./summary";

export const VIEW_SCHEME = "kernel-lsp";

const MISMATCH = "the server and this extension are of different versions. Install both again.";

export class Views implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  /** What was last typed at each question, good or bad. */
  private readonly answers = new Map<string, string>();
  private made = 0;

  constructor(
    private readonly execute: (command: string, args: unknown[]) => Promise<View>,
    private readonly summary: Summary,
  ) {}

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
      await this.follow(command, args, await this.execute(command, args));
    } catch (error) {
      void vscode.window.showWarningMessage(notice(reason(error)));
    }
  }

  private async follow(command: string, args: unknown[], view: View): Promise<void> {
    if (view.kind !== "question") {
      await this.show(view, command, args);
      return;
    }
    const key = JSON.stringify([command, args, view.value]);
    let answer = await ask(view, this.answers.get(key));
    while (answer !== undefined) {
      this.answers.set(key, answer);
      let next: View;
      try {
        next = await this.execute(command, [...args, answer]);
      } catch (error) {
        if (view.choices) {
          throw error;
        }
        answer = await ask(view, answer, reason(error));
        continue;
      }
      await this.follow(command, [...args, answer], next);
      return;
    }
  }

  private async show(view: Exclude<View, Question>, command: string, args: unknown[]): Promise<void> {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preview: true };
    switch (view.kind) {
      case "message":
        void vscode.window.showInformationMessage(notice(view.message));
        break;
      case "file":
        await vscode.window.showTextDocument(vscode.Uri.parse(view.uri), beside);
        break;
      case "text": {
        const document = await this.open(view.title, view.language, view.text);
        await (view.language === "markdown"
          ? vscode.commands.executeCommand("markdown.showPreviewToSide", document.uri)
          : vscode.window.showTextDocument(document, beside));
        break;
      }
      case "diff":
        if (!view.summary) {
          throw new Error(MISMATCH);
        }
        await this.summary.show(view, String(args[0]), {
          diff: () => this.showDiff(view),
          again: () => this.run(command, args.slice(0, -1)),
        });
        break;
      case "kernels":
        await vscode.commands.executeCommand("kernel-lsp.kernelsView.focus");
        break;
      default:
        throw new Error(MISMATCH);
    }
  }

  /** Two sides need the whole width. A group of its own goes when the diff is closed, and the others come back. */
  private async showDiff({ title, language, before, after }: Diff): Promise<void> {
    const left = await this.open(`${title} (before)`, language, before);
    const right = await this.open(`${title} (after)`, language, after);
    const options = { viewColumn: vscode.window.tabGroups.all.length + 1, preview: false };
    await vscode.commands.executeCommand("vscode.diff", left.uri, right.uri, `${title}: the code`, options);
    await vscode.commands.executeCommand("workbench.action.toggleMaximizeEditorGroup");
  }

  async open(title: string, language: string, text: string): Promise<vscode.TextDocument> {
    const path = `/${title.replace(/[/\\]/g, "∕")}`;
    const uri = vscode.Uri.from({ scheme: VIEW_SCHEME, path, query: String(++this.made) });
    this.texts.set(uri.toString(), text);
    return vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), language);
  }
}

function ask({ prompt, choices, value }: Question, typed?: string, complaint?: string): Thenable<string | undefined> {
  return choices
    ? vscode.window.showQuickPick(choices, { placeHolder: prompt })
    : vscode.window.showInputBox({
        title: prompt,
        value: typed ?? value,
        prompt: complaint && notice(complaint),
        ignoreFocusOut: true,
      });
}
