// The extension's views. Each must follow a change that is made outside the editor.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { CHECKED, code, given, inProject, read, SETTINGS, write } from "./user.mjs";
import { briefly, eventually } from "./workbench.mjs";

async function openExample(name) {
  write(name, fs.readFileSync(path.join(given.examples, name)));
  await code.open(name);
}

export async function theStatus() {
  const reason = (words) => code.hover(code.find(".statusbar-item[id*=kernel-lsp]"), words);
  await code.open("unchecked.cpp");
  await code.status("not fully checked");
  await reason("tuning.h");
  await code.see(".squiggly-info");
  write("tuning.h", "");
  await code.status(CHECKED);
  for (let time = 0; time < 2; time++) {
    write("kernel-lsp.toml", `${SETTINGS}select = = 1\n`);
    await code.status("not fully checked");
    await reason("kernel-lsp.toml");
    await code.problems(1, 0);
    write("kernel-lsp.toml", SETTINGS);
    await code.status(CHECKED);
    await code.problems(0, 0);
  }
}

export async function theManifest() {
  const tab = (name) => code.see(".editor-group-container:not(.active) .tab.active", name);
  const shows = (text) => code.see(".editor-group-container:not(.active) .view-line", text);
  const onDisk = /^\s*sized\.cpp\.json\s*$/;
  await code.open("sized.cpp");
  await code.status(CHECKED);
  await code.command("kernel-lsp: Open Manifest");
  await code.editorShows("_Z5sizedi");
  await code.command("View: Focus First Editor Group");
  await tab("(not written yet)");
  await code.page.keyboard.press("Control+s");
  await tab(onDisk);
  write("width.h", "#define WIDTH long\n");
  await tab("(newer than the one on disk)");
  await shows("_Z5sizedl");
  write("width.h", "#define WIDTH 1\n");
  await tab("(may be outdated: the source was not fully checked)");
  write("width.h", "#define WIDTH char\n");
  await code.page.keyboard.press("Control+s");
  await tab(onDisk);
  await shows("_Z5sizedc");
  assert.equal(await code.page.locator(".tabs-container .tab").count(), 2);
  await code.hover(code.find(".view-line > span > span", '"symbol"'), "The mangled name");

  await code.closeEditors();
  fs.renameSync(inProject("sized.cpp"), inProject("resized.cpp"));
  const manifests = () => fs.readdirSync(inProject(".kernel-lsp/manifests")).filter((name) => name.includes("sized"));
  await eventually(() => assert.deepEqual(manifests(), ["resized.cpp.json"]));
}

export async function binaries() {
  const jumpsTo = async (problem, instruction) => {
    await code.find(".markers-panel .monaco-list-row", problem).click();
    await eventually(async () => {
      const middle = async (selector, text) => {
        const { y, height } = await code.find(selector, text).boundingBox(briefly);
        return y + height / 2;
      };
      const row = await middle(".view-line", instruction);
      const marks = [await middle(".active-line-number"), await middle(".squiggly-warning, .squiggly-error")];
      assert.ok(
        marks.every((mark) => Math.abs(mark - row) < 5),
        `the cursor or the squiggle is not on ${instruction}`,
      );
    });
  };
  await code.open("module.bc");
  await code.editorShows("@_Z5builti(");
  await eventually(async () => (await code.page.locator(".tabs-container .tab").count()) === 1);
  await code.status(CHECKED);
  await code.see(".codelens-decoration", "Preview the gain");
  await code.command("View: Focus Problems");
  write("module.bc", fs.readFileSync(inProject("lost-in-cast.bc")));
  await jumpsTo("decoration-hint-lost", /^\s+store\s/);
  await code.closeEditors();

  await code.open("clone-22.mlirbc");
  await jumpsTo("debuginfo-shared-subprogram", '"copy_clone"');
  await code.photograph("bytecode");
  await code.closeEditors();

  await code.open("big-endian.spv");
  await jumpsTo("decoration-unsupported", /^\s*OpStore\s/);
  await code.photograph("binary", () => code.hover(code.find(".squiggly-warning"), "L1 write-back"));
  write("kernel-lsp.toml", `${SETTINGS}ignore = ["decoration-unsupported"]\n`);
  await code.problems(0, 0);
  write("kernel-lsp.toml", SETTINGS);
  await code.problems(0, 1);
  await code.command("View: Toggle Panel Visibility");
}

