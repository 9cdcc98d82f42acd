/** Starts and stops the server, and knows where it and each document stand. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { allowingASpace } from "./completion";
import { findServer } from "./discovery";
import { notice, reason } from "./notices";
import { DOCUMENTS, SECTION, type Status, type View } from "./protocol";
import { chosenSettings } from "./settings";

export interface Health {
  state: "starting" | "running" | "stopped" | "not trusted" | "no server";
  message: string;
}

const NOT_TRUSTED = "the server compiles the workspace's files, so it starts only once you trust the workspace.";
const STOPPED = "the server has stopped. Its log may say why.";

class Client extends lsp.LanguageClient {
  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { [SECTION]: { status: true, stale: true, binaryTexts: true, summaries: true } };
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("kernel-lsp", { log: true });
  health: Health = { state: "starting", message: "" };
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly outdatings = new vscode.EventEmitter<void>();
  readonly onDidOutdate = this.outdatings.event;
  private readonly checks = new vscode.EventEmitter<vscode.Uri>();
  /** A document is being checked again: its text, a header or a setting has changed. */
  readonly onDidRecheck = this.checks.event;
  private readonly statuses = new Map<string, Status>();
  /** False for as long as nothing has needed it. */
  isAwake = false;
  private client: Client | undefined;
  /** Starts and stops take turns. */
  private turn = Promise.resolve();

  /** `run` takes over the server's commands, which a code lens may name. */
  constructor(
    private readonly extension: vscode.Extension<unknown>,
    private readonly run: (command: string, args: unknown[]) => Promise<void>,
  ) {}

  /** Starts it, unless that has been tried. */
  wake(): void {
    if (!this.isAwake) {
      void this.restart();
    }
  }

  restart(): Promise<void> {
    this.isAwake = true;
    return (this.turn = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.turn = this.turn.then(async () => {
      const client = this.client;
      this.client = undefined;
      // The server may take five seconds to finish the manifests of the last saves.
      await client?.dispose(7000).catch((error: unknown) => {
        this.log.warn(reason(error));
      });
    }));
  }

  statusOf(uri: vscode.Uri): Status | undefined {
    return this.statuses.get(uri.toString());
  }

  forget(uri: vscode.Uri): void {
    this.statuses.delete(uri.toString());
  }

  async execute(command: string, args: unknown[]): Promise<View> {
    this.wake();
    await this.turn;
    if (!this.client?.isRunning()) {
      throw new Error(this.health.message || "the server is starting.");
    }
    return (await this.client.sendRequest(lsp.ExecuteCommandRequest.type, { command, arguments: args })) as View;
  }

  async settingsChanged(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (this.isAwake && event.affectsConfiguration(`${SECTION}.server`)) {
      await this.restart();
    } else if (event.affectsConfiguration(SECTION) && this.client?.isRunning()) {
      await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings: null });
    }
  }

  dispose(): void {
    this.changes.dispose();
    this.outdatings.dispose();
    this.checks.dispose();
    this.log.dispose();
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      this.become("not trusted", NOT_TRUSTED);
      return;
    }
    const folders = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
    const setting = vscode.workspace.getConfiguration(SECTION).get("server.path", "");
    let command: string;
    try {
      command = findServer(
        setting,
        folders.map((folder) => folder.uri.fsPath),
      );
    } catch (error) {
      this.become("no server", reason(error));
      void this.offerHelp();
      return;
    }
    this.log.info(`Starting ${command}`);
    this.become("starting");
    this.client = this.newClient(command);
    await this.client.start().catch((error: unknown) => {
      this.become("stopped", `${command} did not start: ${reason(error)}`);
    });
  }

  private newClient(command: string): Client {
    const client = new Client(
      SECTION,
      "kernel-lsp",
      { command, args: ["server"] },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        middleware: {
          executeCommand: (name, args) => this.run(name, args),
          provideCompletionItem: allowingASpace,
          workspace: {
            configuration: ({ items }) => items.map((item) => chosenSettings(this.extension, item.scopeUri)),
          },
        },
      },
    );
    client.onNotification("kernel-lsp/status", (status: Status) => {
      const uri = vscode.Uri.parse(status.uri);
      if (status.state === "compiling") {
        this.checks.fire(uri);
      }
      this.statuses.set(uri.toString(), status);
      this.changes.fire();
    });
    client.onNotification("kernel-lsp/stale", () => {
      this.outdatings.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        this.become("running");
      } else if (newState === lsp.State.Starting || client !== this.client) {
        this.become("starting");
      } else {
        this.become("stopped", STOPPED);
      }
    });
    return client;
  }

  private become(state: Health["state"], message = ""): void {
    this.health = { state, message };
    this.statuses.clear();
    void vscode.commands.executeCommand("setContext", "kernel-lsp.running", state === "running");
    this.changes.fire();
  }

  private async offerHelp(): Promise<void> {
    const choice = await vscode.window.showErrorMessage(notice(this.health.message), "Try Again", "Set the Path");
    if (choice === "Try Again") {
      await this.restart();
    } else if (choice) {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.server.path`);
    }
  }
}
