import * as path from "node:path";
import * as vscode from "vscode";
import { ask } from "./messages";
import type { Impact, Request, SymbolRef } from "./protocol";
import { type Server, thisProject } from "./server";

class Node extends vscode.TreeItem {
  readonly children: Node[] = [];

  add(child: Node, expanded: boolean): void {
    this.children.push(child);
    this.collapsibleState = expanded ? vscode.TreeItemCollapsibleState.Expanded : vscode.TreeItemCollapsibleState.Collapsed;
  }
}

/** A tree with more symbols than this opens only its first level. */
const expandAllUpTo = 30;

/** The view of what a change reaches: each symbol under the one that it uses. */
export class ImpactView implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView("ctx-lsp.impactView", { treeDataProvider: this });
  private roots: Node[] = [];

  constructor(private readonly server: Server) {}

  async askAndShow(): Promise<void> {
    const symbol = await ask("Impact", "A symbol such as Service.Place, or a path.");
    if (symbol) {
      await this.show({ ...thisProject(), symbol });
    }
  }

  async show(request: Request): Promise<void> {
    const impact = await this.server.execute("ctx.impact", request);
    // A view that is still loading for the first time can lose nodes to a refresh, so it opens first.
    await vscode.commands.executeCommand("ctx-lsp.impactView.focus");
    this.view.message = impact.summary;
    this.roots = buildTree(impact);
    this.changes.fire(undefined);
  }

  getTreeItem(node: Node): Node {
    return node;
  }

  getChildren(node?: Node): Node[] {
    return node?.children ?? this.roots;
  }

  dispose(): void {
    this.view.dispose();
  }
}

function buildTree(impact: Impact): Node[] {
  const byID = new Map<number, Node>();
  const roots = impact.changed.map((symbol) => {
    const node = symbolNode(impact.root, symbol, symbol.status);
    byID.set(symbol.id, node);
    return node;
  });
  const changed = new Set(byID.keys());
  // The list is ordered by depth, so a symbol follows the one that it hangs from.
  for (const symbol of impact.affected.filter(({ test }) => !test)) {
    const node = symbolNode(impact.root, symbol, symbol.guessed ? "guessed" : undefined);
    byID.set(symbol.id, node);
    byID.get(symbol.via)?.add(node, impact.affected.length <= expandAllUpTo || changed.has(symbol.via));
  }
  if (impact.tests.length > 0) {
    const tests = new Node("Tests to run");
    tests.iconPath = new vscode.ThemeIcon("beaker");
    for (const test of impact.tests) {
      tests.add(symbolNode(impact.root, test), impact.tests.length <= expandAllUpTo);
    }
    roots.push(tests);
  }
  return roots;
}

const iconNames: Partial<Record<string, string>> = { test: "method", type: "class", alias: "reference", section: "text" };

function symbolNode(root: string, symbol: SymbolRef, note?: string): Node {
  const node = new Node(symbol.qualified || symbol.path);
  node.description = `${note ? `${note} · ` : ""}${symbol.path}:${symbol.line}`;
  node.iconPath = new vscode.ThemeIcon(`symbol-${iconNames[symbol.kind] ?? symbol.kind}`);
  const line = Math.max(symbol.line - 1, 0);
  node.command = {
    title: "Go to Symbol",
    command: "vscode.open",
    arguments: [vscode.Uri.file(path.join(root, symbol.path)), { selection: new vscode.Range(line, 0, line, 0) }],
  };
  return node;
}
