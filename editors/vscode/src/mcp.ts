import * as vscode from "vscode";
import { findProgram } from "./program";

/** Offers the editor's agent one MCP server for each folder. */
export function registerMcp(context: vscode.ExtensionContext): void {
  // Some editors that are built on VS Code lack this part of its API.
  if (!("registerMcpServerDefinitionProvider" in vscode.lm)) {
    return;
  }
  const changes = new vscode.EventEmitter<void>();
  context.subscriptions.push(
    changes,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changes.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("ctx-lsp.path") || event.affectsConfiguration("ctx-lsp.mcp")) {
        changes.fire();
      }
    }),
    vscode.lm.registerMcpServerDefinitionProvider("ctx-lsp", {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () => {
        const enabled = vscode.workspace.getConfiguration("ctx-lsp").get<boolean>("mcp");
        const folders = enabled ? (vscode.workspace.workspaceFolders ?? []) : [];
        return folders.map((folder) => {
          const label = folders.length > 1 ? `ctx-lsp (${folder.name})` : "ctx-lsp";
          return new vscode.McpStdioServerDefinition(label, findProgram(context), ["mcp", "--dir", folder.uri.fsPath]);
        });
      },
    }),
  );
}
