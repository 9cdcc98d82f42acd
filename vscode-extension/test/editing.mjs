// Findings, hovers, fixes and completion in the text.
import assert from "node:assert/strict";
import fs from "node:fs";

import { CHECKED, code, inProject, read, write } from "./user.mjs";
import { briefly, eventually } from "./workbench.mjs";

const word = (text) => code.token(new RegExp(`^\\s*${text}\\s*$`));

export async function squigglePageFixAndSave() {
  await code.open("scale.cpp");
  await eventually(async () => {
    const squiggle = await code.find(".squiggly-warning").boundingBox(briefly);
    const text = await code.token("JIT").boundingBox(briefly);
    assert.ok(Math.abs(squiggle.x - text.x) < 3 && Math.abs(squiggle.width - text.width) < 3, "a misplaced squiggle");
  });
  await code.hover(code.token("JIT"), "jit-misspelt");
  await code.command("kernel-lsp: Explain Rule");
  await code.webView.locator("h1", { hasText: /^jit-misspelt$/ }).waitFor();
  await code.closeEditors();

  await code.open("scale.cpp");
  await code.act(1, 44, "jit");
  await code.editorShows('annotate("jit", 1');
  await code.gone(".squiggly-warning");
  await code.hover(word("scale"), "count");
  await code.page.keyboard.press("Control+s");
  await eventually(() => fs.existsSync(inProject(".kernel-lsp/manifests/scale.cpp.json")));
  assert.equal(JSON.parse(read(".kernel-lsp/manifests/scale.cpp.json")).host[0].symbol, "_Z5scalei");

  await code.command("kernel-lsp: Show Function's IR");
  await code.editorShows("@_Z5scalei(");
  await code.see(".statusbar-item", "LLVM IR");
}

export async function python() {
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

export async function aKernelWithNoAnnotation() {
  await code.open("smooth.cu");
  await code.see(".codelens-decoration", "Kernel, checked, run in a group of 64");
  await code.photograph("hover", () =>
    code.hover(word("smooth"), /checked.*256 bytes.*Barriers: 1.*taps controls.*group of 64/s),
  );
  await code.page.keyboard.press("F1");
  await code.find(".quick-input-box input").fill("@");
  await code.see(".quick-input-list .monaco-list-row", "smooth");
  await code.act(1, 29, "Specialize");
  await code.editorShows('annotate("jit", /*taps=*/1');
  await code.revert();

  await code.open("gpu.ll");
  await code.hover(word("@clear"), "Local memory");
  assert.doesNotMatch(await code.find(".monaco-hover").innerText(), /PoCL/);
}

export async function completion() {
  const complete = async (typed, first) => {
    await code.page.keyboard.type(typed);
    await code.see(".suggest-widget .monaco-list-row.focused", first);
    await code.page.keyboard.press("Tab");
  };
  await code.open("typing.cu");
  await code.goTo(1, 41);
  await complete(", ta", "taps");
  await code.editorShows('annotate("jit", /*taps=*/1');
  await code.revert();

  write("new.cl", "");
  await code.open("new.cl");
  await complete("kern", "kernel");
  await code.editorShows(/^kernel\s*$/);
  await code.revert();
}

export async function opencl() {
  await code.open("pick.cl");
  await code.status(CHECKED);
  await code.hover(word("pick"), /^\s*Kernel pick/);
  // The grammar alone would colour the keyword and the semicolon apart.
  await word("return;").waitFor();

  await code.goTo(8, 44);
  await code.command("Show or Focus Hover");
  await code.see(".monaco-hover", "sampler_t nearest");
  await code.goTo(8, 44);
  await code.page.keyboard.press("F12");
  await code.see(".statusbar-item", "Ln 1, Col 20");

  await code.goTo(3, 8);
  await eventually(async () => (await code.page.locator(".wordHighlightText, .wordHighlight").count()) === 4);
  await code.page.keyboard.press("F2");
  await code.find(".rename-input").fill("row");
  await code.page.keyboard.press("Enter");
  await code.editorShows("out[4 * row + i] *= 2");

  await code.goTo(7, 31);
  await code.page.keyboard.press("Delete");
  await code.status("not fully checked");
  await code.hover(code.find(".statusbar-item[id*=kernel-lsp]"), /does not compile.*`\{` is missing/);
  await code.problems(1, 0);
  await code.revert();
}

export async function advice() {
  await code.open("advice.cl");
  await code.problems(2, 0);
  await code.hover(word("atom_add"), "cl_khr_int64_base_atomics");
  await code.act(2, 8, "uint");
  await code.editorShows("min(n, (uint)m)");
  await code.problems(1, 0);
  await code.revert();
}

export async function anIndexOutOfRange() {
  await code.open("range.cpp");
  await code.problems(1, 0);
  await code.page.keyboard.press("Control+s");
  await code.see(".notification-toast", "no manifest is written (see line 1)");
  await code.act(1, 35, "Remove");
  await code.gone(".view-line", "7");
  await code.problems(0, 0);
  await code.revert();
}

export async function libraryLambda() {
  await code.open("library/library.cpp");
  await code.see(".codelens-decoration", "folds stride");
  await code.hover(code.token("LOOPS_CONSTANT"), "loops::kernel");
  await code.closeEditors();
  await code.open("unplugged/unplugged.cpp");
  await code.hover(code.find(".squiggly-info"), "does not load Proteus's pass");
}
