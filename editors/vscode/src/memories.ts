import * as vscode from "vscode";
import { ask, messageOf } from "./messages";
import type { Memory, Request } from "./protocol";
import { here, type Server, thisProject } from "./server";

/** Agents and the shell write memories too, so a visible list is read again this often. */
const refreshMilliseconds = 15_000;

/** The view of the project's memories, or of those that a search found. */
export class MemoryView implements vscode.TreeDataProvider<Memory>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView("ctx-lsp.memories", { treeDataProvider: this });
  private readonly timer = setInterval(() => this.refreshList(), refreshMilliseconds);

  /** The search whose results are shown, if any. */
  private search: Request | undefined;
  /** The project that the shown memories belong to. */
  private project: Request = {};

  constructor(private readonly server: Server) {
    this.view.onDidChangeVisibility(() => this.refreshList());
  }

  async askAndRemember(place = here()): Promise<void> {
    const text = await ask("Remember a decision", "What was decided, and why. It is tied to the code at the cursor.");
    if (text) {
      await this.remember({ ...place, text });
    }
  }

  async remember(request: Request): Promise<void> {
    await this.server.execute("ctx.remember", { ...request, show: true });
    this.listAll();
  }

  async askAndRecall(): Promise<void> {
    const place = here();
    const query = await ask("Recall", "What to look for, or nothing for the decisions about the code at the cursor.");
    if (query !== undefined) {
      await this.recall({ ...place, query });
    }
  }

  async recall(request: Request): Promise<void> {
    this.search = request;
    this.changes.fire(undefined);
    await vscode.commands.executeCommand("ctx-lsp.memories.focus");
  }

  listAll(): void {
    this.search = undefined;
    this.changes.fire(undefined);
  }

  async revise(command: "ctx.memoryConfirm" | "ctx.memoryReject" | "ctx.memoryForget", memory: Memory): Promise<void> {
    await this.server.execute(command, { ...this.project, id: memory.id });
    this.changes.fire(undefined);
  }

  async supersede(memory: Memory): Promise<void> {
    const text = await ask("Supersede a decision", "What holds now. The old one is kept, and left out of recall.", memory.text);
    if (text && text !== memory.text) {
      await this.remember({ ...this.project, text, replaces: [memory.id] });
    }
  }

  async forget(memory: Memory): Promise<void> {
    if (await vscode.window.showWarningMessage("Erase this memory for good?", { modal: true, detail: memory.text }, "Forget")) {
      await this.revise("ctx.memoryForget", memory);
    }
  }

  async getChildren(): Promise<Memory[]> {
    const { search } = this;
    const project = { uri: (search ?? thisProject()).uri };
    try {
      const memories = search ? (await this.server.execute("ctx.recall", search)).memories : await this.list(project);
      const waiting = memories.filter(needsAttention);
      this.project = project;
      this.view.message = search && `Found ${memories.length}. "List All Memories" ends the search.`;
      this.view.badge = { value: waiting.length, tooltip: `${waiting.length} to confirm or review` };
      return search ? memories : [...waiting, ...memories.filter((memory) => !needsAttention(memory))];
    } catch (error) {
      this.view.message = messageOf(error);
      return [];
    }
  }

  private async list(project: Request): Promise<Memory[]> {
    const { memories } = await this.server.execute("ctx.memoryList", { ...project, all: true });
    return memories.filter(({ status }) => status === "active" || status === "proposed");
  }

  getTreeItem(memory: Memory): vscode.TreeItem {
    const item = new vscode.TreeItem(memory.text.replace(/\s+/g, " "));
    const state = memory.status === "active" && needsAttention(memory) ? "review" : memory.status;
    const anchors = (memory.anchors ?? []).map(({ path, symbol, state }) => `${symbol ?? path}${state ? ` (${state})` : ""}`);
    item.id = memory.id;
    item.contextValue = state;
    item.description = state === "active" ? anchors.join(", ") : state;
    item.iconPath = new vscode.ThemeIcon(icons[state]);
    const facts = [`${memory.status} ${memory.kind}`, new Date(memory.time).toLocaleDateString(), memory.author, ...anchors];
    item.tooltip = `${memory.text}\n\n${facts.filter(Boolean).join(" · ")}`;
    return item;
  }

  private refreshList(): void {
    if (this.view.visible && !this.search) {
      this.changes.fire(undefined);
    }
  }

  dispose(): void {
    clearInterval(this.timer);
    this.view.dispose();
  }
}

const icons = { active: "bookmark", proposed: "question", review: "warning", superseded: "history", rejected: "circle-slash" };

function needsAttention(memory: Memory): boolean {
  return memory.status === "proposed" || (memory.anchors ?? []).some((anchor) => anchor.state);
}
