// What a new user does in VS Code. tests/editors/test_vscode.py gives the programs and the project as JSON.
import assert from "node:assert/strict";
import console from "node:console";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

import { briefly, eventually, Workbench } from "./workbench.mjs";

const given = JSON.parse(process.argv[2]);
const inProject = (name) => path.join(given.project, name);
const code = new Workbench();

async function trustAndInstall() {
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

async function squiggleHoverFixAndSave() {
  await code.see(".squiggly-warning");
  await eventually(async () => {
    const squiggle = await code.find(".squiggly-warning").boundingBox(briefly);
    const word = await code.token("JIT").boundingBox(briefly);
    assert.ok(Math.abs(squiggle.x - word.x) < 3 && Math.abs(squiggle.width - word.width) < 3, "a misplaced squiggle");
  });
  await code.hover(code.token("JIT"), "jit-misspelt");

  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.token("JIT").click(briefly);
    await code.page.keyboard.press("Control+.");
    await code.see(".action-widget .monaco-list-row.focused", "jit", briefly);
  });
  await code.page.keyboard.press("Enter");
  await code.editorShows('annotate("jit", 1');
  await code.gone(".squiggly-warning");
  await code.hover(code.token(/^\s?scale$/), "count");

  await code.page.keyboard.press("Control+s");
  await eventually(() => fs.existsSync(inProject(".kernel-lsp/manifests/scale.cpp.json")));
  await code.command("kernel-lsp: Open Manifest");
  await code.editorShows("_Z5scalei");
  await code.hover(code.token('"symbol"'), "The mangled name");
}

async function python() {
  await code.open("host.py");
  await eventually(async () => {
    const squiggle = await code.find(".squiggly-error, .squiggly-warning").boundingBox(briefly);
    const word = await code.token(/^barrier$/).boundingBox(briefly);
    assert.ok(Math.abs(squiggle.x - word.x) < 3, "a misplaced squiggle");
  });
  const colour = (word) => code.token(new RegExp(`^\\s*${word}\\s*$`)).getAttribute("class", briefly);
  assert.equal(await colour("if"), await colour("while"));
  await code.hover(code.token(/^delta$/), "Barriers");
}

async function functionIr() {
  await code.open("scale.cpp");
  await code.command("kernel-lsp: Show Function's IR");
  await code.editorShows("@_Z5scalei(");
  await code.see(".statusbar-item", "LLVM IR");
}

async function statusSettingsAndRestart() {
  await code.open("unchecked.cpp");
  await code.status("not fully checked");
  await code.hover(code.find(".statusbar-item[id*=kernel-lsp]"), "tuning.h");
  await code.see(".squiggly-info");
  await code.command("kernel-lsp: Explain Rule");
  await code.see(".tab", "Preview not-checked");
  await code.closeEditors();
  await code.open("unchecked.cpp");
  await code.status("not fully checked");
  fs.mkdirSync(inProject(".vscode"));
  fs.writeFileSync(inProject(".vscode/settings.json"), '{"kernel-lsp.severity": {"not-checked": "error"}}');
  await code.see(".squiggly-error");
  fs.writeFileSync(inProject("tuning.h"), "");
  await code.status(/kernel-lsp\s*$/);

  await code.command("kernel-lsp: Restart Server");
  await code.command("kernel-lsp: Show Log");
  await eventually(
    async () => (await code.page.locator(".output-view .view-line", { hasText: "Starting" }).count()) === 2,
  );
  await code.status(/kernel-lsp\s*$/);
  await code.command("View: Toggle Panel Visibility");
}

async function serverPath() {
  const choose = (program) =>
    fs.writeFileSync(inProject(".vscode/settings.json"), JSON.stringify({ "kernel-lsp.server.path": program }));
  await code.open("scale.cpp");
  choose("tools/absent");
  await code.see(".notification-toast", "is not a program");
  await code.status("no server");
  choose("${workspaceFolder}/.venv/bin/kernel-lsp");
  await code.status(/kernel-lsp\s*$/);
  await code.command("Notifications: Clear All Notifications");
}

async function lensAndDiff() {
  await code.open("lens.cpp");
  await eventually(async () => {
    await code.find(".codelens-decoration a", "Try a name").click(briefly);
    await code.see(".quick-input-title", "Another name?", briefly);
  });
  await code.find(".quick-input-box input").fill("total");
  await code.page.keyboard.press("Enter");
  await code.see(".monaco-diff-editor .modified .view-line", "2 * total");
  await code.see(".monaco-diff-editor .char-insert");
}

