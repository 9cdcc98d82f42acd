/** The page that a preview opens on: its answer in words, with the diff one click away. */

import * as vscode from "vscode";

import type { Diff } from "./protocol";

interface Actions {
  diff: () => Promise<void>;
  again: () => Promise<void>;
}

const COMMANDS = { diff: "kernel-lsp.summary.diff", again: "kernel-lsp.summary.again" };

const STYLE = `
  body { padding: 0 16px 16px; line-height: 1.5; overflow-wrap: anywhere; color: var(--vscode-editor-foreground); }
  code { color: inherit; }
  h3 { margin: 4px 0 10px; }
  h3 code { padding: 0; background: none; }
  p { margin: 12px 0 2px; }
  ul { margin: 0; padding-left: 20px; }
  table { display: block; overflow-x: auto; border-collapse: collapse; white-space: nowrap; }
  th, td { padding: 2px 7px; border-bottom: 1px solid var(--vscode-panel-border); }
  th, td + td { text-align: right; }
  nav { position: sticky; top: 0; padding: 10px 0; background: var(--vscode-editor-background); }
  nav a, nav a:hover {
    display: inline-block; margin-right: 8px; padding: 3px 12px; border-radius: 2px; text-decoration: none;
    color: var(--vscode-button-foreground); background: var(--vscode-button-background);
    border: 1px solid var(--vscode-button-border, transparent);
  }
  nav p { padding-left: 8px; border-left: 3px solid var(--vscode-editorWarning-foreground); }
`;

export class Summary implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; path: string; body: string; actions: Actions } | undefined;
  private readonly commands = vscode.Disposable.from(
    vscode.commands.registerCommand(COMMANDS.diff, () => this.shown?.actions.diff()),
    vscode.commands.registerCommand(COMMANDS.again, () => this.shown?.actions.again()),
  );

  /** `path` is the file that it tells of. The page takes the place of the one before it. */
  async show({ title, summary }: Diff, path: string, actions: Actions): Promise<void> {
    const body = await vscode.commands.executeCommand<string>("markdown.api.render", summary);
    const panel = this.shown?.panel ?? this.newPanel(title);
    this.shown = { panel, path, body, actions };
    panel.title = title;
    panel.webview.html = page(body, "");
    panel.reveal();
  }

  outdate(file: vscode.Uri): void {
    if (this.shown && vscode.Uri.file(this.shown.path).fsPath === file.fsPath) {
      const warning = "<p>This may be outdated: the file, a header or a setting has changed.</p>";
      this.shown.panel.webview.html = page(this.shown.body, warning);
    }
  }

  dispose(): void {
    this.shown?.panel.dispose();
    this.commands.dispose();
  }

  private newPanel(title: string): vscode.WebviewPanel {
    const options = { enableCommandUris: Object.values(COMMANDS), localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("kernel-lsp.summary", title, vscode.ViewColumn.Beside, options);
    panel.onDidDispose(() => {
      this.shown = undefined;
    });
    return panel;
  }
}

/** The body quotes the repository's text, so the page may load and run nothing. */
function page(body: string, warning: string): string {
  return `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <style>${STYLE}</style></head><body>
    <nav><a href="command:${COMMANDS.diff}">Show the diff</a><a href="command:${COMMANDS.again}">Preview again…</a>
    ${warning}</nav>${body}</body></html>`;
}
