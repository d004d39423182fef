import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** Returns the absolute path of ctx-lsp, or throws an error that says what to do. */
export function findProgram(context: vscode.ExtensionContext): string {
  // The setting's scope is "machine", so VS Code ignores a workspace's value.
  const configured = vscode.workspace.getConfiguration("ctx-lsp").get("path", "").trim();
  if (configured === "") {
    const bundled = context.asAbsolutePath(path.join("bin", process.platform === "win32" ? "ctx-lsp.exe" : "ctx-lsp"));
    return executable(bundled, "Install the extension again, or name another ctx-lsp in the setting ctx-lsp.path.");
  }
  const program = configured.replace(/^~(?=[\\/])/, homedir);
  if (!path.isAbsolute(program)) {
    // It would be looked for in the workspace.
    throw new Error(`The setting ctx-lsp.path must be an absolute path, not ${program}.`);
  }
  return executable(program, "Correct the setting ctx-lsp.path, or empty it to use the extension's own.");
}

function executable(program: string, remedy: string): string {
  try {
    accessSync(program, constants.X_OK);
    return program;
  } catch {
    throw new Error(`${program} is missing or not executable. ${remedy}`);
  }
}
