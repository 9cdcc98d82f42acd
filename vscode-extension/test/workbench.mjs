// Real VS Code, as code-server in Chromium, and the gestures of its user.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { setTimeout as pause } from "node:timers/promises";

import { chromium } from "playwright-core";

const PATIENCE_MILLISECONDS = 90_000;
const ATTEMPT_MILLISECONDS = 4000;

const SETTINGS = {
  "workbench.startupEditor": "none",
  "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "security.workspace.trust.enabled": true,
  "security.workspace.trust.startupPrompt": "never",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.hover.above": false,
  "breadcrumbs.enabled": false,
  "workbench.activityBar.location": "hidden",
  "editor.scrollBeyondLastLine": false,
};

/** Repeats `attempt` until it neither throws nor returns false: a busy editor may drop a key or a click. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      if ((await attempt()) !== false) return;
      throw new Error(`never true: ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await pause(100);
  }
}

export const briefly = { timeout: ATTEMPT_MILLISECONDS };

export class Workbench {
  async start({ codeServer, browser, vsix, project, scratch, pictures }) {
    this.pictures = pictures;
    fs.mkdirSync(path.join(scratch, "data/User"), { recursive: true });
    fs.writeFileSync(path.join(scratch, "data/User/settings.json"), JSON.stringify(SETTINGS));
    const places = ["--user-data-dir", path.join(scratch, "data"), "--config", path.join(scratch, "config.yaml")];
    // No gallery, no updates and no telemetry: nothing leaves this machine.
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
    execFileSync(codeServer, [...places, "--install-extension", vsix], { env });
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const listening = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--session-socket", path.join(scratch, "s")];
    this.server = spawn(codeServer, [...places, ...quiet, ...listening], { env, detached: true });
    let log = "";
    this.server.stdout.on("data", (data) => (log += data));
    this.server.stderr.pipe(process.stderr);
    this.browser = await chromium.launch({
      executablePath: browser,
      args: [
        "--disable-gpu",
        "--disable-lcd-text",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({
      viewport: { width: 1280, height: 720 },
      colorScheme: "dark",
      locale: "en-US",
    });
    this.page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    const address = /listening on (http:\S+)/;
    await eventually(() => address.test(log));
    await this.page.goto(`${log.match(address)[1]}?folder=${encodeURIComponent(project)}`);
    await this.see(".explorer-folders-view .monaco-list-row");
  }

  async stop() {
    await this.browser?.close();
    if (this.server) process.kill(-this.server.pid, "SIGKILL");
  }

  async widenSideBar(pixels) {
    const { x, y, width, height } = await this.find(".part.sidebar").boundingBox();
    await this.page.mouse.move(x + width, y + height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width + pixels, y + height / 2, { steps: 2 });
    await this.page.mouse.up();
  }

  find(selector, text) {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  see(selector, text, options) {
    return this.find(selector, text).waitFor(options);
  }

  gone(selector, text) {
    return this.find(selector, text).waitFor({ state: "hidden" });
  }

  /** The page of the web view on show. */
  get webView() {
    return this.page.frameLocator("iframe.webview:visible").frameLocator("#active-frame");
  }

  /** In a dark and a light theme, if pictures are wanted. A new theme closes hovers, so `arrange` runs for each. */
  async photograph(name, arrange = async () => undefined) {
    await arrange();
    for (const [colorScheme, theme] of this.pictures ? Object.entries({ light: "vs", dark: "vs-dark" }) : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.see(`.monaco-workbench.${theme}`);
      await this.command("Notifications: Clear All Notifications");
      await this.gone(".statusbar-item[id*=progress]");
      await arrange();
      await this.page.screenshot({
        path: path.join(this.pictures, `${name}-${colorScheme}.png`),
        animations: "disabled",
      });
    }
  }

  status(text) {
    return this.see(".statusbar-item[id*=kernel-lsp]", text);
  }

  editorShows(text) {
    // The editor draws spaces as no-break spaces.
    return this.see(".editor-group-container.active .view-line", text);
  }

  /** `prefix` is ">" for a command and empty for a file. */
  async choose(prefix, name) {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.find(".quick-input-box input").fill(prefix + name, briefly);
      await this.see(".quick-input-list .monaco-list-row.focused", path.basename(name), briefly);
    });
    await this.page.keyboard.press("Enter");
  }

  command(name) {
    return this.choose(">", name);
  }

  async open(name) {
    await this.choose("", name);
    await this.see(".editor-group-container.active .tab.active", path.basename(name));
    await this.see(`.monaco-editor.focused[data-uri*="/${path.basename(name)}"]`);
  }

  /** Throws away what was typed. */
  async revert() {
    await this.command("File: Revert File");
    await this.gone(".tab.dirty");
  }

  async goTo(line, column) {
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("Control+g");
    await this.find(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.keyboard.press("Enter");
    await this.see(".statusbar-item", `Ln ${line},`);
  }

  /** Runs the code action with this title. */
  async act(line, column, title) {
    await eventually(async () => {
      await this.goTo(line, column);
      await this.page.keyboard.press("Control+.");
      await this.see(".action-widget .monaco-list-row.focused", title, briefly);
    });
    await this.page.keyboard.press("Enter");
  }

  problems(errors, warnings) {
    return this.see(".statusbar-item[id*=problems]", new RegExp(`^\\s*${errors}\\s+${warnings}(\\s|$)`));
  }

  async closeEditors() {
    await this.command("View: Close All Editor Groups");
    await this.gone(".tabs-container .tab");
  }

  token(text) {
    return this.find(".editor-group-container.active .view-line > span > span", text);
  }

  async hover(target, expected) {
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await target.hover({ force: true, ...briefly });
      await this.see(".monaco-hover", expected, briefly);
    });
  }
}
