/** Text for notifications. */

/** A notification turns `[text](command:…)` into a link, and messages quote the repository's text. */
export function notice(text: string): string {
  return `kernel-lsp: ${text.replaceAll("](", "] (")}`;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
