/** Finds the server's program. */

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const WINDOWS = process.platform === "win32";
const PROGRAM = WINDOWS ? "kernel-lsp.exe" : "kernel-lsp";
const ENVIRONMENT_NAMES = [".venv", "venv", "env"];

const HOW_TO_INSTALL =
  'In a clone of kernel-lsp, run "pipx install ." (or "pip install ." with this project\'s virtual environment ' +
  "active), or set kernel-lsp.server.path to the clone's scripts/run.";

/** Throws an error that says how to get one. */
export function findServer(setting: string, folders: string[]): string {
  if (setting) {
    const found = candidatesFor(setting, folders).find(isProgram);
    if (!found) {
      throw new Error(`kernel-lsp.server.path is "${setting}", which is not a program. ${HOW_TO_INSTALL}`);
    }
    return found;
  }
  const environments = folders.flatMap((folder) => ENVIRONMENT_NAMES.map((name) => path.join(folder, name)));
  const found = [
    ...environments.map((environment) => path.join(environment, WINDOWS ? "Scripts" : "bin", PROGRAM)),
    ...onPath(PROGRAM),
    // Where pipx and uv put it. An editor started from the desktop may not have this folder on its PATH.
    path.join(os.homedir(), ".local", "bin", PROGRAM),
  ].find(isProgram);
  if (!found) {
    throw new Error(`the server is not installed. ${HOW_TO_INSTALL}`);
  }
  return found;
}

function candidatesFor(setting: string, folders: string[]): string[] {
  const name = setting.replace(/^~(?=[/\\])/, os.homedir);
  if (path.isAbsolute(name)) {
    return [name];
  }
  if (path.basename(name) === name) {
    return [...onPath(name), ...(WINDOWS ? onPath(`${name}.exe`) : [])];
  }
  return folders.map((folder) => path.join(folder, name.replace("${workspaceFolder}", ".")));
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
