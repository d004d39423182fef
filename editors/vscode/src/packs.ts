import * as vscode from "vscode";
import { ask, inform } from "./messages";
import type { Request } from "./protocol";
import { here, type Server } from "./server";

type Destination = "preview" | "clipboard";

const previewUri = vscode.Uri.parse("ctx-lsp:/Context Pack.md");

/** Assembles packs, and holds the latest for its read-only preview. */
export class Packs implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private previewed = "";

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(): string {
    return this.previewed;
  }

  async askAndAssemble(destination?: Destination): Promise<void> {
    const place = here();
    const task = await ask("Assemble context", "Describe the task, or leave this empty for the code at the cursor.");
    if (task !== undefined) {
      await this.assemble({ ...place, task }, destination);
    }
  }

  async assemble(request: Request, destination?: Destination): Promise<void> {
    const pack = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Assembling context", cancellable: true },
      (_, token) => this.server.execute("ctx.assembleContext", request, token),
    );
    destination ??= vscode.workspace.getConfiguration("ctx-lsp").get<Destination>("packDestination");
    if (destination === "clipboard") {
      await vscode.env.clipboard.writeText(pack.text);
      inform(`Copied a pack of ${pack.tokens} tokens.`);
      return;
    }
    this.previewed = pack.text;
    this.changes.fire(previewUri);
    await vscode.window.showTextDocument(previewUri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
    vscode.window.setStatusBarMessage(`Pack: ${pack.tokens} of ${pack.budget} tokens`, 8000);
  }

  async copyPreview(): Promise<void> {
    await vscode.env.clipboard.writeText(this.previewed);
    inform("Copied the pack.");
  }
}
