/** The editor's settings, as the server wants them. */

import * as vscode from "vscode";

import { SECTION } from "./protocol";

interface ExtensionManifest {
  contributes: { configuration: { properties: Record<string, unknown> } };
}

/** Only what the user has set: VS Code's defaults would override the project's `kernel-lsp.toml`. */
export function chosenSettings(extension: vscode.Extension<unknown>, scope?: string): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration(SECTION, scope ? vscode.Uri.parse(scope) : null);
  const chosen: Record<string, unknown> = {};
  for (const name of Object.keys((extension.packageJSON as ExtensionManifest).contributes.configuration.properties)) {
    const key = name.slice(SECTION.length + 1);
    const values = configuration.inspect(key);
    if ((values?.workspaceFolderValue ?? values?.workspaceValue ?? values?.globalValue) !== undefined) {
      chosen[key] = configuration.get(key);
    }
  }
  return chosen;
}