async function libraryLambda() {
  await code.open("library/library.cpp");
  await code.see(".codelens-decoration", "folds stride");
  await code.hover(code.token("LOOPS_CONSTANT"), "loops::kernel");
  await code.closeEditors();
  await code.open("unplugged/unplugged.cpp");
  await code.hover(code.find(".squiggly-info"), "does not load Proteus's pass");
}

async function bitcode() {
  await code.open("module.bc");
  await code.editorShows("@_Z5builti(");
  await eventually(async () => (await code.page.locator(".tabs-container .tab").count()) === 1);
  await code.status(/kernel-lsp\s*$/);
  await code.see(".codelens-decoration", "Preview the gain");
  await code.closeEditors();
  await code.open("big-endian.spv");
  await code.see(".statusbar-item[id*=problems]", /0\s+[1-9]/);
  await code.command("Go to Next Problem (Error, Warning, Info)");
  await code.see(".marker-widget", "decoration-unsupported");
}

async function colours() {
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

async function kernelsAndScreenshot() {
  for (const name of fs.readdirSync(given.project).filter((name) => ![".venv", ".kernel-lsp"].includes(name))) {
    fs.rmSync(inProject(name), { recursive: true });
  }
  fs.cpSync(given.examples, given.project, { recursive: true });
  await code.find(".pane-header", "my kernels").click();
  await code.command("Explorer: Focus on Kernels View");
  await code.widenSideBar(70);
  await code.command("kernel-lsp: Refresh Kernels");
  await code.see(".customview-tree .monaco-list-row", "reduce.cl");
  fs.writeFileSync(inProject("added.cl"), "kernel void latecomer() {}\n");
  await code.see(".customview-tree .monaco-list-row", "latecomer");
  fs.rmSync(inProject("added.cl"));
  await eventually(async () => !(await code.page.locator(".monaco-list-row", { hasText: "latecomer" }).count()));
  await code.find(".customview-tree .monaco-list-row", /^\s*axpy(?!\.)/).click();
  await code.see(".tab.active", "axpy.cpp");
  await code.see(".squiggly-error");
  await code.see(".codelens-decoration", "Proteus");
  await code.command("Notifications: Clear All Notifications");
  await code.hover(code.find(".squiggly-warning"), "Quick Fix");
  await code.page.screenshot({ path: given.screenshot });
}

async function previewAndScreenshot() {
  await code.open("blur.cu");
  await code.command("View: Toggle Primary Side Bar Visibility");
  await eventually(async () => {
    await code.find(".codelens-decoration a", "Preview the gain").click(briefly);
    await code.see(".quick-input-title", "Values for blur", { timeout: 20_000 });
  });
  const values = code.find(".quick-input-box input");
  assert.equal(await values.inputValue(), "radius=2 blockDim=64,1,1 width= gridDim=");
  await values.fill("radius");
  await code.page.keyboard.press("Enter");
  await code.see(".quick-input-message", "is not PARAM=VALUE");
  assert.equal(await values.inputValue(), "radius");
  await values.fill("radius=2 blockDim=64,1,1 width=1024 gridDim=16");
  await code.page.keyboard.press("Enter");
  await code.see(".monaco-diff-editor .modified .view-line", "line 6: loop unrolled");
  await code.see(".monaco-diff-editor .line-insert");
  await code.page.setViewportSize({ width: 1280, height: 800 });
  await code.see(".monaco-diff-editor .modified .view-line", "llvm.nvvm.read.ptx.sreg.tid.x");
  await code.page.screenshot({ path: path.join(path.dirname(given.screenshot), "preview.png") });
}

try {
  await code.start(given);
  await trustAndInstall();
  for (const step of [
    squiggleHoverFixAndSave,
    python,
    functionIr,
    statusSettingsAndRestart,
    serverPath,
    lensAndDiff,
    libraryLambda,
    bitcode,
    colours,
    kernelsAndScreenshot,
    previewAndScreenshot,
  ]) {
    console.log(step.name);
    await step();
    await code.closeEditors();
  }
  console.log("the session is complete");
} catch (error) {
  await code.page?.screenshot({ path: given.screenshot });
  console.error(`What the window showed is in ${given.screenshot}`);
  throw error;
} finally {
  await code.stop();
}
