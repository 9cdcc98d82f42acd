/** The item in the status bar, and the menu behind it. */

import * as vscode from "vscode";

import { mayHoldKernels } from "./documents";
import type { Status } from "./protocol";
import type { Health, Server } from "./server";

export const MENU_COMMAND = "kernel-lsp.showMenu";

/** Most checks end sooner, and the item would flicker at each key. */
const COMPILING_AFTER_MILLISECONDS = 250;

const TEXTS: Record<Health["state"] | Status["state"], string> = {
  starting: "$(sync~spin) kernel-lsp: starting",
  running: "$(sync~spin) kernel-lsp: compiling",
  compiling: "$(sync~spin) kernel-lsp: compiling",
  idle: "$(check) kernel-lsp",
  "not-checked": "$(warning) kernel-lsp: not fully checked",
  excluded: "$(circle-slash) kernel-lsp: excluded",
  "not trusted": "$(shield) kernel-lsp: not trusted",
  "no server": "$(error) kernel-lsp: no server",
  stopped: "$(error) kernel-lsp: stopped",
};

const MENU = [
  { label: "$(json) Open Manifest", command: "kernel-lsp.openManifest" },
  { label: "$(file-code) Show Function's IR", command: "kernel-lsp.showFunctionIr" },
  { label: "$(circuit-board) Show Kernels", command: "kernel-lsp.kernelsView.focus" },
  { label: "$(book) Explain Rule", command: "kernel-lsp.explainRule" },
];
const SERVER_MENU = [
  { label: "$(debug-restart) Restart Server", command: "kernel-lsp.restart" },
  { label: "$(output) Show Log", command: "kernel-lsp.showLog" },
];

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.item.name = "kernel-lsp";
    this.item.command = MENU_COMMAND;
  }

  update(): void {
    clearTimeout(this.timer);
    const now = this.current();
    if (!now) {
      this.item.hide();
      return;
    }
    const show = () => {
      this.item.text = TEXTS[now.state];
      this.item.tooltip = now.message || (now.state === "idle" ? "All of this file was checked." : undefined);
      const isBroken = now.state === "no server" || now.state === "stopped";
      this.item.backgroundColor = isBroken ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
      this.item.show();
    };
    this.timer = setTimeout(show, now.state === "compiling" ? COMPILING_AFTER_MILLISECONDS : 0);
  }

  async showMenu(): Promise<void> {
    const { state } = this.server.health;
    if (state === "not trusted" || state === "no server") {
      await vscode.commands.executeCommand(state === "no server" ? "kernel-lsp.restart" : "workbench.trust.manage");
      return;
    }
    const items = state === "running" ? [...MENU, ...SERVER_MENU] : SERVER_MENU;
    const chosen = await vscode.window.showQuickPick(items, {
      title: "kernel-lsp",
      placeHolder: this.current()?.message,
    });
    if (chosen) {
      await vscode.commands.executeCommand(chosen.command);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.item.dispose();
  }

  private current(): Health | Status | undefined {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !mayHoldKernels(document)) {
      return undefined;
    }
    return this.server.statusOf(document.uri) ?? this.server.health;
  }
}
