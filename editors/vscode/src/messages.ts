import * as vscode from "vscode";

/** In a notification, [text](command:…) would become a link that runs a command. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(plain(text));
}

/** Shows an error, with a button for each command that could help. */
export async function fail(text: string, buttons: Record<string, [command: string, ...unknown[]]> = {}): Promise<void> {
  const choice = await vscode.window.showErrorMessage(plain(`ctx-lsp: ${text}`), ...Object.keys(buttons));
  const command = buttons[choice ?? ""];
  if (command) {
    await vscode.commands.executeCommand(...command);
  }
}

/** Returns undefined if the user cancels. */
export async function ask(title: string, prompt: string, value = ""): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();
}
