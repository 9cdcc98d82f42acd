/** The side view of the workspace's kernels and specializations. */

import * as path from "node:path";

import * as vscode from "vscode";

import { reason } from "./notices";
import type { KernelEntry, KernelFile } from "./protocol";
import type { Server } from "./server";

interface Row {
  file: KernelFile;
  entry?: KernelEntry;
}

/** "Save All" and a checkout bring their events in bursts. */
const QUIET_MILLISECONDS = 300;

export class Kernels implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly tree: vscode.TreeView<Row>;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.tree = vscode.window.createTreeView("kernel-lsp.kernelsView", { treeDataProvider: this });
  }

  /** VS Code asks for the rows only while the view is visible. */
  refresh(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.changes.fire(undefined);
    }, QUIET_MILLISECONDS);
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (row) {
      return row.entry ? [] : row.file.entries.map((entry) => ({ file: row.file, entry }));
    }
    try {
      const view = await this.server.execute("kernel-lsp.kernels", []);
      const { files, omitted } = view.kind === "kernels" ? view : { files: [], omitted: 0 };
      const more = omitted ? `${String(omitted)} more files were not searched. Narrow the search with "exclude".` : "";
      this.tree.message = more || (files.length ? undefined : "No kernel or specialization was found.");
      return files.map((file) => ({ file }));
    } catch (error) {
      this.tree.message = reason(error);
      return [];
    }
  }

  getTreeItem({ file, entry }: Row): vscode.TreeItem {
    const uri = vscode.Uri.parse(file.uri);
    return entry ? entryItem(uri, entry) : fileItem(uri, file);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.tree.dispose();
    this.changes.dispose();
  }
}

function fileItem(uri: vscode.Uri, { entries, note }: KernelFile): vscode.TreeItem {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const folder = path.dirname(vscode.workspace.asRelativePath(uri));
  const item = new vscode.TreeItem(uri, entries.length ? Expanded : None);
  item.id = uri.toString();
  item.description = [folder === "." ? "" : folder, note && "not fully checked"].filter(Boolean).join(", ");
  item.tooltip = note || undefined;
  item.iconPath = note ? new vscode.ThemeIcon("warning") : vscode.ThemeIcon.File;
  item.command = entries.length ? undefined : { title: "Open", command: "vscode.open", arguments: [uri] };
  return item;
}

function entryItem(uri: vscode.Uri, { name, role, detail, position }: KernelEntry): vscode.TreeItem {
  const start = new vscode.Position(position.line, position.character);
  const selection = new vscode.Range(start, start);
  const item = new vscode.TreeItem(name);
  item.description = detail;
  item.tooltip = `${name}: ${detail}`;
  item.iconPath = new vscode.ThemeIcon(role === "kernel" ? "circuit-board" : "zap");
  item.command = { title: "Open", command: "vscode.open", arguments: [uri, { selection }] };
  return item;
}
