/**
 * Open Manifest. What it shows is the file on disk while that is current, and otherwise a text whose title says what
 * it is. So an editor on show is asked for again whenever its source is, and may be swapped for another.
 */

import * as path from "node:path";

import * as vscode from "vscode";

import { notice, reason } from "./notices";
import type { View } from "./protocol";
import type { Server } from "./server";
import type { Views } from "./views";

const { window, workspace } = vscode;

const QUIET_MILLISECONDS = 500;

interface Shown {
  view: View;
  uri: vscode.Uri;
  isOutdated: boolean;
}

export class Manifests implements vscode.Disposable {
  /** By the URI of the source. */
  private readonly shown = new Map<string, Shown>();
  private readonly listeners: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;
  /** Each renewal compiles the source, so they take turns. */
  private turn = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly views: Views,
  ) {
    const watcher = workspace.createFileSystemWatcher("**/*.json");
    const written = (json: vscode.Uri) => {
      this.outdate((source) => `${nameOf(source)}.json` === path.posix.basename(json.path));
    };
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(written),
      watcher.onDidChange(written),
      watcher.onDidDelete(written),
      server.onDidOutdate(() => {
        this.outdate(() => true);
      }),
      server.onDidRecheck((uri) => {
        this.outdate((source) => source === uri.toString());
      }),
      window.onDidChangeVisibleTextEditors(() => {
        this.renewSoon();
      }),
    );
  }

  async open(source: string): Promise<void> {
    const view = await this.ask(source);
    if (view.kind === "message") {
      void window.showInformationMessage(notice(view.message));
    } else {
      await this.show(source, view, { viewColumn: vscode.ViewColumn.Beside });
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private outdate(isAffected: (source: string) => boolean): void {
    for (const [source, shown] of this.shown) {
      if (isAffected(source)) {
        shown.isOutdated = true;
        this.renewSoon();
      }
    }
  }

  private renewSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.turn = this.turn
        .then(() => this.renew())
        .catch((error: unknown) => {
          this.server.log.warn(reason(error));
        });
    }, QUIET_MILLISECONDS);
  }

  private async renew(): Promise<void> {
    for (const [source, shown] of [...this.shown]) {
      const isIt = (uri: vscode.Uri) => uri.toString() === shown.uri.toString();
      const visible = () => window.visibleTextEditors.find(({ document }) => isIt(document.uri));
      if (!shown.isOutdated || !visible()) {
        continue;
      }
      shown.isOutdated = false;
      const view = await this.ask(source);
      const editor = visible();
      if (!editor) {
        shown.isOutdated = true;
      } else if (JSON.stringify(view) !== JSON.stringify(shown.view) && this.shown.get(source) === shown) {
        const { viewColumn, selection } = editor;
        await this.show(source, view, { viewColumn, selection, preserveFocus: editor !== window.activeTextEditor });
        const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
        const old = tabs.filter(
          (tab) => tab.input instanceof vscode.TabInputText && isIt(tab.input.uri) && !tab.isDirty,
        );
        await window.tabGroups.close(old, true);
      }
    }
  }

  private async ask(source: string): Promise<View> {
    try {
      return await this.server.execute("kernel-lsp.manifest", [source]);
    } catch (error) {
      return { kind: "message", message: reason(error) };
    }
  }

  private async show(source: string, view: View, options: vscode.TextDocumentShowOptions): Promise<void> {
    const document =
      view.kind === "file"
        ? await workspace.openTextDocument(vscode.Uri.parse(view.uri))
        : view.kind === "text"
          ? await this.views.open(view.title, view.language, view.text)
          : await this.views.open(
              `No manifest of ${nameOf(source)}`,
              "plaintext",
              "message" in view ? view.message : "",
            );
    // The source may have changed again while this view was being made.
    this.shown.set(source, { view, uri: document.uri, isOutdated: this.shown.get(source)?.isOutdated ?? false });
    await window.showTextDocument(document, { ...options, preview: true });
  }
}

function nameOf(source: string): string {
  return path.posix.basename(vscode.Uri.parse(source).path);
}
