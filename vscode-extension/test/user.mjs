// The one window that all steps share. tests/editors/test_vscode.py gives the programs and the project as JSON.
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

import { Workbench } from "./workbench.mjs";

export const given = JSON.parse(process.argv[2]);
export const code = new Workbench();

export const inProject = (name) => path.join(given.project, name);
export const read = (name) => fs.readFileSync(inProject(name), "utf8");

/** As another program would: the editor is not told. */
export function write(name, text) {
  fs.mkdirSync(path.dirname(inProject(name)), { recursive: true });
  fs.writeFileSync(inProject(name), text);
}

export const SETTINGS = read("kernel-lsp.toml");
export const CHECKED = /kernel-lsp\s*$/;