export async function theKernels() {
  const ROW = ".customview-tree .monaco-list-row";
  // The view draws only the rows that fit, so the other steps' files are left out.
  const others = ["/*.cpp", "*.py", "*.bc", "*.ll", "*.mlirbc", "advice.cl", "typing.cu", "colours/", "unplugged/"];
  const exclude = (names) => write("kernel-lsp.toml", SETTINGS.replace('["colours/"]', JSON.stringify(names)));
  exclude(others);
  await code.open("pick.cl");
  await code.find(".pane-header", "my kernels").click();
  await code.command("Explorer: Focus on Kernels View");
  for (const name of ["shift", "early", "lambda", "smooth", "pick"]) {
    await code.see(ROW, name);
  }
  await code.photograph("kernels");
  exclude([...others, "library/"]);
  await code.gone(ROW, "lambda");
  write("gated/gate.h", "#define NAME late\n");
  await code.see(ROW, /^\s*late/);
  fs.renameSync(inProject("gated"), inProject("moved"));
  await code.see(ROW, /gated\.cl\s*moved/);
  fs.renameSync(inProject("moved/gated.cl"), inProject("moved/renamed.cl"));
  await code.see(ROW, "renamed.cl");
  await code.gone(ROW, "gated");

  await code.open("pick.cl");
  await code.goTo(1, 1);
  await code.page.keyboard.insertText("kernel void unsaved(void) {}\n");
  await code.see(ROW, "unsaved");
  await code.find(ROW, /^\s*pick(?!\.)/).click();
  await code.see(".statusbar-item", "Ln 3,");
  await code.revert();
  await code.find(".pane-header", /^\s*Kernels/).click();
  await code.command("View: Toggle Primary Side Bar Visibility");
  write("kernel-lsp.toml", SETTINGS);
}

export async function aRace() {
  await openExample("matmul.cu");
  await code.see(".codelens-decoration", "run in a group of 16");
  await code.photograph("race", () => code.hover(code.find(".squiggly-warning"), /memory-race.*Quick Fix/s));
  await code.act(14, 28, "Insert a barrier");
  await code.problems(0, 0);
  await code.revert();
}

export async function thePreview() {
  const values = code.find(".quick-input-box input");
  const ask = () =>
    eventually(async () => {
      await code.find(".codelens-decoration a", "Preview the gain").click(briefly);
      await code.see(".quick-input-title", "Values for blur", { timeout: 20_000 });
    });
  await openExample("blur.cu");
  await ask();
  assert.equal(await values.inputValue(), "radius=2 blockDim=64,1,1 width= gridDim=");
  await values.fill("radius");
  await code.page.keyboard.press("Enter");
  await code.see(".quick-input-message", "is not PARAM=VALUE");
  assert.equal(await values.inputValue(), "radius");
  await code.page.keyboard.press("Escape");
  await ask();
  assert.equal(await values.inputValue(), "radius");
  await values.fill("radius=2 blockDim=64,1,1 width=1024 gridDim=16");
  await code.page.keyboard.press("Enter");

  const page = code.webView;
  await page.getByText("line 6: loop unrolled").waitFor();
  assert.match(await page.locator("body").innerText(), /loops.*before\s+\d+\s+2\s.*after\s+\d+\s+0\s.*width = 1024/s);
  const overflows = (root) => root.scrollWidth > root.clientWidth || root.scrollHeight > root.clientHeight;
  assert.deepEqual(
    [await page.locator("html").evaluate(overflows), await page.locator("table").evaluate(overflows)],
    [false, false],
  );
  await code.photograph("preview");

  await page.getByText("Show the diff").click();
  await code.see(".monaco-diff-editor .modified .view-line", "; Specialized");
  await code.see(".monaco-diff-editor .line-insert");
  await code.see(".monaco-diff-editor.side-by-side");
  await code.photograph("diff");
  await code.find(".tab.active", "the code").click({ button: "middle" });

  assert.equal(await page.getByText("may be outdated").count(), 0);
  write("blur.cu", `// Changed by another program.\n${read("blur.cu")}`);
  await page.getByText("may be outdated").waitFor();
  await page.getByText("Preview again").click();
  await code.see(".quick-input-title", "Values for blur");
  await code.page.keyboard.press("Enter");
  await page.getByText("line 7: loop unrolled").waitFor();
}
