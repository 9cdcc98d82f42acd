/** Completion for those who type faster than an answer comes. */

import type * as lsp from "vscode-languageclient/node";

/**
 * VS Code keeps the answer to a comma for the word that follows, and matches it against all that was typed since. That
 * starts with a space, so the items must too.
 */
export const allowingASpace: lsp.Middleware["provideCompletionItem"] = async (document, at, context, token, ask) => {
  const answer = await ask(document, at, context, token);
  if (answer && context.triggerCharacter === ",") {
    for (const item of Array.isArray(answer) ? answer : answer.items) {
      if (typeof item.insertText === "string") {
        item.filterText = ` ${typeof item.label === "string" ? item.label : item.label.label}`;
        item.insertText = ` ${item.insertText}`;
      }
    }
  }
  return answer;
};
