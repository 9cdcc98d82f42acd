/** Which documents are worth a server. */

import * as vscode from "vscode";

import { DOCUMENTS } from "./protocol";

const PYTHON_LIBRARIES = /pyopencl|cupy|pycuda|load_inline/;

export function mayHoldKernels(document: vscode.TextDocument): boolean {
  const isOurs = vscode.languages.match(DOCUMENTS, document) > 0;
  return isOurs && (document.languageId !== "python" || PYTHON_LIBRARIES.test(document.getText()));
}
