// The extension itself: finding the server, settings, restarts and colours.
import fs from "node:fs";

import { CHECKED, code, given, inProject, write } from "./user.mjs";
import { briefly, eventually } from "./workbench.mjs";

export async function trustAndInstall() {
  await code.open("plain.py");
  await code.see(".statusbar-item", "Python");
  await code.gone(".statusbar-item[id*=kernel-lsp]");
  await code.open("scale.cpp");
  await code.status("not trusted");
  await code.find(".statusbar-item[id*=kernel-lsp]").click();
  await code.find(".workspace-trust-editor .monaco-button", /^Trust/).click();
  await code.see(".notification-toast", "pipx install .");
  fs.mkdirSync(inProject(".venv/bin"), { recursive: true });
  fs.symlinkSync(given.server, inProject(".venv/bin/kernel-lsp"));
  await code.page.keyboard.press("Escape");
  await code.closeEditors();
  await code.open("scale.cpp");
  await code.status("no server");
  await code.find(".statusbar-item[id*=kernel-lsp]").click();
}

export async function settingsAndRestart() {
  await code.open("range.cpp");
  await code.problems(1, 0);
  write(".vscode/settings.json", '{"kernel-lsp.severity": {"jit-index-out-of-range": "warning"}}');
  await code.problems(0, 1);

  await code.command("kernel-lsp: Restart Server");
  await code.command("kernel-lsp: Show Log");
  await eventually(
    async () => (await code.page.locator(".output-view .view-line", { hasText: "Starting" }).count()) === 2,
  );
  await code.problems(0, 1);
  await code.command("View: Toggle Panel Visibility");
}

export async function aSettingWithFixedValues() {
  await code.command("Preferences: Open Settings (UI)");
  await code.see(".settings-editor .setting-item");
  await code.page.keyboard.insertText("@id:kernel-lsp.intel.platform");
  await code.page
    .locator('.setting-item:has([data-key="kernel-lsp.intel.platform"]) option[value="pvc"]')
    .waitFor({ state: "attached" });
}

export async function serverPath() {
  const choose = (program) => write(".vscode/settings.json", JSON.stringify({ "kernel-lsp.server.path": program }));
  await code.open("scale.cpp");
  choose("tools/absent");
  await code.see(".notification-toast", "is not a program");
  await code.status("no server");
  choose("${workspaceFolder}/.venv/bin/kernel-lsp");
  await code.status(CHECKED);
  await code.command("Notifications: Clear All Notifications");
}

export async function colours() {
  for (const [name, language, word] of [
    ["a.cl", "OpenCL", "float4"],
    ["a.hip", "CUDA C++", "hipThreadIdx_x"],
    ["a.ll", "LLVM IR", "ret"],
    ["a.spvasm", "SPIR-V Assembly", "OpTypeInt"],
    ["a.mlir", "MLIR", "llvm.return"],
  ]) {
    await code.open(`colours/${name}`);
    await code.see(".statusbar-item", language);
    // The project's own `exclude` holds, since the editor's settings name none.
    await code.status("excluded");
    await eventually(async () => {
      const style = await code.token(new RegExp(`^\\s*${word}\\s*$`)).getAttribute("class", briefly);
      return style !== "mtk1";
    });
  }
}
