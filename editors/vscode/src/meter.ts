import * as vscode from "vscode";
import { ask, inform } from "./messages";
import type { Amount, MeterUpdate, Reading } from "./protocol";
import { type Server, thisProject } from "./server";

const backgrounds = {
  ok: undefined,
  warning: new vscode.ThemeColor("statusBarItem.warningBackground"),
  over: new vscode.ThemeColor("statusBarItem.errorBackground"),
};

const agentNames: Partial<Record<string, string>> = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
};

/** The status bar item, the usage report and the budget commands. */
export class Meter implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("meter", vscode.StatusBarAlignment.Right, 50);
  private report: vscode.WebviewPanel | undefined;

  constructor(private readonly server: Server) {
    this.item.name = "ctx-lsp Token Meter";
    server.onMeter((update) => this.show(update));
  }

  private show(update: MeterUpdate): void {
    if ("off" in update) {
      this.item.hide();
      return;
    }
    if ("error" in update) {
      this.item.text = "$(warning) ctx-lsp";
      this.item.tooltip = update.error;
      this.item.command = "ctx-lsp.restart";
      this.item.backgroundColor = undefined;
    } else {
      this.item.text = `$(dashboard) ${update.text}`;
      this.item.tooltip = tooltip(update);
      this.item.command = "ctx-lsp.usageReport";
      this.item.backgroundColor = backgrounds[update.level];
    }
    this.item.show();
  }

  async showStatus(): Promise<void> {
    const reading = await this.server.execute("ctx.budgetStatus", thisProject());
    this.show(reading);
    inform([reading.text, ...reading.budgets.map(describeBudget), ...notes(reading)].join(" — "));
  }

  async openReport(): Promise<void> {
    const { html } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Reading agents' logs" },
      () => this.server.execute("ctx.usageReport", thisProject()),
    );
    if (!this.report) {
      this.report = vscode.window.createWebviewPanel("ctx-lsp.usage", "Token Usage", vscode.ViewColumn.Active);
      this.report.onDidDispose(() => (this.report = undefined));
    }
    this.report.webview.html = html;
    this.report.reveal();
  }

  async setBudget(): Promise<void> {
    const limit = await ask("Daily budget", 'Tokens (500k), money ($20) or "off".');
    if (limit) {
      inform((await this.server.execute("ctx.budgetSet", { ...thisProject(), scope: "daily", limit })).change);
    }
  }

  async raiseBudget(): Promise<void> {
    const { budgets } = await this.server.execute("ctx.budgetStatus", thisProject());
    if (budgets.length === 0) {
      inform("No budget is set.");
      return;
    }
    const choices = budgets.map((budget) => ({ label: describeBudget(budget), scope: budget.scope }));
    const choice = choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices);
    const by = choice && (await ask(`Raise the ${choice.scope} budget for today`, "By tokens (100k) or money ($5)."));
    if (choice && by) {
      inform((await this.server.execute("ctx.budgetRaise", { ...thisProject(), scope: choice.scope, by })).change);
    }
  }

  dispose(): void {
    this.item.dispose();
    this.report?.dispose();
  }
}

function tooltip(reading: Reading): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  if (reading.breakdown.length > 0) {
    text.appendMarkdown("| Today | Model | Tokens&emsp;| Cost |\n|:--|:--|--:|--:|\n");
  }
  for (const row of reading.breakdown) {
    const cost = row.cost_usd === null ? "unpriced" : money(row.cost_usd);
    const cells = [agentNames[row.agent] ?? row.agent, row.model, tokens(row.input + row.cache_write + row.output), cost];
    text.appendMarkdown(`| ${cells.map(escape).join("&emsp;| ")} |\n`);
  }
  for (const line of [...reading.budgets.map(describeBudget), ...notes(reading)]) {
    text.appendMarkdown(`\n${escape(line)}\n`);
  }
  const budgetLink =
    reading.level === "ok" ? "[Set the budget](command:ctx-lsp.setBudget)" : "[Raise the budget](command:ctx-lsp.raiseBudget)";
  text.appendMarkdown(`\n[Open the report](command:ctx-lsp.usageReport) · ${budgetLink}`);
  text.isTrusted = { enabledCommands: ["ctx-lsp.usageReport", "ctx-lsp.setBudget", "ctx-lsp.raiseBudget"] };
  return text;
}

function notes(reading: Reading): string[] {
  const agents = new Intl.ListFormat("en").format(reading.agents.map((agent) => agentNames[agent] ?? agent));
  const note =
    reading.breakdown.length === 0
      ? `No usage found today. ctx-lsp reads the logs of ${agents}.`
      : "Costs are API-equivalent. Tokens leave out cache reads.";
  return [note, ...(reading.problems ?? [])];
}

function describeBudget({ scope, spent, limit, used }: Reading["budgets"][number]): string {
  const against = (unit: keyof Amount, format: (amount: number) => string): string[] =>
    limit[unit] ? [`${format(spent[unit] ?? 0)} of ${format(limit[unit])}`] : [];
  const amounts = [...against("tokens", tokens), ...against("usd", money)];
  return `Budget (${scope}): ${amounts.join(", ")}, ${Math.floor(used * 100 + 1e-9)}% used`;
}

function tokens(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");
}

function money(usd: number): string {
  return usd.toLocaleString("en", { style: "currency", currency: "USD" });
}

/** Keeps a name from a log on one line, and from being read as Markdown. */
function escape(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]()<>|~#&!$]/g, "\\$&");
}
